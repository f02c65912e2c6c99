// npm's `prepare`: builds dist/, or says why it cannot. A global install from git or from a new clone fetches no build tools.
try {
  import.meta.resolve('esbuild')
} catch {
  console.error(`Linework cannot be built, because its build tools are not installed.
In a checkout, run \`npm install\` first.
For a global install from git, run \`npm pack URL\`, and then \`npm install --global\` with the tarball that it makes.`)
  process.exit(1)
}
await import('./build.mjs')
