// One seeded simulation of the whole product: no wrong line, no lost byte, no false origin. `PROPERTY_SCALE=25` runs 500 seeds.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openWorkspace } from '../../dist/index.js'
import { pathWithServers } from '../lsp/support.js'
import { seeds } from '../support/random.js'
import { libraryActor, terminalActor, windowActor } from './actors.js'
import { runHookedTurn } from './hook-steps.js'
import { killPatch, moveProject, OUTSIDE_STEPS } from './outside-steps.js'
import { revertHunk } from './review-steps.js'
import { checkOrigins, LSP_STEPS, retype, TOOL_STEPS } from './tool-steps.js'
import { killCommand, runAndUndoTurn } from './turn-steps.js'
import { Twins, World } from './world.js'

const STEPS = 50
/** A run in which one of these never happened has proved too little. */
const REQUIRED = [
  'edit',
  'write',
  'patch_apply',
  'ast_edit',
  'lsp rename',
  'lsp format',
  'refusal',
  'undo',
  'undo over later work',
  'refused undo',
  'redo',
  'retyped line',
  'git commit',
  'git reset',
  'move',
  'kill that is rolled back',
  'origin found',
  'shell command',
  'killed command',
  'turn undo',
  'hooked command',
  "hooked edit after a person's save",
  'hooked turn undo',
  'hunk revert',
  "turn undo around a person's edit",
]

async function simulate(world, seed) {
  const { random } = world
  const [one, two, retyper] = ['one', 'two', 'retyper'].map((name) => libraryActor(world, name))
  // Other processes are slow to start, so only some runs have them.
  const windows =
    seed % 5 === 0
      ? await Promise.all(['window 1', 'window 2'].map((name) => windowActor(world, name)))
      : []
  const actors = [one, one, two, ...windows, ...(seed % 5 === 1 ? [terminalActor(world)] : [])]
  // In some of the others, the real typescript-language-server runs, and checks each change too.
  const hasServer = seed % 10 === 2
  const { PATH } = process.env
  if (hasServer) process.env.PATH = pathWithServers()
  try {
    for (let step = 0; step < STEPS; step++) {
      const actor = random.pick(actors)
      if (random.chance(0.3)) actor.turn++
      const roll = random.below(100)
      if (hasServer && roll < 15) await random.pick(LSP_STEPS)(actor)
      else if (seed % 5 === 3 && roll < 10) await runHookedTurn(world)
      else if (roll < 57) await random.pick(TOOL_STEPS)(actor)
      else if (roll < 62) await revertHunk(random.pick([one, two]))
      else if (roll < 70) await runAndUndoTurn(world)
      else if (roll < 71) killCommand(world)
      else if (roll < 90) random.pick(OUTSIDE_STEPS)(world)
      else if (roll < 94) await retype(retyper)
      else if (roll < 96) await killPatch(world, retyper)
      else if (roll < 97 && windows.length === 0) await moveProject(world)
      else if (world.pickFile()[0]) await checkOrigins(retyper, world.pickFile()[0])
    }
    for (const name of Object.keys(world.tree())) await checkOrigins(retyper, name)
  } finally {
    process.env.PATH = PATH
    await Promise.all(windows.map((window) => window.close()))
  }
}

test(
  'sessions, front ends, a person, git, moves and kills, all mixed',
  { timeout: 3_600_000 },
  async (context) => {
    const counts = {}
    const failures = []
    for (const seed of process.env.SEED ? process.env.SEED.split(',').map(Number) : seeds(20)) {
      const world = new World(seed, counts)
      world.workspace = await openWorkspace(world.folder)
      try {
        await simulate(world, seed)
      } catch (error) {
        if (error instanceof Twins) world.count('run ended early')
        else
          failures.push(
            `SEED=${seed}: ${error.message}${process.env.SEED ? `\n${world.log.join('\n')}\n${JSON.stringify(world.tree(), null, 1)}\n${error.stack}` : ''}`,
          )
      } finally {
        await world.workspace.close()
      }
    }
    context.diagnostic(JSON.stringify(counts))
    assert.equal(failures.length, 0, failures.join('\n\n'))
    if (!process.env.SEED)
      assert.deepEqual(
        REQUIRED.filter((event) => !counts[event]),
        [],
      )
  },
)
