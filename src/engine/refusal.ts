import { renderExcerpts } from '../anchors/rows.ts'
import { Budget } from '../anchors/show.ts'
import { LineworkError } from '../errors.ts'
import { mergeRanges, sizeOf, widen } from '../text/line-map.ts'
import { count } from '../text/words.ts'
import type { Call } from './call.ts'
import { withLock } from './lock.ts'
import type { OpenFiles } from './open-files.ts'

const MAX_REFUSAL_ROWS = 200

/** Adds the current rows to a model's refusal, so that the retry needs no read. If they cannot be shown, the refusal still stands. */
export async function attachRows(call: Call, error: LineworkError): Promise<LineworkError> {
  if (call.reader !== 'model' || error.places.length === 0) return error
  const showPlaces = async (openFiles: OpenFiles) => {
    const budget = new Budget({ rows: MAX_REFUSAL_ROWS })
    const sections = [error.message]
    let unshown = 0
    for (const [path, places] of Map.groupBy(error.places, (place) => place.path)) {
      const file = await openFiles.tryOpen(path)
      if (!file) continue
      if (file.document.lineCount === 0) {
        openFiles.show(file, [{ from: 0, to: 0 }], budget)
        sections.push(`${file.document.name} is empty.`)
      }
      const ranges = mergeRanges(
        places.map((place) => widen(place, call.settings.context_lines)),
        file.document.lineCount,
      )
      const excerpts = openFiles.show(file, ranges, budget)
      if (excerpts.length > 0)
        sections.push(renderExcerpts(file.document.name, excerpts, call.settings))
      unshown += ranges.reduce(
        (total, range, index) => total + sizeOf(range) - (excerpts[index]?.lines.length ?? 0),
        0,
      )
    }
    if (unshown > 0) sections.push(`(${count(unshown, 'more row')} not shown; read them.)`)
    return new LineworkError(error.code, sections.join('\n'), { cause: error })
  }
  return withLock(call, showPlaces, { recovers: false }).catch(() => error)
}
