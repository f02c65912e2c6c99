/** Credits a turn with the lines that its shell command wrote. The caller holds the store's lock. */
import { yieldIfBusy } from '../../event-loop.ts'
import type { LeadTurn } from '../../history/entries.ts'
import { History } from '../../history/history.ts'
import type { Content } from '../../text/content.ts'
import { rangesOfLines } from '../../text/line-map.ts'
import { indexVersion } from '../lines/indexes.ts'
import { hashLines, isTrackable, lineIdOf, type CurrentHashes } from '../lines/line-hashes.ts'
import { fileId, fileNamer } from '../lines/names.ts'
import { pairedOldLines, pairLines } from '../lines/pairing.ts'
import type { Recorder } from '../lines/record.ts'
import { observe, saveTrace, trace } from '../lines/trace.ts'
import { versionWith } from '../lines/versions.ts'
import { saveOrigin, type Author } from '../prompts/origins.ts'
import type { TreeChange } from './tree.ts'

const MAX_RENAME_SOURCES = 20

/** `author.turn` has been through `redactTurn`. A line that has an origin, or that was only moved or formatted, is left as it is. */
export async function recordInferred(
  recorder: Recorder,
  author: Author,
  changes: readonly TreeChange[],
): Promise<void> {
  const { store } = recorder
  const nameOf = fileNamer(recorder.files)
  const gone = changes
    .flatMap(({ before, after }) => (before && !after && isTrackable(before) ? [before] : []))
    .slice(0, MAX_RENAME_SOURCES)
  const lead: LeadTurn | undefined =
    author.turn && (author.turn.lead ?? { session: author.session, turn: author.turn.turn })
  let origin: number | undefined
  await store.longTransaction(async () => {
    for (const { path, before, after } of changes) {
      await yieldIfBusy()
      if (lead) new History(store).addShellPath(lead, path)
      if (!after || !isTrackable(after) || (before && !isTrackable(before))) continue
      const named = nameOf(path)
      const file = fileId(store, named.name)
      if (before) observe(store, named, before)
      if (versionWith(store, file, after.digest)) continue

      const traced = trace(store, named, after)
      const written = writtenLines(
        before ?? gone.find((old) => isRenamed(old, after)),
        traced.now,
      ).filter((line) => traced.lineIds[line] === 0)
      for (const line of written)
        traced.lineIds[line] = lineIdOf((origin ??= saveOrigin(recorder, author, undefined)), line)
      indexVersion(
        store,
        saveTrace(store, file, traced),
        rangesOfLines(written),
        after.lineCount,
        (line) => traced.now.normalizedHash[line]!,
      )
    }
  })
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

function isRenamed(old: Content, now: Content): boolean {
  const lines = new Set(old.fingerprints)
  return (
    2 * now.fingerprints.filter((line) => lines.has(line)).length >=
    Math.max(old.lineCount, now.lineCount)
  )
}
