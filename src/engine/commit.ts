/** Commits a plan for a session: the transaction, then its anchors carried through, then the report. */
import { Budget } from '../anchors/show.ts'
import { View } from '../anchors/file-anchors.ts'
import { recordChange } from '../backstory/lines/record.ts'
import { stateOf, type FileSnapshot } from '../system/files/port.ts'
import { finishEntry } from '../history/entries.ts'
import { sourcesOf, type FileChange, type Plan } from '../history/plan.ts'
import { commit } from '../history/transaction.ts'
import { isBinary } from '../text/document.ts'
import { hunksOf, sizeOf } from '../text/line-map.ts'
import { ignoreRefusal, type Desk } from './open-files.ts'
import { markIfMistakable } from './encodings.ts'
import { showHunks, type ChangeReport, type FileReport } from './report.ts'
import { SyntaxCheck } from './syntax-check.ts'

const MOST_REPORT_ROWS = 200

/**
 * `rows` bounds the rows shown; with 0, no anchor is minted. `byUser` is for a change that the model is not told of: its
 * session will meet it as an outside change. `anonymous` is for one that no conversation asked for, whose lines get no
 * backstory. An empty plan leaves no journal entry.
 */
export async function commitPlan(
  desk: Desk,
  plan: Plan,
  {
    rows = MOST_REPORT_ROWS,
    byUser = false,
    anonymous = false,
    checkSyntax = desk.settings.syntax_check,
  } = {},
): Promise<ChangeReport> {
  if (plan.changes.length === 0 && !plan.reverts) return { files: [] }
  const { call } = desk
  await desk.pace()
  const sourceOf = sourcesOf(plan)
  const summaries = summarize(desk, plan)
  for (const change of plan.changes) markIfMistakable(call.store, change)
  const turn = call.turn()
  const recordProvenance = anonymous
    ? undefined
    : (entry: number) =>
        recordChange(
          call,
          { session: call.session.id, turn, tool: call.tool },
          plan,
          entry,
          (note) => desk.note(note),
        )
  const { id, versions } = await commit(
    call,
    { session: call.session.id, turn: turn?.turn, lead: turn?.lead, tool: call.tool },
    plan,
    call.signal,
    recordProvenance,
  )
  call.written = { id, files: [...summaries.values()] }
  call.committed = plan
  desk.records.push(() => finishEntry(call.store, id, 'done'))
  if (byUser) return call.written
  for (const [path, version] of versions) call.access.observe?.(path, version)

  // All views are taken before any is placed, since two files may have swapped names.
  const views = plan.changes.map((change) =>
    carryView(desk, change, sourceOf(change), { authored: !plan.reverts, startsViews: rows > 0 }),
  )
  plan.changes.forEach((change, index) => desk.memory.place(change.path, views[index]))

  const budget = new Budget({ rows })
  const syntax = checkSyntax ? new SyntaxCheck(desk) : undefined
  const files: FileReport[] = []
  for (const change of plan.changes) {
    await desk.pace()
    const summary = summaries.get(change)
    if (change.after && stateOf(change.before)?.hardLinked)
      desk.note(
        `${desk.nameOf(change.path)} was a hard link. It is now split from its other names, which did not change.`,
      )
    if (summary)
      files.push({
        ...summary,
        ...(rows > 0 &&
          (await showChange(desk, change, sourceOf(change), versions.get(change.path), {
            budget,
            syntax,
          }))),
      })
    else desk.close(change.path)
  }
  syntax?.finish()
  return { id, files }
}

/** What the plan does to each file, without rows. The path that a renamed file leaves is part of the rename. */
export function summarize(desk: Pick<Desk, 'nameOf'>, plan: Plan): Map<FileChange, FileReport> {
  const sourceOf = sourcesOf(plan)
  const vacated = new Set(plan.changes.map((change) => change.renamedFrom))
  const lineCountOf = (state: FileChange['after']) =>
    state?.kind === 'file' && !isBinary(state.content) ? state.content.lineCount : 0
  const summaries = new Map<FileChange, FileReport>()
  for (const change of plan.changes) {
    if (!change.after && vacated.has(change.path)) continue
    const source = sourceOf(change)
    const kept = change.kept.reduce((total, run) => total + (run.moved ? 0 : run.count), 0)
    summaries.set(change, {
      path: desk.nameOf(change.path),
      action: !change.after
        ? 'deleted'
        : change.renamedFrom
          ? 'renamed'
          : source
            ? 'edited'
            : 'created',
      ...(change.renamedFrom && { from: desk.nameOf(change.renamedFrom) }),
      added: Math.max(0, lineCountOf(change.after) - kept),
      removed: Math.max(0, lineCountOf(source) - kept),
      excerpts: [],
    })
  }
  return summaries
}

function carryView(
  desk: Desk,
  change: FileChange,
  source: FileSnapshot | undefined,
  options: { authored: boolean; startsViews: boolean },
): View | undefined {
  if (change.after?.kind !== 'file') return undefined
  const { content } = change.after
  if (!source) {
    if (!options.authored || !options.startsViews) return undefined
    const created = new View(content)
    created.credit({ from: 0, to: content.lineCount }, 'session')
    created.wasRead = true
    return created
  }
  const view = desk.memory.find(change.renamedFrom ?? change.path, source.content)
  if (!view) return undefined
  // New lines may be old ones with a small change, so they are only as well known as what they replace.
  const credits = hunksOf(change.kept, source.content.lineCount, content.lineCount).flatMap(
    ({ before, after }) => {
      const author =
        view.foreign(before).length > 0
          ? 'others'
          : options.authored && view.unseen(before).length === 0
            ? 'session'
            : undefined
      return author && sizeOf(after) > 0 ? [[after, author] as const] : []
    },
  )
  view.follow(change.kept, content)
  for (const [range, author] of credits) view.credit(range, author)
  return view
}

async function showChange(
  desk: Desk,
  change: FileChange,
  source: FileSnapshot | undefined,
  version: string | undefined,
  { budget, syntax }: { budget: Budget; syntax: SyntaxCheck | undefined },
): Promise<Partial<FileReport>> {
  const opened = desk.close(change.path)
  const { path, after } = change
  if (after?.kind !== 'file' || (budget.isSpent && !syntax)) return {}
  const file = await desk.tryOpen(path, {
    ...after,
    version: version ?? '',
    modifiedMs: Date.now(),
    hardLinked: false,
    recent: true,
  })
  if (!file) return {}
  const before =
    opened && !change.renamedFrom
      ? opened.document
      : source && (await desk.decode(path, source.content, file.view.encoding).catch(ignoreRefusal))

  if (
    source?.content.lineCount &&
    after.content.lineCount &&
    source.content.lacksFinalNewline !== after.content.lacksFinalNewline
  ) {
    desk.note(
      `${file.document.name} ${after.content.lacksFinalNewline ? 'no longer ends' : 'now ends'} in a newline.`,
    )
  }
  // Old content that is not text says nothing about which errors are new.
  const extra =
    syntax && (before || !source) ? await syntax.check(before, file.document, change.kept) : []
  // Retyped lines have new anchors, so they are shown with the new rows.
  const hunks = hunksOf(
    change.kept.filter((run) => !run.retyped),
    source?.content.lineCount ?? 0,
    after.content.lineCount,
  )
  return showHunks(desk, file, before, hunks, extra, budget)
}
