/** After a write: carries the session's anchors through the change, and shows a model the new rows. */
import { FileAnchors } from '../anchors/file-anchors.ts'
import { anchorAt } from '../anchors/names.ts'
import { Budget, type OpenFile } from '../anchors/show.ts'
import { pathOfChange, type FileChange } from '../change/file-change.ts'
import type { Placement } from '../edit/draft.ts'
import { notebookPathOf } from '../edit/notebook/paths.ts'
import { findLeftMarkers } from '../edit/warnings.ts'
import { ignoreRefusal } from '../errors.ts'
import { yieldIfBusy } from '../event-loop.ts'
import { stateOf } from '../system/files/port.ts'
import { firstIndex, hunksOf, sizeOf, type Hunk, type LineRange } from '../text/line-map.ts'
import { lineLabel } from '../text/words.ts'
import type { OpenFiles } from './open-files.ts'
import { showHunks, type FileReport } from './report.ts'
import type { ToolPlan } from './tool.ts'

const MAX_REPORT_ROWS = 200

/** `summaries` and the result run parallel to the plan's files. */
export async function showChange(
  openFiles: OpenFiles,
  plan: ToolPlan,
  versions: ReadonlyMap<string, string | undefined>,
  summaries: FileReport[],
): Promise<FileReport[]> {
  const { changes } = plan
  const followed = [...changes.files, ...(plan.shownAs?.values() ?? [])]
  const inherited = followed.map(({ to }) => authorsOf(openFiles, plan, to?.path))
  // All are taken before any is placed, since two files may have swapped names.
  const carried = new Map(
    followed.map((file) => [file.to?.path, carryAnchors(openFiles, plan, file)]),
  )
  for (const [index, { to }] of followed.entries())
    for (const { range, author } of inherited[index]!)
      carried.get(to?.path)?.markAuthor(range, author)
  for (const path of new Set([...changes.paths, ...followed.map(pathOfChange)]))
    openFiles.anchorStore.place(path, carried.get(path))
  if (openFiles.call.reader !== 'model') return summaries
  for (const [path, version] of versions) openFiles.call.access.observe?.(path, version)

  const budget = new Budget({ rows: MAX_REPORT_ROWS })
  const reports: FileReport[] = []
  for (const [index, file] of changes.files.entries()) {
    await yieldIfBusy()
    const shown = plan.shownAs?.get(pathOfChange(file)) ?? file
    reports.push({
      ...summaries[index]!,
      ...(await showFile(openFiles, plan, shown, versions, budget)),
    })
  }
  return reports
}

/** The session knows the lines that it typed. It knows those that it moved, copied or indented as well as it did before. */
function authorsOf(openFiles: OpenFiles, plan: ToolPlan, path: string | undefined) {
  const placements = (path && plan.placements?.get(path)) || []
  return placements.flatMap(({ after, isTyped, source }) => {
    const own = { range: after, author: 'session' } as const
    const view = source && openFiles.viewOf(source.path)
    if (!view) return isTyped ? [own] : []
    const old = { from: source.line, to: source.line + sizeOf(after) }
    const offset = after.from - old.from
    const marked = (ranges: LineRange[], author: 'unknown' | 'others') =>
      ranges.map(({ from, to }) => ({ range: { from: from + offset, to: to + offset }, author }))
    return [own, ...marked(view.unseen(old), 'unknown'), ...marked(view.foreign(old), 'others')]
  })
}

function carryAnchors(
  openFiles: OpenFiles,
  plan: ToolPlan,
  { from, to, lines }: FileChange,
): FileAnchors | undefined {
  if (to?.kind !== 'file') return undefined
  const { content } = to
  const isAuthor = openFiles.call.reader === 'model' && !plan.reverts
  const view = from && openFiles.anchorStore.find(from.path, from.content)
  if (view && openFiles.call.reader === 'person') view.followOthers(lines, content)
  else if (view) {
    // New lines may be old ones with a small change, so they are only as well known as what they replace.
    const authors = hunksOf(lines, from.content.lineCount, content.lineCount).map(
      ({ before, after }) => {
        if (view.foreign(before).length > 0) return { after, author: 'others' } as const
        return isAuthor && view.unseen(before).length === 0
          ? ({ after, author: 'session' } as const)
          : undefined
      },
    )
    view.follow(lines, content)
    for (const known of authors) if (known) view.markAuthor(known.after, known.author)
  }
  if (!isAuthor || (from && !plan.isWholeText)) return view
  const whole = view ?? new FileAnchors(content)
  whole.markAuthor({ from: 0, to: content.lineCount }, 'session')
  whole.wasRead = true
  return whole
}

async function showFile(
  openFiles: OpenFiles,
  plan: ToolPlan,
  { from, to, lines }: FileChange,
  versions: ReadonlyMap<string, string | undefined>,
  budget: Budget,
): Promise<Partial<FileReport>> {
  if (!to) return {}
  const path = notebookPathOf(to.path) ?? to.path
  const name = openFiles.nameOf(path)
  if (stateOf(await openFiles.read(path))?.hardLinked)
    openFiles.note(
      `${name} was a hard link. It is now split from its other names, which did not change.`,
    )
  if (to.kind !== 'file' || plan.withheld?.has(to.path)) return {}
  if (budget.isSpent && !plan.placements) return {}
  const file = await openFiles.reopen(to, versions.get(path)!)
  if (!file) return {}
  if (
    from?.content.lineCount &&
    to.content.lineCount &&
    from.content.lacksFinalNewline !== to.content.lacksFinalNewline
  ) {
    openFiles.note(
      `${name} ${to.content.lacksFinalNewline ? 'no longer ends' : 'now ends'} in a newline.`,
    )
  }
  const before =
    from && (await openFiles.decode(to.path, from.content, file.view.encoding).catch(ignoreRefusal))
  const leftMarkers = before && findLeftMarkers(before, file.document)
  if (leftMarkers) openFiles.note(leftMarkers)
  // Retyped lines have new anchors, so they are shown with the new rows.
  const hunks = hunksOf(
    lines.filter((run) => !run.retyped),
    from?.content.lineCount ?? 0,
    to.content.lineCount,
  )
  const placements = plan.placements?.get(to.path) ?? []
  const summaries = placements.flatMap((placement) => summarizeItem(openFiles, file, placement))
  return {
    ...showHunks(openFiles, file, before, withoutQuiet(hunks, placements), budget, plan.isBrief),
    ...(summaries.length > 0 && { summaries }),
  }
}

/** Lines that the model addressed by anchors get anchors for their ends, so that it can go on without a read. */
function summarizeItem(
  { anchorStore, settings }: OpenFiles,
  { view }: OpenFile,
  { summary, after }: Placement,
): string[] {
  if (summary === undefined) return []
  if (sizeOf(after) === 0) return [summary]
  const line = `${lineLabel(after.from, after.to)}: ${summary}`
  const ends = [...new Set([after.from, after.to - 1])].map((from) => ({ from, to: from + 1 }))
  const areKnown = ends.every((end) => view.unseen(end).length === 0)
  if (!areKnown || summary.includes('@') || settings.require_line_content) return [line]
  const anchors = ends.map((end) => anchorAt(view.show(end, anchorStore.mint, () => false)[0]!))
  return [`${line}, now ${anchors.join('-')}`]
}

/** The parts of the hunks that the placements to be shown have made. */
function withoutQuiet(hunks: Hunk[], placements: readonly Placement[]): Hunk[] {
  if (!placements.some(({ isQuiet }) => isQuiet)) return hunks
  const clamp = (range: LineRange, { from, to }: LineRange) => ({
    from: Math.min(Math.max(range.from, from), to),
    to: Math.min(Math.max(range.to, from), to),
  })
  return placements.flatMap(({ isQuiet, before, after }) => {
    if (isQuiet) return []
    const first = firstIndex(hunks.length, (index) => hunks[index]!.after.to >= after.from)
    const end = firstIndex(hunks.length, (index) => hunks[index]!.after.from > after.to)
    return hunks
      .slice(first, end)
      .map((hunk) => ({ before: clamp(hunk.before, before), after: clamp(hunk.after, after) }))
      .filter((hunk) => sizeOf(hunk.before) + sizeOf(hunk.after) > 0)
  })
}
