/** The only state of a review: what was kept. A revert is a journal entry. */
import type { EntryPart } from '../../history/parts.ts'
import type { Store } from '../../system/store/store.ts'
import { rangesOfLines, type LineRange } from '../../text/line-map.ts'
import type { MarkId } from './lines.ts'

export interface Kept extends LineRange {
  /** The newest entry when the decision was made. What came before it is followed as the person then saw it. */
  readonly afterEntry: number
}

const keyOf = (entry: number, position: number, side: string) => `${entry} ${position} ${side}`

/** The marks as ranges of lines, which is how they are stored. */
export function partsOf(marks: readonly MarkId[]): EntryPart[] {
  const bySide = Map.groupBy(marks, ({ entry, position, side }) => keyOf(entry.id, position, side))
  return [...bySide.values()].flatMap((own) => {
    const { entry, position, side } = own[0]!
    const ranges = rangesOfLines(own.map((mark) => mark.line))
    return ranges.map(({ from, to }) => ({ entry: entry.id, position, side, from, to }))
  })
}

export function saveKept(store: Store, marks: readonly MarkId[]): void {
  const sql = 'INSERT OR IGNORE INTO kept VALUES (?, ?, ?, ?, ?, (SELECT max(id) FROM entries))'
  store.transaction(() => {
    for (const { entry, position, side, from, to } of partsOf(marks))
      store.run(sql, entry, position, side, from, to)
  })
}

/** Gives the kept lines of one side of one file, for entries from `sinceId` on. */
export function loadKept(
  store: Store,
  sinceId: number,
): (entry: number, position: number, side: string) => readonly Kept[] {
  const rows = store.all<Kept & { entry: number; position: number; side: string }>(
    'SELECT entry, position, side, from_line AS "from", to_line AS "to", after_entry AS afterEntry FROM kept WHERE entry >= ?',
    sinceId,
  )
  const bySide = Map.groupBy(rows, ({ entry, position, side }) => keyOf(entry, position, side))
  return (entry, position, side) => bySide.get(keyOf(entry, position, side)) ?? []
}

/** Grows with each decision. */
export function countKept(store: Store): number {
  return store.get<{ total: number }>('SELECT count(*) AS total FROM kept')!.total
}
