/** Looks for syntax errors that a change brings. Nothing waits for it under the store's lock, and it only ever adds notes and rows. */
import { Budget } from '../anchors/show.ts'
import type { ChangeSet } from '../change/change-set.ts'
import type { FileVersion } from '../change/file-change.ts'
import { explainError } from '../errors.ts'
import { findNewSyntaxProblem, MAX_CHECKED_BYTES, type SyntaxProblem } from '../syntax/check.ts'
import type { Document } from '../text/document.ts'
import { mergeRanges, rangesOfLines } from '../text/line-map.ts'
import { clip, count } from '../text/words.ts'
import type { Call } from './call.ts'
import { withLock } from './lock.ts'
import { addProblems } from './problems.ts'
import { decodeText } from './read-text.ts'
import type { ChangeReport, FileReport } from './report.ts'

const MAX_PROBLEMS_TOLD = 10
const MAX_QUOTE_LENGTH = 200

/** What the check found in the file at `index` of the change. */
interface Finding {
  readonly index: number
  readonly after: Document
  readonly problem: SyntaxProblem
}

/**
 * The parser has a process of its own, so it can work while the change is being written.
 * Returns the step that waits for it, and adds what it found to the report.
 */
export function startSyntaxCheck(
  call: Call,
  changes: ChangeSet,
): (report: ChangeReport) => Promise<void> {
  const checked = checkFiles(call, changes)
  // If the write fails, nobody asks.
  checked.catch(() => undefined)
  return async (report) => {
    const { findings, notes } = await checked
    for (const [rank, { index, after, problem }] of findings.entries()) {
      const problems = problem.errors.map(({ line, what }) => ({
        path: after.name,
        line: line + 1,
        severity: 'error' as const,
        message: what,
        text: line < after.lineCount ? clip(after.line(line), MAX_QUOTE_LENGTH) : '',
        source: 'syntax' as const,
      }))
      const isTold = rank < MAX_PROBLEMS_TOLD
      addProblems(report, isTold ? problems : [], problem.total)
      if (!isTold) continue
      call.notes.add(problem.message)
      const lines = problem.errors.map(({ line }) => line)
      await showErrorRows(call, changes.files[index]!.to!, lines, report.files[index]!)
    }
    for (const note of notes) call.notes.add(note)
  }
}

async function checkFiles(
  call: Call,
  changes: ChangeSet,
): Promise<{ findings: Finding[]; notes: string[] }> {
  const allowance = { bytes: MAX_CHECKED_BYTES, unchecked: 0 }
  const findings: Finding[] = []
  const notes: string[] = []
  for (const [index, { from, to, lines }] of changes.files.entries()) {
    const after = to?.kind === 'file' ? await decodeText(call, to.path, to.content) : undefined
    const before = after && from && (await decodeText(call, to!.path, from.content))
    // Old content that is not text says nothing about which errors are new.
    if (!after || (from && !before)) continue
    try {
      const problem = await findNewSyntaxProblem(before, after, lines, { allowance })
      if (problem) findings.push({ index, after, problem })
    } catch (error) {
      const { code, message } = explainError(error)
      if (code === 'UNSUPPORTED') notes.push(`The syntax was not checked. ${message}`)
      else {
        allowance.bytes = 0
        notes.push(`The syntax of ${after.name} was not checked: the parser failed on it.`)
      }
    }
  }
  if (findings.length > MAX_PROBLEMS_TOLD)
    notes.push(`New syntax errors in ${count(findings.length - MAX_PROBLEMS_TOLD, 'more file')}.`)
  if (allowance.unchecked > 0)
    notes.push(
      `The syntax of ${count(allowance.unchecked, 'file')} was not checked: the change is too large.`,
    )
  return { findings, notes }
}

/** Adds the rows around each error that the report does not have yet. */
async function showErrorRows(
  call: Call,
  { path, content }: FileVersion,
  errorLines: readonly number[],
  report: FileReport,
): Promise<void> {
  const isShown = (line: number) =>
    report.excerpts.some(
      ({ offset, lines }) => line + 1 >= offset && line + 1 < offset + lines.length,
    )
  const wanted = errorLines
    .filter((line) => !isShown(line))
    .flatMap((line) => [line - 1, line, line + 1])
    .filter((line) => !isShown(line))
  if (wanted.length === 0) return
  const excerpts = await withLock(call, async (openFiles) => {
    const file = await openFiles.tryOpen(path)
    return file?.document.content.equals(content)
      ? openFiles.show(file, mergeRanges(rangesOfLines(wanted), content.lineCount), new Budget())
      : []
  })
  report.excerpts = [...report.excerpts, ...excerpts].toSorted(
    (left, right) => left.offset - right.offset,
  )
}
