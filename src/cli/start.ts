import module from 'node:module'

/** Starts a bin. Nothing that needs a new Node is loaded before the check, so an old one gets a message and no stack trace. */
export async function start(words: string[]): Promise<void> {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
  if (major < 22 || (major === 22 && minor < 19) || major === 23) {
    console.error(`Linework needs Node 22.19 or later in the 22 line, or Node 24 or later. This is ${process.version}.`)
    process.exitCode = 1
    return
  }
  module.enableCompileCache()
  // Node 22 warns that node:sqlite is experimental, which a user can do nothing about.
  process.removeAllListeners('warning')
  process.exitCode = await (await import('./main.ts')).main(words)
}
