import { syncBuiltinESMExports } from 'node:module'
import os from 'node:os'

/** For the rest of the test it is an hour later, on a machine that has been up for a minute. */
export function restartMachine(context) {
  context.mock.timers.enable({ apis: ['Date'], now: Date.now() + 3_600_000 })
  const uptime = context.mock.method(os, 'uptime', () => 60)
  syncBuiltinESMExports()
  context.after(() => (uptime.mock.restore(), syncBuiltinESMExports()))
}
