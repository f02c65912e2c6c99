// A turn of another agent, known only through its hooks. A person may save while an edit waits for approval.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { eventsOf } from '../agents/events.js'
import { Actor, lineworkIn } from './actors.js'
import { personEdits } from './outside-steps.js'
import { checkTurnUndone, pickCommand, recordCommand } from './turn-steps.js'

/** Each agent's call that replaces one line with others. */
const EDITS = {
  claude: (file_path, old_string, texts) => [
    'Edit',
    { file_path, old_string, new_string: texts.join('\n') },
  ],
  gemini: (...edit) => ['replace', EDITS.claude(...edit)[1]],
  codex(name, old, texts) {
    const rows = [`*** Update File: ${name}`, '@@', `-${old}`, ...texts.map((text) => `+${text}`)]
    return ['apply_patch', { command: `*** Begin Patch\n${rows.join('\n')}\n*** End Patch\n` }]
  },
}

export async function runHookedTurn(world) {
  const { random } = world
  const agent = random.pick(Object.keys(EDITS))
  const conversation = String(world.log.push(`a turn of ${agent}`))
  const actor = new Actor(world, `${agent}:${conversation}`, undefined, {
    session: () => undefined,
  })
  const events = eventsOf(agent, world.root, conversation)
  const send = (event) => lineworkIn(world, ['hook', agent], JSON.stringify(event))
  const start = world.bytes()
  let isAlone = true

  const edit = () => {
    const [name, texts] = world.pickFile()
    if (!name) return
    const [old, fresh] = [random.pick(texts), world.newTexts()]
    const { before, after } = events.call(...EDITS[agent](name, old, fresh))
    send(before)
    const isSavedMeanwhile = random.chance(0.6)
    if (isSavedMeanwhile) personEdits(world, [name, texts])
    isAlone &&= !isSavedMeanwhile
    const [bytes, now] = [world.bytes(), world.tree()[name]]
    // The agent finds its line gone, and its edit fails.
    if (!now.includes(old)) return send({ ...after, tool_response: { error: 'No match' } })
    world.log.push(`${actor.name} replaces ${old} in ${name} with ${fresh.join(' / ')}`)
    writeFileSync(join(world.root, name), world.join(now.toSpliced(now.indexOf(old), 1, ...fresh)))
    send(after)
    actor.record({ before: bytes })
    world.count(isSavedMeanwhile ? "hooked edit after a person's save" : 'hooked edit')
  }
  const runCommand = () => {
    const [command, bytes] = [pickCommand(world), world.bytes()]
    const { before, after } = events.shell(command)
    world.log.push(`${actor.name} $ ${command}`)
    send(before)
    spawnSync('bash', ['-c', command], { cwd: world.root })
    send(after)
    recordCommand(actor, command, bytes)
    world.count('hooked command')
  }

  send(events.prompt('Request 1'))
  for (let count = 1 + random.below(2); count > 0; count--) random.pick([edit, edit, runCommand])()
  send(events.stop())
  if (actor.changes.length === 0 || random.chance(0.3)) return
  const result = await world.attempt(`${actor.name} is undone`, () => {
    const { status, stdout, stderr } = lineworkIn(world, [
      'undo',
      '--session',
      actor.name,
      '--turn',
      '1',
      '--yes',
    ])
    return { ok: status === 0, text: stdout + stderr }
  })
  assert.ok(result.ok || !isAlone, result.text)
  if (!result.ok) return
  checkTurnUndone(actor, result.before, isAlone ? start : undefined)
  world.count('hooked turn undo')
}
