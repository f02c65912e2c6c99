import { setTimeout } from 'node:timers/promises'
import { systemCode } from '../../errors.ts'

/** About two seconds in all. */
const WAITS_MS = [10, 20, 40, 80, 150, 300, 400, 500, 500]
const HELD_OPEN = process.platform === 'win32' ? ['EBUSY', 'EPERM', 'EACCES'] : ['EBUSY']

/** Windows cannot rename or delete a file while any program has it open, as scanners and editors do for a moment. */
export async function retryWhileHeld<Result>(
  action: () => Result,
  signal?: AbortSignal,
): Promise<Result> {
  for (const wait of WAITS_MS) {
    try {
      return action()
    } catch (error) {
      if (!HELD_OPEN.includes(systemCode(error) ?? '')) throw error
    }
    await setTimeout(wait, undefined, { signal })
  }
  return action()
}
