// Preloaded into a real process: sends it the signal SIGNAL just before its STEP-th change to the file system.
import fs from 'node:fs'

let steps = 0
for (const name of [
  'renameSync',
  'unlinkSync',
  'rmdirSync',
  'symlinkSync',
  'fchmodSync',
  'chmodSync',
]) {
  const original = fs[name]
  fs[name] = (...callArguments) => {
    if (++steps === Number(process.env.STEP)) process.kill(process.pid, process.env.SIGNAL)
    // The next steps are slow enough that the transaction gives the event loop a turn, as it does in a large patch.
    if (steps >= Number(process.env.STEP) && steps < Number(process.env.STEP) + 3)
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30)
    return original(...callArguments)
  }
}
