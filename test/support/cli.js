// Runs the built `linework` on a scratch folder, through pipes or on a real pseudo-terminal.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

export const LINEWORK = join(import.meta.dirname, '..', '..', 'dist', 'linework.cjs')

/** Loads a package of the test equipment. */
export const equipment = createRequire(new URL('../../harness/package.json', import.meta.url))

export function environmentFor(folder, more = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(NO_COLOR|NODE_TEST)/.test(name),
  )
  return {
    ...Object.fromEntries(inherited),
    TERM: 'xterm',
    LINEWORK_HOME: folder.stateDir,
    ...more,
  }
}

export async function linework(folder, words, { cwd = folder.root, input = '', env } = {}) {
  const child = spawn(process.execPath, [LINEWORK, ...words], {
    cwd,
    env: environmentFor(folder, env),
  })
  child.stdin.on('error', () => undefined).end(input)
  const [stdout, stderr, status] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    new Promise((resolve) => child.on('close', resolve)),
  ])
  return { status, stdout, stderr }
}

/** Asserts that the command succeeds, and gives its standard output. */
export async function lineworkOk(folder, words, options) {
  const { status, stdout, stderr } = await linework(folder, words, options)
  assert.equal(status, 0, stdout + stderr)
  return stdout
}

/** `onScreen(screen, type)` is called as output comes. The screen's lines end in LF. */
export function lineworkOnTerminal(folder, words, { env, onScreen } = {}) {
  const terminal = equipment('node-pty').spawn(process.execPath, [LINEWORK, ...words], {
    cwd: folder.root,
    env: environmentFor(folder, env),
    cols: 200,
  })
  let screen = ''
  terminal.onData((data) => {
    screen += data
    onScreen?.(screen, (keys) => terminal.write(keys))
  })
  return new Promise((resolve) =>
    terminal.onExit(({ exitCode }) =>
      resolve({ status: exitCode, screen: screen.replaceAll('\r\n', '\n') }),
    ),
  )
}

/** An `onScreen` that types `keys` once, when `cue` shows. */
export function typeAt(cue, keys) {
  let isTyped = false
  return (screen, type) => {
    if (!isTyped && (isTyped = screen.includes(cue))) type(keys)
  }
}
