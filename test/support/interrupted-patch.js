// Runs the built `linework patch apply`, and ends it at one call of `node:fs`. The same file is preloaded into that process.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { environmentFor, LINEWORK } from './cli.js'
import { diskFull } from './faults.js'

/** `stop` is `{ call, nth, when = 'before', end = 'SIGKILL' }`. `end` is a signal, or ENOSPC for a disk that stays full. */
export function runPatchUntil(project, patch, stop) {
  const args = ['--import', import.meta.url, LINEWORK, 'patch', 'apply', '-', '--no-undo']
  return spawnSync(process.execPath, args, {
    cwd: project.root,
    input: patch,
    env: environmentFor(project, { STOP_PATCH: JSON.stringify(stop) }),
  })
}

if (process.env.STOP_PATCH) {
  const { call, nth, when = 'before', end = 'SIGKILL' } = JSON.parse(process.env.STOP_PATCH)
  const stop = () => {
    if (end !== 'ENOSPC') return process.kill(process.pid, end)
    process.getBuiltinModule('node:sqlite').StatementSync.prototype.run = diskFull
    return diskFull()
  }
  const original = fs[call]
  let count = 0
  fs[call] = (...args) => {
    const isLast = ++count === nth
    if (isLast && when === 'before') stop()
    const result = original(...args)
    if (isLast && when === 'after') stop()
    return result
  }
}
