/** Runs ripgrep, with no shell and no user configuration. */
import { spawn } from 'node:child_process'
import { LineworkError } from '../errors.ts'
import { clip } from '../text/words.ts'

const MAX_RUN_MS = 30_000
const MAX_ERROR_CHARACTERS = 4000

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
  const { rgPath } = await import('@vscode/ripgrep')
  const child = spawn(rgPath, ['--no-config', '--no-ignore-messages', '--color=never', ...args], {
    cwd,
    signal,
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
  })
  const timer = setTimeout(() => child.kill(), MAX_RUN_MS)
  let stderr = ''
  let isStopped = false
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    isStopped ||= onOutput(text) === false
    if (isStopped) child.kill()
  })
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (stderr = clip(stderr + text, MAX_ERROR_CHARACTERS)))
  const exitCode = await new Promise<number | null>((resolve, reject) =>
    child.on('error', reject).on('close', resolve),
  ).finally(() => clearTimeout(timer))
  if (isStopped || exitCode === 0 || exitCode === 1) return undefined
  if (exitCode === null)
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
  if (message === '')
    return `ripgrep could not start (exit code ${exitCode}). Reinstall Linework, or search with a shell command.`
  const cause = clip(message.split('\n\n')[0]!, 500)
  if (message.includes('multiline')) return `${cause}\nTo match across lines, pass multiline: true.`
  return /regex|literal/.test(message) ? `${cause}\nEscape it, or pass literal: true.` : cause
}
