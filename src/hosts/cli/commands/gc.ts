import { parseArgs } from 'node:util'
import { pendingEntries } from '../../../history/entries.ts'
import { BOUNDS, DAY_MS, expire, sizeOf } from '../../../history/expiry.ts'
import { historyRoot, inStore, JOURNAL_OPTIONS } from '../journal.ts'
import { byteSize, EXIT, oneLine, print, printJson, wholeNumber } from '../terminal.ts'

export async function run(words: string[]): Promise<number> {
  const { values } = parseArgs({
    args: words,
    options: { ...JOURNAL_OPTIONS, days: { type: 'string' } },
  })
  const days = wholeNumber('--days', values.days)
  const root = historyRoot(values.root)
  const swept = await inStore(root, ({ store }) => {
    const bytesBefore = sizeOf(store)
    expire(store, Date.now(), days === undefined ? BOUNDS : { ...BOUNDS, ageMs: days * DAY_MS })
    // Until the write-ahead log is folded in, the files on disk are no smaller.
    store.exec('PRAGMA wal_checkpoint(TRUNCATE)')
    return { bytesBefore, bytesAfter: sizeOf(store), interrupted: pendingEntries(store).length > 0 }
  })

  if (values.json)
    printJson({ ok: true, ...(swept ?? { bytesBefore: 0, bytesAfter: 0, interrupted: false }) })
  else if (!swept) print(process.stdout, `Nothing is stored for ${oneLine(root)}.`)
  else {
    const kept = swept.interrupted
      ? '\nThe undo copies were kept, because an interrupted change needs them. Any `linework read` from the root recovers it.'
      : ''
    print(
      process.stdout,
      `Freed ${byteSize(Math.max(0, swept.bytesBefore - swept.bytesAfter))}. The store now takes ${byteSize(swept.bytesAfter)}.${kept}`,
    )
  }
  return EXIT.done
}
