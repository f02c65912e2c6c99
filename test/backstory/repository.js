import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { scratch } from '../support/scratch.js'

const IDENTITY = { NAME: 'Sample Author', EMAIL: 'sample@example.test' }
const env = {
  ...process.env,
  GIT_CONFIG_GLOBAL: '',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_EDITOR: 'true',
  ...Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) =>
      Object.entries(IDENTITY).map(([field, value]) => [`GIT_${role}_${field}`, value]),
    ),
  ),
}

/** Runs git in `folder`, as the sample author. */
export const gitIn =
  (folder) =>
  (...words) =>
    execFileSync('git', words, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' }).trim()

export function initRepository(folder) {
  const git = gitIn(folder)
  git('init', '-q', '-b', 'main')
  const commit = (message, ...more) => (
    git('add', '-A'),
    git('commit', '-q', '--allow-empty', '-m', message, ...more),
    git('rev-parse', 'HEAD')
  )
  return { git, commit }
}

/** A scratch workspace with helpers for provenance. Unless `git` is false, its files are committed as "Start". */
export async function project(context, files, { settings, git = true } = {}) {
  const folder = await scratch(context, files, settings)
  const repository = git ? initRepository(folder.root) : {}
  const story = async (path, more) => (await folder.ok('backstory', { path, ...more })).value
  return {
    ...folder,
    ...repository,
    start: git && files ? repository.commit('Start') : undefined,
    story,
    turn: (turn, prompt = `Request ${turn}`) =>
      folder.workspace().session('agent').beginTurn({ turn, prompt }),
    /** Each line's turn, or 0. */
    turns: async (path) => (await story(path)).lines.map((line) => line.origin?.turn ?? 0),
    subjects: async (path) => (await story(path)).lines.map((line) => line.commit?.subject),
    /** The agent adds `text` under the one-based `line`. */
    insert: async (path, line, text) =>
      folder.edit(path, { after: (await folder.anchors(path))[line - 1], text }),
    /** A person changes the file. */
    change(path, from, to) {
      assert.notEqual(folder.text(path).replace(from, to), folder.text(path))
      folder.put(path, folder.text(path).replace(from, to))
    },
  }
}

export const text = (...lines) => `${lines.join('\n')}\n`
