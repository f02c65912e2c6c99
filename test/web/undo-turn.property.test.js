import assert from 'node:assert/strict'
import { test } from 'node:test'
import { listChanges } from '../../src/hosts/dsh/commands/changes.ts'
import { undoTurn } from '../../src/hosts/dsh/commands/undo.ts'
import { atDesk } from '../../src/engine/lock.ts'
import { commitPlan } from '../../src/engine/commit.ts'
import { Content } from '../../src/text/content.ts'
import { undoLastEdit } from '../../src/tools/files/undo.ts'
import { runTool } from '../../src/engine/run-tool.ts'
import { openSite } from '../../src/hosts/library/context.ts'
import { seeded, seeds } from '../support/random.js'
import { numberedLines, scratchFolder } from '../support/scratch.js'

const NAMES = ['a', 'b', 'c', 'deep/er/d']

/** A create, delete, rename, swap, change of mode or new line, whichever the two files allow. */
function randomChanges(random, [one, other], text) {
  const whole = ({ before }) => [{ before: 0, after: 0, count: before.content.lineCount }]
  const moved = (from, to) => ({
    ...to,
    after: from.before,
    renamedFrom: from.path,
    kept: whole(from),
  })
  const { kind, mode, content } = one.before
  if (kind === 'absent')
    return [
      {
        ...one,
        after: {
          kind: 'file',
          mode: 0o644,
          content: new Content(Buffer.from(numberedLines(3, text))),
        },
        kept: [],
      },
    ]
  const gone = { ...one, after: undefined, kept: [] }
  return random.pick([
    [gone],
    [moved(one, other), other.before.kind === 'file' ? moved(other, one) : gone],
    [{ ...one, after: { kind, content, mode: mode ^ 0o100 }, kept: whole(one) }],
    [
      {
        ...one,
        after: { kind, mode, content: new Content(Buffer.from(`${text}\n${content.bytes}`)) },
        kept: [{ before: 0, after: 1, count: content.lineCount }],
      },
    ],
  ])
}

test('repeated /undo passes through the tree as it was before each turn', async () => {
  for (const seed of seeds(25)) {
    const random = seeded(seed)
    const project = scratchFolder({ a: numberedLines(3, 'a'), b: 'b\r\nb' })
    const site = openSite(project)
    const callIn = (turn) => ({
      ...site,
      session: { id: 'agent' },
      turn: () => turn && { turn },
      tool: 'test',
      notes: new Set(),
    })
    const trees = [undefined]
    for (let turn = 1; turn <= 4; turn++) {
      trees.push(project.tree())
      for (let step = random.below(5); step >= 0; step--) {
        const call = callIn(turn)
        const first = random.below(NAMES.length)
        const paths = [first, (first + 1 + random.below(NAMES.length - 1)) % NAMES.length].map(
          (index) => project.path(NAMES[index]),
        )
        const files = await Promise.all(
          paths.map(async (path) => ({ path, before: await site.files.read(path) })),
        )
        if (random.chance(0.3)) await runTool(undoLastEdit, {}, call)
        else
          await atDesk(call, (desk) =>
            commitPlan(desk, { changes: randomChanges(random, files, `${turn}.${step}`) }),
          )
      }
    }

    for (let last = Infinity; ;) {
      const answer = await undoTurn(callIn(), '').catch((error) =>
        assert.equal(error.code, 'NOTHING_TO_UNDO', `seed ${seed}: ${error.stack}`),
      )
      if (!answer) break
      const turn = Number(/^Took back turn (\d+)/.exec(answer)[1])
      assert.ok(turn < last, `seed ${seed}`)
      assert.deepEqual(project.tree(), trees[(last = turn)], `seed ${seed}, turn ${turn}`)
    }
    assert.deepEqual(project.tree(), trees[1], `seed ${seed}`)
    assert.doesNotMatch(await listChanges(callIn()), /^Turn \d+$/m, `seed ${seed}`)
    await site.store.close()
  }
})
