/** Lets ripgrep pick files, without those that ignore files exclude. */
import { resolve } from 'node:path'
import { runRipgrep } from './ripgrep.ts'

export interface FileQuery {
  /** Where ripgrep runs. */
  readonly root: string
  /** An absolute folder. By default the root. */
  readonly scope?: string
  /** Without their dots. By default, files of any name. */
  readonly extensions?: readonly string[] | undefined
  /** Only files that hold this text. */
  readonly text?: string | undefined
  /** ripgrep's flags for how `text` is to match. */
  readonly flags?: readonly string[]
  readonly signal: AbortSignal | undefined
}

/** Absolute paths, sorted. `stderr` names what ripgrep could not read. */
export async function listFiles({
  root,
  scope = root,
  extensions = [],
  text,
  flags = [],
  signal,
}: FileQuery): Promise<{ paths: string[]; stderr: string | undefined }> {
  const choice = text
    ? ['--files-with-matches', '--fixed-strings', ...flags, `--regexp=${text}`]
    : ['--files']
  const types =
    extensions.length > 0
      ? [...extensions.map((extension) => `--type-add=listed:*.${extension}`), '--type=listed']
      : []
  let output = ''
  const stderr = await runRipgrep(
    { root, scope, flags: ['--null', ...choice, ...types], signal },
    (chunk) => (output += chunk),
  )
  return {
    paths: output
      .split('\0')
      .slice(0, -1)
      .map((name) => resolve(root, name))
      .toSorted(),
    stderr,
  }
}
