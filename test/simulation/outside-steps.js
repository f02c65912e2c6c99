// What happens around the sessions: a person's edits, git, a move of the project, and kills.
import assert from 'node:assert/strict'
import { renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { openWorkspace } from '../../dist/index.js'
import { git } from '../support/git.js'
import { runPatchUntil } from '../support/interrupted-patch.js'
import { editPatch } from './tool-steps.js'

export function personEdits(world, [name, texts] = world.pickFile()) {
  if (!name) return
  const { random } = world
  const at = random.below(texts.length)
  if (random.chance(0.2)) texts[at] = texts[at].replace('(a,b)', '(a, b)')
  else texts.splice(at, random.below(2), ...world.newTexts(random.below(3)))
  writeFileSync(join(world.root, name), world.join(texts))
  world.log.push(`a person edits ${name} at line ${at + 1}: ${texts.join(' / ')}`)
  world.adopt(undefined)
  world.count("person's edit")
}

function runGit(world) {
  const command = world.random.pick(['commit', 'commit', 'stash', 'reset', 'switch'])
  world.log.push(`git ${command}`)
  if (command === 'commit') world.commit()
  if (command === 'switch') git(world.root, 'switch', '-c', `branch-${world.log.length}`)
  if (command === 'stash') git(world.root, 'reset')
  if (command === 'stash' && git(world.root, 'stash', '--include-untracked').startsWith('Saved'))
    git(world.root, 'stash', 'pop')
  if (command === 'reset')
    for (const args of [
      ['reset', '--hard'],
      ['clean', '-fd'],
    ])
      git(world.root, ...args)
  world.adopt(undefined, [...world.committed.values()])
  world.count(`git ${command}`)
}

export async function moveProject(world) {
  await world.workspace.close()
  const root = `${world.folder.root}-${world.log.push('the project moves')}`
  renameSync(world.root, root)
  world.root = root
  world.workspace = await openWorkspace({ root, stateDir: world.folder.stateDir })
  world.count('move')
}

/** A patch of every file is killed at some step. Whatever is written there afterwards, it ends whole or absent. */
export async function killPatch(world, reader) {
  const { random } = world
  const files = Object.entries(world.tree())
    .filter(([, texts]) => texts.length > 0)
    .map(([name, texts]) => [name, texts, world.newTexts(1)])
  if (files.length < 2) return
  const before = world.bytes()
  const stop = {
    call: random.pick(['fchmodSync', 'renameSync', 'renameSync']),
    nth: random.pick([1, 2, files.length]),
    when: random.pick(['before', 'after']),
  }
  const patch = files.map(([name, texts, fresh]) => editPatch(name, texts, 0, 0, fresh)).join('')
  world.log.push(`a patch is killed: ${JSON.stringify(stop)}`)
  assert.equal(runPatchUntil({ ...world.folder, root: world.root }, patch, stop).signal, 'SIGKILL')
  const isWhole = stop.call === 'renameSync' && stop.nth === files.length && stop.when === 'after'
  const [name] = files[0]
  if (isWhole)
    writeFileSync(join(world.root, name), world.bytes()[name] + world.join(world.newTexts(1)))
  const expected = isWhole ? world.bytes() : before
  await reader.send('read', { file_path: name })
  assert.deepEqual(world.bytes(), expected, 'recovery did not leave the patch whole or absent')
  world.adopt(undefined)
  world.count(isWhole ? 'kill that stands' : 'kill that is rolled back')
}

export const OUTSIDE_STEPS = [personEdits, personEdits, personEdits, runGit]
