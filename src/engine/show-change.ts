/** After a write: carries the session's anchors through the change, and shows a model the new rows. */
import { FileAnchors } from '../anchors/file-anchors.ts'
import { Budget } from '../anchors/show.ts'
import type { FileChange } from '../change/file-change.ts'
import { ignoreRefusal } from '../errors.ts'
import { yieldIfBusy } from '../event-loop.ts'
import { stateOf } from '../system/files/port.ts'
import { hunksOf } from '../text/line-map.ts'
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
  // All are taken before any is placed, since two files may have swapped names.
  const carried = new Map(
    changes.files.map((file) => [file.to?.path, carryAnchors(openFiles, plan, file)]),
  )
  for (const path of changes.paths) openFiles.anchorStore.place(path, carried.get(path))
  if (openFiles.call.reader !== 'model') return summaries
  for (const [path, version] of versions) openFiles.call.access.observe?.(path, version)

  const budget = new Budget({ rows: MAX_REPORT_ROWS })
  const reports: FileReport[] = []
  for (const [index, file] of changes.files.entries()) {
    await yieldIfBusy()
    reports.push({ ...summaries[index]!, ...(await showFile(openFiles, file, versions, budget)) })
  }
  return reports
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
  { from, to, lines }: FileChange,
  versions: ReadonlyMap<string, string | undefined>,
  budget: Budget,
): Promise<Partial<FileReport>> {
  if (!to) return {}
  const name = openFiles.nameOf(to.path)
  if (stateOf(await openFiles.read(to.path))?.hardLinked)
    openFiles.note(
      `${name} was a hard link. It is now split from its other names, which did not change.`,
    )
  if (to.kind !== 'file' || budget.isSpent) return {}
  const file = await openFiles.reopen(to, versions.get(to.path)!)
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
  // Retyped lines have new anchors, so they are shown with the new rows.
  const hunks = hunksOf(
    lines.filter((run) => !run.retyped),
    from?.content.lineCount ?? 0,
    to.content.lineCount,
  )
  return showHunks(openFiles, file, before, hunks, budget)
}
