// A full disk, and a process that dies in mid-call.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { wasKilled } from './platform.js'

export function diskFull() {
  throw Object.assign(new Error('ENOSPC: no space left on device'), {
    code: 'ENOSPC',
    syscall: 'write',
  })
}

/** Makes the call in a process that dies at its `fatalOperation`-th file operation. Gives whether it died before it could finish. */
export function callAndDie({ root, stateDir }, fatalOperation, tool, callArguments) {
  const script = join(import.meta.dirname, 'killed-call.js')
  const words = [script, root, stateDir, fatalOperation, tool, JSON.stringify(callArguments)]
  const result = spawnSync(process.execPath, words)
  assert.ok(wasKilled(result) || result.status === 0)
  return wasKilled(result)
}
