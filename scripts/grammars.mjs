// Copies the prebuilt grammars into dist/. Their packages cannot be dependencies: they have install scripts, which `dsh plugin add` refuses.
import { copyFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const PREFIX = '@ast-grep/lang-'
const SYSTEMS = { linux: 'Linux', darwin: 'macOS', win32: 'Windows' }

/** With `ownPlatformOnly`, packing takes a fifth of the time. */
export function copyGrammars(root, { ownPlatformOnly }) {
  const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  for (const name of Object.keys(devDependencies).filter((candidate) =>
    candidate.startsWith(PREFIX),
  )) {
    const source = join(root, 'node_modules', name)
    const target = join(root, 'dist', 'grammars', name.slice(PREFIX.length))
    mkdirSync(target, { recursive: true })
    copyFileSync(join(source, 'LICENSE'), join(target, 'LICENSE'))
    for (const prebuild of readdirSync(join(source, 'prebuilds'))) {
      const platform = prebuild.replace('prebuild-', '')
      if (
        ownPlatformOnly &&
        platform !== `${SYSTEMS[process.platform]}-${process.arch.toUpperCase()}`
      )
        continue
      copyFileSync(join(source, 'prebuilds', prebuild, 'parser.so'), join(target, `${platform}.so`))
    }
  }
}
