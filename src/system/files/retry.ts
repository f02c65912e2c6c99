import { setTimeout } from 'node:timers/promises'
import { LineworkError, messageOf, systemCode } from '../../errors.ts'

/** About two seconds in all. */
const WAITS_MS = [10, 20, 40, 80, 150, 300, 400, 500, 500]
const HELD_OPEN = process.platform === 'win32' ? ['EBUSY', 'EPERM', 'EACCES'] : ['EBUSY']

/** Windows cannot rename or delete a file while any program has it open, as scanners and editors do for a moment. */
export async function retryWhileHeld<Result>(
  action: () => Result,
  signal?: AbortSignal,
): Promise<Result> {
  for (let attempt = 0; ; attempt++) {
    try {
      return action()
    } catch (cause) {
      if (!HELD_OPEN.includes(systemCode(cause) ?? '')) throw cause
      if (attempt === WAITS_MS.length) throw stillHeld(cause)
    }
    await setTimeout(WAITS_MS[attempt], undefined, { signal })
  }
}

function stillHeld(cause: unknown): LineworkError {
  const message = `${messageOf(cause)}. Another program may have the file open: close it there, or check its permissions.`
  return new LineworkError('IO_ERROR', message, { cause })
}
