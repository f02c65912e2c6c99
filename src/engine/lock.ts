/** The frame around a tool's work with files: lock, recover, work, serve a refusal its rows, and save. */
import { renderExcerpts } from '../anchors/rows.ts'
import { Budget } from '../anchors/show.ts'
import { explainError, LineworkError } from '../errors.ts'
import { recover } from '../history/recovery.ts'
import { expireIfDue } from '../history/expiry.ts'
import { isDamage } from '../system/store/sqlite.ts'
import { mergeRanges, sizeOf, widen } from '../text/line-map.ts'
import { count } from '../text/words.ts'
import type { Call } from './call.ts'
import { Desk } from './open-files.ts'

const MOST_ATTEMPTS = 4
const MOST_REFUSAL_ROWS = 200

/**
 * Every other call on the repository waits while `work` runs, so do slow things that need no anchors before or after it.
 * `work` runs again if a file changes between being read and being published. A dry run recovers nothing.
 */
export function atDesk<Result>(
  call: Call,
  work: (desk: Desk) => Promise<Result>,
  options: { dryRun?: boolean } = {},
): Promise<Result> {
  const notify = (note: string) => void call.notes.add(note)
  return call.store.exclusive(
    async () => {
      for (const note of await recover(call, !options.dryRun)) notify(note)
      for (let attempt = 1; ; attempt++) {
        const desk = new Desk(call)
        try {
          await desk.pace()
          const result = await work(desk)
          await desk.pace()
          save(desk)
          desk.notes.forEach(notify)
          return result
        } catch (error) {
          // The store would run the work again after damage, which must not happen once files have changed.
          if (call.written) throw finishAfterFailure(desk, error)
          if (!(error instanceof LineworkError)) throw error
          if (error.code === 'FILE_CHANGED' && error.places.length === 0 && attempt < MOST_ATTEMPTS)
            continue
          // If its rows cannot be served, the refusal still stands: it may be what says that a rollback failed.
          throw await serve(desk, error).catch((failure: unknown) =>
            isDamage(failure) && error.code !== 'INTERRUPTED' ? failure : error,
          )
        }
      }
    },
    notify,
    call.signal,
  )
}

function save({ call, memory, records }: Desk): void {
  call.store.transaction(() => {
    for (const record of records) record()
    memory.save()
  })
  try {
    expireIfDue(call.store, Date.now())
  } catch (error) {
    if (isDamage(error) && !call.written) throw error
    call.notes.add(`Old history could not be cleared out. ${explainError(error).message}`)
  }
}

/** Records the change without this call's anchors, which are never shown. If even that fails, recovery will find it whole. */
function finishAfterFailure({ call, records }: Desk, error: unknown): LineworkError {
  try {
    call.store.transaction(() => records.forEach((record) => record()))
  } catch {
    call.notes.add('The next call will finish recording this change.')
  }
  return explainError(error)
}

/** Adds the current rows to a refusal. Their anchors work at once. */
async function serve(desk: Desk, error: LineworkError): Promise<LineworkError> {
  const budget = new Budget({ rows: MOST_REFUSAL_ROWS })
  const sections = [error.message]
  let unshown = 0
  for (const [path, places] of Map.groupBy(error.places, (place) => place.path)) {
    const file = await desk.tryOpen(path)
    if (!file) continue
    if (file.document.lineCount === 0) {
      desk.show(file, [{ from: 0, to: 0 }], budget)
      sections.push(`${file.document.name} is empty.`)
    }
    const ranges = mergeRanges(
      places.map((place) => widen(place, desk.settings.context_lines)),
      file.document.lineCount,
    )
    const excerpts = desk.show(file, ranges, budget)
    if (excerpts.length > 0)
      sections.push(renderExcerpts(file.document.name, excerpts, desk.settings))
    unshown += ranges.reduce(
      (total, range, index) => total + sizeOf(range) - (excerpts[index]?.lines.length ?? 0),
      0,
    )
  }
  if (unshown > 0) sections.push(`(${count(unshown, 'more row')} not shown; read them.)`)
  save(desk)
  return new LineworkError(error.code, sections.join('\n'), { cause: error })
}
