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
    const rows = file.hunks.flatMap((hunk) => hunk.rows)
    const rowsWith = (sign: string) => rows.filter((row) => row[0] === sign).length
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
export function renderStat({ files, added, removed }: PatchStat, maxFiles = Infinity): string[] {
  const rows = files.slice(0, maxFiles).map(renderFile)
  if (files.length > maxFiles) rows.push(`(and ${count(files.length - maxFiles, 'more file')})`)
  return [`${count(files.length, 'file')}, +${added} -${removed}`, ...rows]
}

export function renderFile(
  file: Omit<FileStat, 'hunks' | 'binary'> & { binary?: boolean },
): string {
  const name = file.from === undefined ? file.path : `${file.from} to ${file.path}`
  return `${file.action} ${name} ${file.binary ? '(binary)' : `+${file.added} -${file.removed}`}`
}
