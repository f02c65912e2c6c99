/** An error or a warning, as every kind of server's answer is brought to it. */
import type * as protocol from 'vscode-languageserver-protocol'
import { clipLine } from '../text/words.ts'

export interface Problem {
  readonly start: protocol.Position
  readonly severity: 'error' | 'warning'
  /** On one line, and clipped. */
  readonly message: string
  readonly code?: string | number | undefined
}

const MAX_MESSAGE_LENGTH = 300

/** Hints and mere information are left out. */
export function problemsIn(items: readonly protocol.Diagnostic[]): Problem[] {
  return items
    .filter(({ severity = 1 }) => severity <= 2)
    .map(({ range, severity = 1, message, code }) => ({
      start: range.start,
      severity: severity === 1 ? 'error' : 'warning',
      message: oneLine(typeof message === 'string' ? message : message.value),
      code,
    }))
}

export function oneLine(message: string): string {
  return clipLine(message, MAX_MESSAGE_LENGTH)
}

/** Such as "error: Cannot find name 'x'." */
export function labelOf({ severity, message }: Problem): string {
  return `${severity}: ${message}`
}
