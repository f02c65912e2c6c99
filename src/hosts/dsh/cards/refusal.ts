import { LineworkError, type ErrorCode } from '../../../errors.ts'
import type { Refusal, RefusalCard } from './types.ts'

/** A command's own refusal. The message is for clients without our cards; those with them word `refusal` themselves. */
export class CommandRefusal extends LineworkError {
  readonly refusal: Refusal

  constructor(code: ErrorCode, message: string, refusal: Refusal) {
    super(code, message)
    this.refusal = refusal
  }
}

export function refusalCard(error: LineworkError): RefusalCard {
  const { code } = error
  if (error instanceof CommandRefusal) return { card: 'refusal', code, ...error.refusal }
  return { card: 'refusal', code, ...(code === 'SANDBOX_DENIED' && { reason: 'permission' }) }
}
