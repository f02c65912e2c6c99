import { listFiles } from '../search/files.ts'

export interface MentionQuery {
  readonly folder: string
  readonly name: string
  /** Of any file if absent. */
  readonly extensions?: readonly string[]
  /** Also as part of a word, and in any case. */
  readonly loose?: boolean
}

/** The files that hold the name, sorted. Ignore files are honoured. */
export async function filesMentioning(
  { folder, name, extensions, loose }: MentionQuery,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  // A file that ripgrep cannot read, the server cannot read either.
  return (
    await listFiles({
      root: folder,
      extensions,
      text: name,
      flags: [loose ? '--ignore-case' : '--word-regexp'],
      signal,
    })
  ).paths
}
