/** Runs ripgrep, with no shell and no user configuration. */
import { spawn } from 'node:child_process'
import { relative, sep } from 'node:path'
import { LineworkError } from '../errors.ts'
import { clip } from '../text/words.ts'

const MAX_RUN_MS = 30_000
const MAX_ERROR_CHARACTERS = 4000

export interface RipgrepRun {
  readonly root: string
  /** An absolute file or folder. Paths are printed from the root. */
  readonly scope: string
  /** Flags, each as one `--name=value` word. */
  readonly flags: readonly string[]
  readonly signal: AbortSignal | undefined
}

/** Feeds the output to `onOutput` as it comes. Returns ripgrep's complaint, if it had one: it goes on past a file that it cannot read. */
export async function runRipgrep(
  { root, scope, flags, signal }: RipgrepRun,
  onOutput: (text: string) => void,
): Promise<string | undefined> {
  const { rgPath } = await import('@vscode/ripgrep')
  // A .gitignore is honoured outside a repository too.
  const argv = [
    '--no-config',
    '--no-require-git',
    '--no-ignore-messages',
    '--color=never',
    ...flags,
    '--',
    `.${sep}${relative(root, scope)}`,
  ]
  if (argv.some((word) => word.includes('\0')))
    throw new LineworkError('BAD_ARGUMENTS', 'A pattern or glob cannot hold a NUL. Leave it out.')
  const child = spawn(rgPath, argv, {
    cwd: root,
    signal,
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
  })
  const timer = setTimeout(() => child.kill(), MAX_RUN_MS)
  let stderr = ''
  child.stdout.setEncoding('utf8').on('data', onOutput)
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (stderr = clip(stderr + text, MAX_ERROR_CHARACTERS)))
  const exitCode = await new Promise<number | null>((resolve, reject) =>
    child.on('error', reject).on('close', resolve),
  ).finally(() => clearTimeout(timer))
  if (exitCode === null)
    throw new LineworkError(
      'SEARCH_FAILED',
      `The search was stopped (the limit is ${MAX_RUN_MS / 1000} s). Narrow \`path\` or \`include\`, or simplify the pattern.`,
    )
  return exitCode > 1 ? stderr.trim().replaceAll(/^rg: /gm, '') : undefined
}

/**
 * Restricts a search to a glob. ripgrep's own `--glob` would bring back files that ignore files exclude, so a name pattern
 * becomes a file type, and a path pattern is checked against what was found.
 */
export async function includeFilter(
  given: string | undefined,
): Promise<{ flags: string[]; accepts: (path: string) => boolean }> {
  if (!given) return { flags: [], accepts: () => true }
  if (given.startsWith('!')) return { flags: [`--glob=${given}`], accepts: () => true }
  // A list of globs is meant as their union.
  const globs = given
    .split(/,(?![^{]*\})\s*/)
    .filter(Boolean)
    .map((glob) => glob.replace(/^\*\*\/(?=[^/]*$)/, ''))
  if (!/[/:]/.test(globs.join()))
    return {
      flags: [...globs.map((glob) => `--type-add=included:${glob}`), '--type=included'],
      accepts: () => true,
    }
  const { default: picomatch } = await import('picomatch')
  return {
    flags: [],
    accepts: picomatch(
      globs.map((glob) => (glob.includes('/') ? glob.replace(/^\//, '') : `**/${glob}`)),
      { dot: true },
    ),
  }
}
