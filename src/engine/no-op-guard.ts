import { hash } from 'node:crypto'
import type { OpenFile } from '../anchors/show.ts'
import { LineworkError } from '../errors.ts'

const MAX_IDLE_REPEATS = 2

/** Counts a call that changed nothing, and refuses it once a model seems stuck on it. */
export function countNoOp({ document, view }: OpenFile, callArguments: unknown): void {
  const call = hash('sha256', JSON.stringify(callArguments), 'base64url').slice(0, 12)
  view.idle = { call, times: view.idle?.call === call ? view.idle.times + 1 : 1 }
  if (view.idle.times > MAX_IDLE_REPEATS) {
    throw new LineworkError(
      'NO_CHANGE',
      `This same call has changed nothing ${MAX_IDLE_REPEATS + 1} times: ${document.name} already reads that way. Move on, or read it again.`,
    )
  }
}
