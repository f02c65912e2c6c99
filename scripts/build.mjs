// Builds dist/. It runs as `prepare`, so it must work on Node 20 and without the test equipment.
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import { copyGrammars } from './grammars.mjs'

const root = join(import.meta.dirname, '..')
rmSync(join(root, 'dist'), { recursive: true, force: true })

// A few chunks load several times faster than one module for each source file.
await build({
  absWorkingDir: root,
  entryPoints: { index: 'src/index.ts', linework: 'src/cli/linework.ts', 'syntax-engine': 'src/syntax/engine/main.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  // Without this, the tsconfig's `paths` would lead the bundler to the host's type files.
  tsconfigRaw: {},
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
})

copyGrammars(root, { ownPlatformOnly: process.env.LINEWORK_BUILD === 'own-platform' })

const compiler = join(root, 'node_modules', 'typescript', 'bin', 'tsc')
execFileSync(process.execPath, [compiler, '--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly', '--outDir', 'dist/types'], { cwd: root, stdio: 'inherit' })
