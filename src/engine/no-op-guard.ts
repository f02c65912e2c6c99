import { hash } from 'node:crypto'
import type { SeenFile } from '../anchors/show.ts'
import { LineworkError } from '../errors.ts'

const MOST_IDLE_REPEATS = 2

/** Counts a call that changed nothing, and refuses it once a model seems stuck on it. */
export function countIdleCall({ document, view }: SeenFile, callArguments: unknown): void {
  const call = hash('sha256', JSON.stringify(callArguments), 'base64url').slice(0, 12)
  view.idle = { call, times: view.idle?.call === call ? view.idle.times + 1 : 1 }
  if (view.idle.times > MOST_IDLE_REPEATS) {
    throw new LineworkError(
      'NO_CHANGE',
      `This same call has changed nothing ${view.idle.times} times: ${document.name} already reads that way. Move on, or read it again.`,
    )
  }
}
