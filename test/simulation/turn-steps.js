// A turn of tools and real shell commands, with a person's edits between them, which is then taken back as a whole.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { libraryActor, lineworkIn } from './actors.js'
import { personEdits } from './outside-steps.js'
import { WRITING_STEPS } from './tool-steps.js'
import { keyOf } from './world.js'

const GIT = 'git -c user.name=Test -c user.email=test@example.invalid'

export function pickCommand(world) {
  const [name, texts] = world.pickFile()
  const [fresh] = world.newTexts(1)
  const other = world.newName()
  const create = `mkdir -p lib new; printf '%s${world.ending}' '${fresh}' > '${other}'`
  if (!name) return create
  const line = 1 + world.random.below(texts.length)
  return world.random.pick([
    create,
    `${create}; exit 3`,
    `sed -i '${line}s/const v[0-9]*/${fresh.split(' =')[0]}/' '${name}'`,
    `sed -i '${line}d' '${name}'`,
    `sed -i 's/(a,b)/(a, b)/' '${name}'`,
    `mkdir -p lib new; mv '${name}' '${other}'`,
    `mkdir -p lib new; git add -A; git mv '${name}' '${other}'`,
    `rm '${name}'`,
    'rm -rf lib',
    'git checkout -- .',
    'git reset --hard; git clean -fdx; git gc --quiet --prune=now',
    `${GIT} stash --include-untracked`,
    'true',
  ])
}

async function runCommand(actor) {
  const { world } = actor
  const command = pickCommand(world)
  const session = actor.session()
  session.beginTurn({ turn: actor.turn, prompt: `Request ${actor.turn}` })
  const work = () =>
    promisify(execFile)('bash', ['-c', command], { cwd: world.root }).catch(() => undefined)
  const result = await world.attempt(`${actor.name} $ ${command}`, () =>
    session.observe({ command }, work),
  )
  assert.deepEqual([result.ok, result.value.missed], [true, []], result.text)
  recordCommand(actor, command, result.before)
  world.count('shell command')
}

export function recordCommand(actor, command, before) {
  const { world } = actor
  // Git may bring back lines from a commit or from the index, with the authors that they had, and put moved ones back.
  const isGit = command.includes('git')
  const now = world.bytes()
  const rewritten = Object.entries(before).filter(([name, text]) => isGit && now[name] !== text)
  const moved = rewritten.flatMap(([, text]) =>
    text.split('\n').flatMap((line) => world.lines.get(keyOf(line)) ?? []),
  )
  actor.record({ before }, moved, isGit ? world.everyLine() : [])
}

/** `linework run` is killed by its own command. The next call records what that wrote, and an undo takes it back. */
export function killCommand(world) {
  const command = pickCommand(world).replace('; exit 3', '')
  const session = `killed ${world.log.push(`a command is killed with its host: ${command}`)}`
  const linework = (name, ...words) => lineworkIn(world, [name, '--session', session, ...words])
  const before = world.bytes()
  assert.equal(linework('run', '--', 'bash', '-c', `${command}; kill -9 $PPID`).signal, 'SIGKILL')
  const [entry] = JSON.parse(linework('log', '--json').stdout).entries
  const undo = entry && linework('undo', String(entry.id))
  assert.deepEqual(world.bytes(), before, undo?.stderr)
  if (entry) world.count('killed command')
}

export async function runAndUndoTurn(world) {
  const { random } = world
  const actor = libraryActor(world, `turn ${world.log.length}`)
  const start = world.bytes()
  let isAlone = true
  for (let count = 1 + random.below(4); count > 0; count--) {
    await random.pick([runCommand, runCommand, random.pick(WRITING_STEPS)])(actor)
    if (!random.chance(0.3)) continue
    personEdits(world)
    isAlone = false
  }
  if (actor.changes.length === 0 || random.chance(0.2)) return

  const result = await world.attempt(`${actor.name} undoes its turn`, () =>
    actor.session().undoTurn(),
  )
  if (!result.ok) {
    assert.ok(!isAlone, result.text)
    return world.count('refused turn undo')
  }
  checkTurnUndone(actor, result.before, isAlone ? start : undefined)
  world.count(isAlone ? 'turn undo' : "turn undo around a person's edit")
}

/** `before` are the files before the undo, and `start` those before the turn, if nobody else has written since. */
export function checkTurnUndone(actor, before, start) {
  const { world } = actor
  if (start) assert.deepEqual(world.bytes(), start)
  // What the turn made and also removed is not part of its work.
  const all = (side) =>
    actor.changes.flatMap((change) => change[side].map((line) => ({ line, step: change.step })))
  const [added, removed] = [all('added'), all('removed')]
  const isFirst =
    (others) =>
    ({ line, step }) =>
      !others.some((other) => other.line.key === line.key && other.step < step)
  const lines = (list) => list.map(({ line }) => line)
  const net = {
    added: lines(added.filter(isFirst(removed))),
    removed: lines(removed.filter(isFirst(added))),
    moved: lines(all('moved')),
  }
  world.checkUndone([net], before)
}
