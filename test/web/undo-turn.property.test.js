import assert from 'node:assert/strict'
import { test } from 'node:test'
import { listChanges } from '../../src/hosts/dsh/commands/changes.ts'
import { redoTurnAction, runTurnAction, undoTurnAction } from '../../src/tools/files/undo-turn.ts'
import { ChangeSet } from '../../src/change/change-set.ts'
import { inferChange, versionAtPath } from '../../src/change/file-change.ts'
import { execute } from '../../src/engine/execute.ts'
import { Content } from '../../src/text/content.ts'
import { undoLastEdit } from '../../src/tools/files/undo.ts'
import { runTool } from '../../src/engine/run-tool.ts'
import { openContext } from '../../src/hosts/library/context.ts'
import { seeded, seeds } from '../support/random.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'

const NAMES = ['a', 'b', 'c', 'deep/er/d']

/** A create, delete, rename, swap, change of mode or new line, whichever the two files allow. */
function randomChanges(random, [one, other], text) {
  const versionOf = ({ path, before }) =>
    versionAtPath(path, before.kind === 'file' ? before : undefined)
  const moved = (from, { path }) => inferChange(versionOf(from), { ...versionOf(from), path })
  const from = versionOf(one)
  const textOf = (string) => new Content(Buffer.from(string))
  if (!from)
    return [
      inferChange(undefined, {
        path: one.path,
        kind: 'file',
        mode: 0o644,
        content: textOf(numberedLines(3, text)),
      }),
    ]
  return random.pick([
    [inferChange(from, undefined)],
    [moved(one, other), ...(other.before.kind === 'file' ? [moved(other, one)] : [])],
    [inferChange(from, { ...from, mode: from.mode ^ 0o100 })],
    [inferChange(from, { ...from, content: textOf(`${text}\n${from.content.bytes}`) })],
  ])
}

/** Picks two files, and gives the function that changes them. */
async function randomChange(random, project, call, text) {
  const first = random.below(NAMES.length)
  const paths = [first, (first + 1 + random.below(NAMES.length - 1)) % NAMES.length].map((index) =>
    project.path(NAMES[index]),
  )
  const files = await Promise.all(
    paths.map(async (path) => ({ path, before: await call.files.read(path) })),
  )
  const plan = () => async () => ({ changes: new ChangeSet(randomChanges(random, files, text)) })
  return async () => assert.ok((await execute(call, { name: 'test', plan })).ok)
}

test('repeated /undo passes through the tree as it was before each turn', async () => {
  for (const seed of seeds(25)) {
    const random = seeded(seed)
    const project = scratchFolder({ a: numberedLines(3, 'a'), b: 'b\r\nb' })
    const site = openContext(project)
    const callIn = (turn) => ({ ...site, session: { id: 'agent' }, turn: () => turn && { turn } })
    const trees = [undefined]
    for (let turn = 1; turn <= 4; turn++) {
      trees.push(project.tree())
      for (let step = random.below(5); step >= 0; step--) {
        const change = await randomChange(random, project, callIn(turn), `${turn}.${step}`)
        if (random.chance(0.3)) await runTool(undoLastEdit, {}, callIn(turn))
        else await change()
      }
    }

    for (let last = Infinity; ;) {
      const result = await runTurnAction(callIn(), undoTurnAction, {})
      if (result.code === 'NOTHING_TO_UNDO') break
      assert.ok(result.ok, `seed ${seed}: ${result.text}`)
      const { turn } = result.value
      assert.ok(turn < last, `seed ${seed}`)
      assert.deepEqual(project.tree(), trees[(last = turn)], `seed ${seed}, turn ${turn}`)
    }
    assert.deepEqual(project.tree(), trees[1], `seed ${seed}`)
    assert.doesNotMatch(await listChanges(callIn(), ''), /^Turn \d+$/m, `seed ${seed}`)
    await site.store.close()
  }
})

test('whatever files were left out on the way, /undo 1 and /redo 1 reach the whole turn', async () => {
  let leftOut = 0
  for (const seed of seeds(25)) {
    const random = seeded(seed)
    const project = scratchFolder({ a: numberedLines(3, 'a'), b: 'b\r\nb' })
    const site = openContext(project)
    const callIn = (turn) => ({ ...site, session: { id: 'agent' }, turn: () => turn && { turn } })
    const filesOf = () => Object.entries(project.tree()).filter(([name]) => !name.endsWith('/'))
    const before = filesOf()
    for (let step = 0; step < 4; step++)
      await (
        await randomChange(random, project, callIn(1), `${step}`)
      )()
    const after = filesOf()
    const log = [`seed ${seed}`]
    const move = async (action, keep) => {
      const result = await runTurnAction(callIn(), action, { turn: 1, keep })
      log.push(`${action.name} ${keep ?? ''}: ${result.text}`)
      if (result.value?.kept.length > 0) leftOut++
    }
    for (let step = 0; step < 8; step++) {
      const [action, files] = random.pick([
        [undoTurnAction, before],
        [redoTurnAction, after],
      ])
      const keep = random.chance(0.6) ? [random.pick(NAMES)] : undefined
      await move(action, keep)
      if (!keep) assert.deepEqual(filesOf(), files, log.join('\n'))
    }
    await site.store.close()
  }
  assert.ok(leftOut > 0)
})
