import { resolve } from 'node:path'
import { runRipgrep } from '../search/ripgrep.ts'

export interface MentionQuery {
  readonly folder: string
  readonly name: string
  /** Of any file if absent. */
  readonly extensions?: readonly string[]
  /** Also as part of a word, and in any case. */
  readonly loose?: boolean
}

/** The files that hold the name, sorted. Ignore files are honoured. */
export async function filesMentioning({ folder, name, extensions = [], loose }: MentionQuery, signal: AbortSignal | undefined): Promise<string[]> {
  const types = extensions.length > 0 ? [...extensions.map((extension) => `--type-add=source:*.${extension}`), '--type=source'] : []
  const flags = ['--files-with-matches', '--null', '--fixed-strings', loose ? '--ignore-case' : '--word-regexp', ...types, `--regexp=${name}`]
  let output = ''
  // A file that ripgrep cannot read, the server cannot read either.
  await runRipgrep({ cwd: folder, flags, paths: ['.'], signal }, (text) => (output += text))
  return output.split('\0').filter(Boolean).map((path) => resolve(folder, path)).toSorted()
}
