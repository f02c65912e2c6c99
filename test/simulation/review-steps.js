// A person reviews a session's work, reverts one hunk or file, and then takes that revert back.
import assert from 'node:assert/strict'
import { execute } from '../../src/engine/execute.ts'
import { closeContext, terminalContext } from '../../src/hosts/library/context.ts'
import { listReview, revertChoices, undoRevert } from '../../src/tools/review/review.ts'

async function asPerson({ world, name }, action, request) {
  const context = terminalContext({ root: world.root, stateDir: world.folder.stateDir }, name)
  const { ok, value, error } = await execute(context, action, request, { reader: 'person' })
  await closeContext(context)
  return { ok, value, code: error?.code, text: error?.message ?? 'done' }
}

export async function revertHunk(actor) {
  const { world } = actor
  const listed = await asPerson(actor, listReview, { byTurn: world.random.chance(0.3) })
  assert.ok(listed.ok, listed.text)
  const file = world.random.pick(listed.value.files)
  if (!file) return
  const { path, version, turn, isWhole } = file
  const hunks = isWhole || !file.hunks[0] ? undefined : [world.random.below(file.hunks.length)]
  const choices = [{ path, version, turn, hunks }]
  const result = await world.attempt(`a person reverts ${actor.name}'s ${path} ${hunks}`, () =>
    asPerson(actor, revertChoices, { choices }),
  )
  if (!result.ok) return world.count('refused hunk revert')

  const keys = world.keys()
  // The two halves of a move are two hunks.
  const mayGo = (line) => line.author?.actor === actor || actor.moved.has(line)
  for (const line of world.lines.values())
    assert.ok(keys.includes(line.key) || mayGo(line), `the revert lost ${line.key}`)
  const known = new Set(world.everyLine().map(({ key }) => key))
  for (const key of keys) assert.ok(known.has(key), `the revert made up ${key}`)
  if (result.value.id) assert.ok((await asPerson(actor, undoRevert, result.value.id)).ok)
  assert.deepEqual(world.bytes(), result.before)
  world.count('hunk revert')
}
