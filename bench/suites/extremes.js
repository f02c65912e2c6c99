// Ten times the usual size. Each case runs in a process of its own, for its time, its extra memory and its longest hold on the event loop.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { openWorkspace } from '../../src/workspace/workspace.ts'
import { seeded } from '../../test/support/random.js'
import { numberedLines, scratchFolder } from '../../test/support/scratch.js'
import { printTable } from '../measure.js'

const codeLines = (count) => numberedLines(count, '  const value = compute(argument), line =')

function shuffled(text) {
  const random = seeded(1)
  return text.split(/(?<=\n)/).map((line) => [random.below(2 ** 30), line]).sort(([left], [right]) => left - right).map(([, line]) => line).join('')
}

const editFirst = (call, [anchor]) => call('edit', { file_path: 'a', replace: anchor, text: 'changed' })
const hunk = (name, body, counts) => `--- a/${name}\n+++ b/${name}\n@@ ${counts} @@\n${body}`

/** `files` are made by the parent, so that making them costs the measured process nothing. It reads `a` and then does `work`. */
const CASES = {
  'one edit in a million lines (49 MB)': { files: () => ({ a: codeLines(1_000_000) }), work: editFirst },
  'an edit and its undo in a million lines': { files: () => ({ a: codeLines(1_000_000) }), work: (call, anchors) => editFirst(call, anchors).then(() => call('undo_last_edit')) },
  'an edit in a 5 MB line': { files: () => ({ a: `${'word '.repeat(1e6)}needle\n` }), work: (call) => call('edit', { file_path: 'a', old_string: 'needle', new_string: 'pin' }) },
  '`replace_all` in 50,000 equal lines': { files: () => ({ a: 'same\n'.repeat(50_000) }), work: (call) => call('edit', { file_path: 'a', old_string: 'same', new_string: 'other', replace_all: true }) },
  'an edit after an outside change to 50,000 equal lines': { files: () => ({ a: 'same\n'.repeat(50_000) }), outside: (text) => text.slice(5), work: editFirst },
  'an edit after 200,000 lines were shuffled': { files: () => ({ a: codeLines(200_000) }), outside: shuffled, work: editFirst },
  'a `write` that shuffles 200,000 lines': {
    files: () => ({ a: codeLines(200_000) }),
    given: () => shuffled(codeLines(200_000)),
    work: (call, _anchors, content) => call('write', { file_path: 'a', content }),
  },
  'an `old_string` that nearly matches everywhere': {
    files: () => ({ a: 'same\n'.repeat(200_000) }),
    work: (call) => call('edit', { file_path: 'a', old_string: `${'same\n'.repeat(700)}other\n`, new_string: '' }),
  },
  'a hunk that nearly matches everywhere': {
    files: () => ({ a: 'same\n'.repeat(200_000) }),
    work: (call) => call('patch_apply', { patch: hunk('a', `${'-same\n'.repeat(2000)}-other\n+new\n`, '-1,2001 +1') }),
  },
  'a patch of 10,000 files': {
    files: () => Object.fromEntries(['a', ...Array(10_000).keys()].map((name) => [name, `${name}\nold\n`])),
    given: () => Array.from({ length: 10_000 }, (_, name) => hunk(name, ` ${name}\n-old\n+new\n`, '-1,2 +1,2')).join(''),
    work: (call, _anchors, patch) => call('patch_apply', { patch }),
  },
  'a pathological regex': { files: () => ({ a: `${'a'.repeat(5000)}\n`.repeat(1000) }), work: (call) => call('grep', { pattern: '(a+)+(a*)*b' }) },
}

export async function run() {
  const rows = Object.entries(CASES).map(([name, { files }]) => {
    const { root, stateDir } = scratchFolder(files())
    return [name, ...JSON.parse(execFileSync(process.execPath, ['--max-old-space-size=1024', import.meta.filename, name, root, stateDir]))]
  })
  printTable('Extreme inputs, through the library', ['', 'outcome', 'ms', 'longest block, ms', 'extra peak memory, MB'], rows)
}

async function runCase(name, root, stateDir) {
  const { files, outside, given, work } = CASES[name]
  const workspace = await openWorkspace({ root, stateDir })
  const call = (tool, callArguments) => workspace.session('bench').call(tool, callArguments)
  const { anchors } = (await call('read', { file_path: 'a' })).value
  if (outside) writeFileSync(join(root, 'a'), outside(files().a))
  const input = given?.()
  const memory = process.memoryUsage.rss()
  let longestBlock = 0
  let lastTick = performance.now()
  const tick = () => (longestBlock = Math.max(longestBlock, -lastTick + (lastTick = performance.now())))
  const timer = setInterval(tick, 1)
  const start = performance.now()
  const result = await work(call, anchors, input)
  tick()
  clearInterval(timer)
  console.log(JSON.stringify([result.ok ? 'done' : `\`${result.code}\``, performance.now() - start, longestBlock, (process.resourceUsage().maxRSS * 1024 - memory) / 1e6]))
  await workspace.close()
}

if (process.argv[1] === import.meta.filename) await runCase(...process.argv.slice(2))
