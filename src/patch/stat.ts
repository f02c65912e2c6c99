/** The figures of a patch, which need no file. */
import { count } from '../text/words.ts'
import { pathOf, type Patch } from './model.ts'

export interface FileStat {
  readonly path: string
  readonly action: 'edited' | 'created' | 'deleted' | 'renamed' | 'copied'
  /** The source of a rename or a copy. */
  readonly from?: string
  readonly added: number
  readonly removed: number
  readonly hunks: number
  readonly binary: boolean
}

export interface PatchStat {
  readonly files: FileStat[]
  readonly added: number
  readonly removed: number
}

const PAST_TENSE = {
  edit: 'edited',
  create: 'created',
  delete: 'deleted',
  uncopy: 'deleted',
  rename: 'renamed',
  copy: 'copied',
} as const

export function statOf(patch: Patch): PatchStat {
  const files = patch.files.map((file): FileStat => {
    const rowsWith = (sign: string) =>
      file.hunks.reduce(
        (total, hunk) => total + hunk.rows.filter((row) => row[0] === sign).length,
        0,
      )
    return {
      path: pathOf(file),
      action: PAST_TENSE[file.action],
      ...((file.action === 'rename' || file.action === 'copy') && { from: file.oldPath }),
      added: rowsWith('+'),
      removed: rowsWith('-'),
      hunks: file.hunks.length,
      binary: file.binary !== undefined,
    }
  })
  const total = (field: 'added' | 'removed') => files.reduce((sum, file) => sum + file[field], 0)
  return { files, added: total('added'), removed: total('removed') }
}

/** One row for the totals, and one for each file. */
export function renderStat({ files, added, removed }: PatchStat, mostFiles = Infinity): string[] {
  const rows = files.slice(0, mostFiles).map(renderFile)
  if (files.length > mostFiles) rows.push(`(and ${count(files.length - mostFiles, 'more file')})`)
  return [`${count(files.length, 'file')}, +${added} -${removed}`, ...rows]
}

export function renderFile({
  path,
  action,
  from,
  added,
  removed,
  binary,
}: Omit<FileStat, 'hunks' | 'binary'> & { binary?: boolean }): string {
  return `${action} ${from === undefined ? '' : `${from} to `}${path} ${binary ? '(binary)' : `+${added} -${removed}`}`
}
