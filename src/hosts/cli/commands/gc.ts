import type { Command } from 'commander'
import { recordPending } from '../../../backstory/lines/pending.ts'
import { expireAbandoned } from '../../../history/abandoned.ts'
import { DAY_MS, dropTreeCopies, expire, rewriteStore, storeSize } from '../../../history/expiry.ts'
import { allStoreFolders } from '../../../system/store/location.ts'
import { Store } from '../../../system/store/store.ts'
import { defaultStateDirectory } from '../../library/state-folder.ts'
import { locateProject } from '../../library/project.ts'
import { historyRoot, inStore } from '../journal.ts'
import { addHistoryOptions, parseCount, type CommonOptions } from '../options.ts'
import { byteSize, EXIT, oneLine, print, printJson } from '../terminal.ts'

export function define(command: Command): void {
  command
    .description(
      'Erase old anchors and undo copies from the store. The log and the provenance stay. A project that is gone loses its copies after 30 days.',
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
  const own = new Store(locateProject(root, defaultStateDirectory()).store)
  const treeBytes = await dropTreeCopies(own, (note) => print(process.stderr, note)).finally(() =>
    own.close(),
  )
  const swept = await inStore(root, async (history, context) => {
    const { store } = context
    // It needs the copies that are about to go.
    await recordPending(context, (note) => print(process.stderr, note))
    const bytesBefore = storeSize(store) + treeBytes
    expire(store, { usedBefore: days === undefined ? undefined : Date.now() - days * DAY_MS })
    if (!rewriteStore(store))
      print(
        process.stderr,
        'Another program has the store open, so the dropped text is still in its log. Close it, and run gc again.',
      )
    return { bytesBefore, bytesAfter: storeSize(store), interrupted: history.pending().length > 0 }
  })

  const abandoned = await expireAbandoned(allStoreFolders(defaultStateDirectory()))

  if (values.json)
    printJson({
      ok: true,
      ...(swept ?? { bytesBefore: 0, bytesAfter: 0, interrupted: false }),
      abandoned,
    })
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
  for (const top of values.json ? [] : abandoned)
    print(process.stdout, `Erased old undo copies of ${oneLine(top)}, which is gone.`)
  return EXIT.done
}
