/** Finds the files that a person has renamed since Linework wrote them, with `mv` or `git mv`, so that an undo can follow. */
import { versionAtPath, inferChange, type FileVersion } from '../change/file-change.ts'
import { yieldIfBusy } from '../event-loop.ts'
import type { Entry } from '../history/entries.ts'
import { History } from '../history/history.ts'
import { listFiles } from '../search/files.ts'
import { statIfPresent } from '../system/files/paths.ts'
import { stateOf } from '../system/files/port.ts'
import type { Call } from './call.ts'
import { withStoreLock } from './lock.ts'

/** File times lag behind the clock by up to a tick. */
const CLOCK_SLACK_MS = 10
/** Each lost file is compared with each candidate. */
const MAX_COMPARISONS = 10_000

/** A file that is no longer where its last `writer` put it. */
interface LostFile {
  readonly version: FileVersion
  readonly writer: Entry
}

/**
 * The new real paths, by the old ones. Equal text proves nothing, since the file may have had a twin. So the file must also be
 * the very one that we wrote: a rename keeps its times.
 */
export async function findRenames(
  call: Call,
  select: (history: History) => Entry[],
): Promise<Map<string, string>> {
  const renames = new Map<string, string>()
  if (!call.files.isLocal) return renames
  const lost = await withStoreLock(call, { recovers: true }, async () => {
    const history = new History(call.store)
    return lostFiles(history, select(history))
  })
  const candidates = lost.length > 0 ? await filesWrittenWith(call, lost) : []
  if (lost.length * candidates.length > MAX_COMPARISONS) return renames
  for (const { version } of lost) {
    await yieldIfBusy(call.signal)
    const same = candidates.filter(({ content }) => content.equals(version.content))
    const fitting = same.length > 0 ? same : candidates.filter((file) => isMostly(version, file))
    if (fitting.length === 1) renames.set(version.path, fitting[0]!.path)
  }
  const claims = Map.groupBy(renames.values(), (path) => path)
  return new Map([...renames].filter(([, path]) => claims.get(path)!.length === 1))
}

/** A new file is not followed: its undo would delete what a person has chosen to keep under another name. */
function lostFiles(history: History, entries: readonly Entry[]): LostFile[] {
  const files = entries.flatMap((entry) => history.changesOf(entry).files)
  const paths = new Set(files.flatMap(({ to }) => to?.path ?? []))
  for (const { from, to } of files) if (!from) paths.delete(to!.path)
  return [...paths]
    .filter((path) => !statIfPresent(path))
    .flatMap((path) => {
      const [writer] = history.list({ path, limit: 1 })
      const version = writer && history.changesOf(writer).endingAt(path)?.to
      return writer && version ? { version, writer } : []
    })
}

/** The files that were made while one of the writers ran, under a name that the journal has not had since. */
async function filesWrittenWith(call: Call, lost: readonly LostFile[]): Promise<FileVersion[]> {
  const history = new History(call.store)
  const writers = [...new Map(lost.map(({ writer }) => [writer.id, writer])).values()]
  const sinceId = Math.min(...writers.map(({ id }) => id))
  const isDuringWrite = (ms: number) =>
    writers.some(
      ({ time, finished, observed }) =>
        ms >= (observed?.began ?? time) - CLOCK_SLACK_MS && ms <= (finished ?? time) + 1,
    )
  const files: FileVersion[] = []
  for (const path of (await listFiles({ root: call.root, signal: call.signal })).paths) {
    await yieldIfBusy(call.signal)
    const status = statIfPresent(path)
    if (!status || ![status.birthtimeMs, status.mtimeMs].map(Number).some(isDuringWrite)) continue
    if (history.list({ path, sinceId, limit: 1 }).length > 0) continue
    const file = versionAtPath(path, stateOf(await call.files.read(path)))
    if (file) files.push(file)
  }
  return files
}

/** Whether more than half of the lines of both are shared. */
function isMostly(old: FileVersion, file: FileVersion): boolean {
  const shared = inferChange(old, file).lines.reduce((sum, { count }) => sum + count, 0)
  return 2 * shared > Math.max(old.content.lineCount, file.content.lineCount)
}
