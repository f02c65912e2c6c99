import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { commitAll, git } from '../support/git.js'
import { scratch } from '../support/scratch.js'

const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.invalid',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.invalid',
}

export const shell = (cwd, script) =>
  promisify(execFile)('sh', ['-ec', script], { cwd, env: { ...process.env, ...GIT_IDENTITY } })

/** Enough files for a tree to be watched, where a smaller one is scanned. */
export const MANY_FILES = Object.fromEntries(
  Array.from({ length: 220 }, (_, index) => [`many/${index % 10}/${index}`, `${index}\n`]),
)

/** Enough committed bytes for the clean files to be left to git, where those of a smaller tree are copied. */
export const LARGE_FILES = {
  'large/1': Buffer.alloc(9 << 20, 1),
  'large/2': Buffer.alloc(9 << 20, 2),
}

/** A project in which the agent runs commands. `files` are committed, unless `git` is false. */
export async function project(context, files, { git: hasGit = true } = {}) {
  const folder = await scratch(context, files)
  if (hasGit) commitAll(folder.root)
  let turns = 0
  const session = (id = 'agent') => folder.workspace().session(id)
  /** The agent's next turn begins. */
  const turn = (prompt = 'Do it') => session().beginTurn({ turn: ++turns, prompt })
  /** Observes `work`, by default the command itself, and returns the value. */
  const run = async (command, work = () => shell(folder.root, command), id) => {
    const result = await session(id).observe({ command }, work)
    assert.ok(result.ok && !result.value.failure, result.text)
    return { ...result.value, text: result.text }
  }
  const undoTurn = async (...args) => {
    const result = await session().undoTurn(...args)
    assert.ok(result.ok, result.text)
    return result
  }
  /** Without `.git`. */
  const workTree = () =>
    Object.fromEntries(
      Object.entries(folder.tree()).filter(([name]) => !/(?:^|\/)\.git(?:\/|$)/.test(name)),
    )
  return {
    ...folder,
    session,
    turn,
    run,
    undoTurn,
    workTree,
    git: (...args) => git(folder.root, ...args),
    /** As a person would, between commands. */
    sh: (script) => shell(folder.root, script),
    /** Runs the command in a turn of its own, and asserts that it changes the tree, and that an undo restores it exactly. */
    async roundTrip(command) {
      const before = workTree()
      turn()
      const value = await run(command)
      assert.notDeepEqual(workTree(), before)
      await undoTurn()
      assert.deepEqual(workTree(), before, command)
      return value
    },
  }
}

/** "edited a", sorted. */
export const listed = ({ files }) =>
  files.map(({ action, from, path }) => [action, from, path].filter(Boolean).join(' ')).toSorted()
export const missedOf = ({ missed }) =>
  missed.map(({ path, reason }) => [path, reason].filter(Boolean).join(': ')).toSorted()

/** Work that lasts long enough for a person to type. Only the clock is scripted. */
export const slowly = (context, work) => async () => {
  await work()
  const now = Date.now
  const clock = context.mock.method(Date, 'now', () => now() + 5000)
  // The end of a command is timed before anything else is awaited.
  setImmediate(() => clock.mock.restore())
}
