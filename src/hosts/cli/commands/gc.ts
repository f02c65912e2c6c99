import type { Command } from 'commander'
import { DAY_MS, expire, storeSize } from '../../../history/expiry.ts'
import { historyRoot, inStore } from '../journal.ts'
import { addHistoryOptions, parseCount, type CommonOptions } from '../options.ts'
import { byteSize, EXIT, oneLine, print, printJson } from '../terminal.ts'

export function define(command: Command): void {
  command
    .description(
      'Drop old anchors and undo copies from the store. The log and the provenance stay.',
    )
    .option(
      '--days <n>',
      'Keep what was used in the last N days. Default: the last 30 days of use. Older changes can no longer be shown or undone.',
      parseCount,
    )
  addHistoryOptions(command)
}

export async function run(
  _args: string[],
  { days, ...values }: CommonOptions & { days?: number },
): Promise<number> {
  const root = historyRoot(values.root)
  const swept = await inStore(root, (history, { store }) => {
    const bytesBefore = storeSize(store)
    expire(store, { usedBefore: days === undefined ? undefined : Date.now() - days * DAY_MS })
    // Until the write-ahead log is folded in, the files on disk are no smaller.
    store.exec('PRAGMA wal_checkpoint(TRUNCATE)')
    return { bytesBefore, bytesAfter: storeSize(store), interrupted: history.pending().length > 0 }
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
