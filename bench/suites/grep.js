// grep beside dsh's built-in and bare ripgrep. Takes a git repository as its corpus, then a rare and a common pattern.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync } from 'node:fs'
import { rgPath } from '@vscode/ripgrep'
import { temporaryFolder } from '../../harness/driver/home.js'
import { corpusFolder } from '../corpus.js'
import { inHost } from '../in-host.js'
import { printTable, sideBySide } from '../measure.js'

export async function run([repository, rare = 'writableRoots', common = 'return ']) {
  // The default corpus lies under node_modules, which ignore files exclude.
  const workspace = repository ? corpusFolder(repository) : temporaryFolder('corpus')
  if (!repository)
    cpSync(corpusFolder(), workspace, {
      recursive: true,
      filter: (path) => !/(?:dist|\.map)$/.test(path),
    })
  const rows = await inHost(import.meta.url, { patterns: [rare, common] }, { workspace })
  printTable(
    'grep',
    ['hits', 'Linework', 'built-in', 'bare ripgrep', 'to built-in', 'to ripgrep'],
    rows,
  )
}

export async function measure({ ours, builtIn }, { patterns, workspace }) {
  const rows = []
  for (const pattern of patterns) {
    const bare = () => {
      const child = spawn(rgPath, ['--no-config', '--line-number', `--regexp=${pattern}`, '.'], {
        cwd: workspace,
        stdio: ['ignore', 'pipe', 'ignore'],
      })
      child.stdout.resume()
      return once(child, 'close')
    }
    const times = await sideBySide(
      {
        ours: () => () => ours('grep', { pattern }),
        builtIn: () => () => builtIn('grep', { pattern }),
        bare: () => bare,
      },
      { rounds: 21 },
    )
    rows.push([
      `${(await ours('grep', { pattern })).value.total}`,
      times.ours,
      times.builtIn,
      times.bare,
      times.ours / times.builtIn,
      times.ours / times.bare,
    ])
  }
  return rows
}
