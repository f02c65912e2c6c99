// Ten times the usual size. Each case runs in a process of its own with a capped heap, for its time, its extra memory and its longest hold on the event loop.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { openWorkspace } from '../../src/hosts/library/workspace.ts'
import { extremeInputs } from '../../test/stress/extreme-inputs.js'
import { scratchFolder } from '../../test/support/scratch.js'
import { median, printTable } from '../measure.js'

const CASES = extremeInputs(1)

export async function run() {
  const rows = Object.entries(CASES).map(([name, { files }]) => {
    // The files are made here, so that making them costs the measured process nothing.
    const runs = Array.from({ length: 3 }, () => {
      const { root, stateDir } = scratchFolder(files())
      return JSON.parse(
        execFileSync(process.execPath, [
          '--max-old-space-size=512',
          import.meta.filename,
          name,
          root,
          stateDir,
        ]),
      )
    })
    return [
      name,
      runs[0].outcome,
      ...['time', 'longestBlock', 'megabytes'].map((figure) =>
        median(runs.map((each) => each[figure])),
      ),
    ]
  })
  printTable(
    'Extreme inputs, through the library',
    ['', 'outcome', 'ms', 'longest block, ms', 'extra peak memory, MB'],
    rows,
  )
}

async function runCase(name, root, stateDir) {
  const { files, outside, calls } = CASES[name]
  const workspace = await openWorkspace({ root, stateDir })
  const { call } = workspace.session('bench')
  const list = calls((await call('read', { file_path: 'a' })).value.anchors)
  if (outside) writeFileSync(join(root, 'a'), outside(files().a))
  const memory = process.memoryUsage.rss()
  let longestBlock = 0
  let lastTick = performance.now()
  const tick = () =>
    (longestBlock = Math.max(longestBlock, -lastTick + (lastTick = performance.now())))
  const timer = setInterval(tick, 1)
  const start = performance.now()
  let result
  for (const [tool, callArguments] of list) result = await call(tool, callArguments)
  tick()
  clearInterval(timer)
  const megabytes = (process.resourceUsage().maxRSS * 1024 - memory) / 1e6
  console.log(
    JSON.stringify({
      outcome: result.ok ? 'done' : `\`${result.code}\``,
      time: performance.now() - start,
      longestBlock,
      megabytes,
    }),
  )
  await workspace.close()
}

if (process.argv[1] === import.meta.filename) await runCase(...process.argv.slice(2))
