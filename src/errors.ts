export type ErrorCode =
  | 'BAD_ARGUMENTS'
  | 'BAD_SETTINGS'
  | 'UNKNOWN_TOOL'
  | 'NOT_FOUND'
  | 'NOT_A_FILE'
  | 'ALREADY_EXISTS'
  | 'NOT_TEXT'
  | 'TOO_LARGE'
  | 'ENCODING'
  | 'NOT_READ'
  | 'NOT_SEEN'
  | 'ANCHOR_UNKNOWN'
  | 'ANCHOR_STALE'
  | 'ANCHOR_WRONG_FILE'
  | 'ANCHOR_TEXT_MISMATCH'
  | 'PASTED_ANCHORS'
  | 'OVERLAP'
  | 'NO_MATCH'
  | 'AMBIGUOUS_MATCH'
  | 'NO_CHANGE'
  | 'PATCH_MALFORMED'
  | 'PATCH_CONFLICT'
  | 'ALREADY_APPLIED'
  | 'FILE_CHANGED'
  | 'READ_ONLY_FILE'
  | 'OUTSIDE_ROOT'
  | 'PROTECTED_PATH'
  | 'SANDBOX_DENIED'
  | 'VETOED'
  | 'UNSUPPORTED'
  | 'NOTHING_TO_UNDO'
  | 'UNDO_CONFLICT'
  | 'UNDO_EXPIRED'
  | 'INTERRUPTED'
  | 'SEARCH_FAILED'
  | 'BAD_PATTERN'
  | 'SYNTAX_ERROR'
  | 'PARSER_FAILED'
  | 'LSP_UNAVAILABLE'
  | 'LSP_INDEXING'
  | 'LSP_TIMEOUT'
  | 'LSP_FAILED'
  | 'LSP_BAD_EDIT'
  | 'CANCELLED'
  | 'BUSY'
  | 'STORE_FAILED'
  | 'IO_ERROR'
  | 'INTERNAL'

/** Zero-based lines `from` up to, but excluding, `to` of the file at the real path `path`. */
export interface Place {
  readonly path: string
  readonly from: number
  readonly to: number
}

/** The one error type. Callers branch on `code`; the message names the cause and the next step. */
export class LineworkError extends Error {
  override readonly name = 'LineworkError'
  readonly code: ErrorCode
  /** Rows to show with the refusal, so that the retry needs no read. */
  readonly places: readonly Place[]

  constructor(
    code: ErrorCode,
    message: string,
    options: { places?: readonly Place[]; cause?: unknown } = {},
  ) {
    super(message, options)
    this.code = code
    this.places = options.places ?? []
  }
}

/** A file changed between being read and being written. The call is planned again, and fails only if that keeps happening. */
export class RaceError extends LineworkError {
  constructor(message: string) {
    super('FILE_CHANGED', message)
  }
}

const MAX_PROBLEMS_LISTED = 10

/** One refusal that lists several problems, so that one retry can fix them all. */
export function combineErrors(errors: readonly LineworkError[]): LineworkError {
  const messages = [...new Set(errors.map((error) => error.message))]
  const unlisted = messages.splice(MAX_PROBLEMS_LISTED).length
  if (unlisted > 0) messages.push(`And ${unlisted} more problems.`)
  return new LineworkError(errors[0]!.code, messages.join('\n'), {
    places: errors.flatMap((error) => error.places),
  })
}

/** The `code` of a Node error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string'
    ? error.code
    : undefined
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Gives any failure a code and a next step. `signal` is the call's: whoever aborts it may give any reason. */
export function explainError(error: unknown, signal?: AbortSignal): LineworkError {
  if (error instanceof LineworkError) return error
  const explain = (code: ErrorCode, message: string) =>
    new LineworkError(code, message, { cause: error })
  if (
    (signal?.aborted && error === signal.reason) ||
    (error instanceof Error && error.name === 'AbortError')
  )
    return explain('CANCELLED', 'The call was cancelled.')
  if (systemCode(error) === 'ERR_SQLITE_ERROR') {
    return explain(
      'STORE_FAILED',
      `Linework's store failed: ${messageOf(error)}. Check the free space, and the permissions of every file in its folder (LINEWORK_HOME).`,
    )
  }
  if (error instanceof Error && 'syscall' in error)
    return explain(
      'IO_ERROR',
      `${error.message}. Check the path, its permissions and the free space.`,
    )
  return explain('INTERNAL', `Unexpected failure: ${messageOf(error)}`)
}

/** For `catch`, where a file that cannot be shown is no reason to fail. */
export function ignoreRefusal(error: unknown): undefined {
  if (error instanceof LineworkError) return undefined
  throw error
}

/** Lets these errors of the system pass. */
export function tolerate(codes: readonly string[], action: () => void): void {
  try {
    action()
  } catch (error) {
    if (!codes.includes(systemCode(error) ?? '')) throw error
  }
}
