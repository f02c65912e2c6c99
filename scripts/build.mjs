// Builds dist/. It runs as `prepare`, so it must work on Node 20 and without the test equipment.
import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import {
  checkRequires,
  commandPackages,
  commandsFromBundle,
  escapeToAscii,
  externalPackages,
  licences,
} from './bundling.mjs'
import { buildClient } from './build-client.mjs'
import { copyGrammars } from './grammars.mjs'

const root = join(import.meta.dirname, '..')
rmSync(join(root, 'dist'), { recursive: true, force: true })

const shared = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  metafile: true,
  plugins: [externalPackages],
  // Without this, the tsconfig's `paths` would lead the bundler to the host's type files.
  tsconfigRaw: {},
  // Less to read and to compile at every start. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
}
/** A short process starts fastest from one CommonJS file. */
const commonJs = {
  ...shared,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  // The first `import()` would start Node's ES module loader.
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'importMetaUrl' },
  banner: {
    js: "'use strict'; const importMetaUrl = require('node:url').pathToFileURL(__filename).href;",
  },
}
const { bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))

const [client, library, engine, commands, hook] = await Promise.all([
  buildClient(),
  // A few chunks load several times faster than one module for each source file.
  build({
    ...shared,
    entryPoints: { index: 'src/index.ts' },
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
  }),
  // It runs in a process of its own.
  build({ ...commonJs, entryPoints: { 'syntax-engine': 'src/syntax/engine/main.ts' } }),
  // Its modules run only when a command asks for them.
  build({ ...commonJs, entryPoints: { cli: 'src/hosts/cli/main.ts' }, plugins: [commandPackages] }),
  // An agent waits for it at each prompt and each edit.
  build({
    ...commonJs,
    entryPoints: { hook: 'src/hosts/hooks/main.ts' },
    plugins: [commandPackages],
  }),
  build({ ...commonJs, entryPoints: { 'sweep-thread': 'src/history/observe/sweep-thread.ts' } }),
  // The bins check the version of Node before they load a bundle, and must get that far on an old one.
  build({
    ...commonJs,
    banner: {},
    entryPoints: Object.keys(bin).map((name) => `src/hosts/cli/${name}.ts`),
    target: 'node12.20',
    plugins: [commandsFromBundle],
  }),
])
checkRequires(commands.metafile)
for (const name of ['cli.cjs', 'hook.cjs']) escapeToAscii(join(root, 'dist', name))
writeFileSync(
  join(root, 'dist', 'licences.txt'),
  licences(
    Object.assign(
      {},
      ...[client, library, engine, commands, hook].map(({ metafile }) => metafile.inputs),
    ),
  ),
)

copyGrammars(root, { ownPlatformOnly: process.env.LINEWORK_BUILD === 'own-platform' })

const compiler = join(root, 'node_modules', 'typescript', 'bin', 'tsc')
execFileSync(
  process.execPath,
  [
    compiler,
    '--noEmit',
    'false',
    '--noCheck',
    '--declaration',
    '--emitDeclarationOnly',
    '--outDir',
    'dist/types',
  ],
  { cwd: root, stdio: 'inherit' },
)
