/** Credits a turn with the lines that its shell command wrote. */
import type { FileChange } from '../../change/file-change.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import type { Content } from '../../text/content.ts'
import { rangesOfLines } from '../../text/line-map.ts'
import { indexVersion } from '../lines/indexes.ts'
import { hashLines, isTrackable, lineIdOf, type CurrentHashes } from '../lines/line-hashes.ts'
import { fileId, fileNamer } from '../lines/names.ts'
import { pairedOldLines, pairLines } from '../lines/pairing.ts'
import type { Recorder } from '../lines/record.ts'
import { observe, saveTrace, trace } from '../lines/trace.ts'
import { versionWith } from '../lines/versions.ts'

/** A command that writes more is a generator or a formatter, and tracing its files would hold up the store. */
const MAX_CREDITED_FILES = 500

/** A line that has an origin, or that was only moved or formatted, is left as it is. The caller has begun a transaction. */
export async function creditLines(
  { store, files }: Pick<Recorder, 'store' | 'files'>,
  origin: number,
  changes: readonly FileChange[],
): Promise<void> {
  const nameOf = fileNamer(files)
  for (const { from, to } of changes.length <= MAX_CREDITED_FILES ? changes : []) {
    await yieldIfBusy()
    if (to?.kind !== 'file' || !isTrackable(to.content) || (from && !isTrackable(from.content)))
      continue
    const named = nameOf(to.path)
    const file = fileId(store, named.name)
    if (from?.path === to.path) observe(store, named, from.content)
    if (versionWith(store, file, to.content.digest)) continue

    const traced = trace(store, named, to.content)
    const written = writtenLines(from?.content, traced.now).filter(
      (line) => traced.lineIds[line] === 0,
    )
    for (const line of written) traced.lineIds[line] = lineIdOf(origin, line)
    indexVersion(
      store,
      saveTrace(store, file, traced),
      rangesOfLines(written),
      to.content.lineCount,
      (line) => traced.now.normalizedHash[line]!,
    )
  }
}

/** The lines that are certainly new: paired with no old line, and equal to none that is left over. */
function writtenLines(before: Content | undefined, now: CurrentHashes): number[] {
  const lines = Array.from(now.exact.keys())
  if (!before) return lines
  const pairing = pairLines(hashLines(before), now)
  const isPaired = pairedOldLines(pairing, before.lineCount)
  const leftOver = new Set(before.fingerprints.filter((_, line) => !isPaired[line]))
  return lines.filter((line) => pairing.first[line] === -1 && !leftOver.has(now.exact[line]!))
}
