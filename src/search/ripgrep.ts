/** Runs ripgrep, with no shell and no user configuration. */
import { StringDecoder } from 'node:string_decoder'
import { LineworkError, messageOf } from '../errors.ts'
import { runProcess, type ProcessResult } from '../system/process/run.ts'
import { clip } from '../text/words.ts'

const MAX_RUN_MS = 30_000
const COMMON_FLAGS = ['--no-config', '--no-ignore-messages', '--color=never']

/** Kept, so that ripgrep starts before whatever else its caller does meanwhile. */
let rgPath: string | undefined

/**
 * Feeds the output to `onOutput` as it comes, until that returns false. Returns what ripgrep said of files that it could
 * not read, if anything: it goes on past them.
 */
export async function runRipgrep(
  args: readonly string[],
  { cwd, signal }: { cwd: string; signal: AbortSignal | undefined },
  onOutput: (text: string) => boolean | void,
): Promise<string | undefined> {
  if (args.some((word) => word.includes('\0')))
    throw new LineworkError('BAD_ARGUMENTS', 'A pattern or glob cannot hold a NUL. Leave it out.')
  const enough = new AbortController()
  const decoder = new StringDecoder()
  let result: ProcessResult
  try {
    rgPath ??= (await import('@vscode/ripgrep')).rgPath
    result = await runProcess([rgPath, ...COMMON_FLAGS, ...args], {
      cwd,
      timeoutMs: MAX_RUN_MS,
      signal: signal ? AbortSignal.any([signal, enough.signal]) : enough.signal,
      onOutput(chunk) {
        if (onOutput(decoder.write(chunk)) === false) enough.abort()
      },
    })
  } catch (error) {
    signal?.throwIfAborted()
    if (enough.signal.aborted) return undefined
    throw new LineworkError('SEARCH_FAILED', explainNoStart(messageOf(error)))
  }
  const { exitCode, stderr } = result
  if (exitCode === 0 || exitCode === 1) return undefined
  if (exitCode === undefined)
    throw new LineworkError(
      'SEARCH_FAILED',
      `The search was stopped (the limit is ${MAX_RUN_MS / 1000} s). Narrow \`path\` or \`include\`, or simplify the pattern.`,
    )
  const message = stderr.trim().replaceAll(/^rg: /gm, '')
  if (/\(os error \d+\)$/m.test(message)) return message
  // ripgrep counts it as an error if the filters leave no file.
  if (message.startsWith('No files were searched')) return undefined
  throw new LineworkError('SEARCH_FAILED', explainFailure(message, exitCode))
}

function explainFailure(message: string, exitCode: number): string {
  if (message === '') return explainNoStart(`exit code ${exitCode}`)
  const cause = clip(message.split('\n\n')[0]!, 500)
  if (message.includes('multiline')) return `${cause}\nTo match across lines, pass multiline: true.`
  return /regex|literal/.test(message) ? `${cause}\nEscape it, or pass literal: true.` : cause
}

function explainNoStart(reason: string): string {
  return `ripgrep could not start (${clip(reason, 200)}). Search with a shell command, and ask the user to run \`linework doctor\`.`
}
