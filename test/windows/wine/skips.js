// Preloaded by scripts/wine.mjs. A test is skipped, with the reason, at the point where it asks for what Wine cannot give.
// So the tests need no marks for that, and on a real Windows they run whole.
import childProcess from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { beforeEach } from 'node:test'
import { promisify } from 'node:util'

const MISSING_PROGRAMS = new Set(['git', 'sh', 'diff', 'patch'])
let current

beforeEach((context) => void (current = context))

function skipAt(owner, name, reasonFor) {
  const original = owner[name]
  owner[name] = Object.assign((...args) => {
    const reason = reasonFor(...args)
    if (reason) current.skip(reason)
    return original(...args)
  }, original)
}

// Wine 8 reports success, and makes nothing.
skipAt(fs, 'symlinkSync', () => 'Wine has no symlinks')
const missing = (program) => MISSING_PROGRAMS.has(program) && `Wine has no ${program}`
const promised = { execFile: promisify(childProcess.execFile) }
for (const name of ['spawnSync', 'execFileSync', 'execFile']) skipAt(childProcess, name, missing)
skipAt(promised, 'execFile', missing)
childProcess.execFile[promisify.custom] = promised.execFile
syncBuiltinESMExports()
