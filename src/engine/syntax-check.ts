/** Looks for syntax errors that a written change has brought. It runs outside the store's lock, and only ever adds notes and rows. */
import { Budget } from '../anchors/show.ts'
import type { ChangeSet } from '../change/change-set.ts'
import type { FileVersion } from '../change/file-change.ts'
import { explainError } from '../errors.ts'
import { findNewSyntaxProblem, MAX_CHECKED_BYTES } from '../syntax/check.ts'
import { languageOf } from '../syntax/languages.ts'
import { warmUp } from '../syntax/pool.ts'
import { mergeRanges, rangesOfLines } from '../text/line-map.ts'
import { clip, count } from '../text/words.ts'
import type { Call } from './call.ts'
import { withLock } from './lock.ts'
import { addProblems } from './problems.ts'
import { decodeText } from './read-text.ts'
import type { ChangeReport, FileReport } from './report.ts'

const MAX_PROBLEMS_TOLD = 10
const WARM_UP_DELAY_MS = 50
const MAX_QUOTE_LENGTH = 200

/** A file that a model has been shown may be edited next. So the parser starts while the model thinks, after the answer has gone. */
export function prepareSyntaxCheck(call: Call, path: string): void {
  const language = languageOf(path)
  const livesOn = call.frontEnd !== 'cli' && call.reader === 'model'
  if (livesOn && call.settings.syntax_check && language && language !== 'json')
    setTimeout(warmUp, WARM_UP_DELAY_MS, language).unref()
}

export async function noteNewSyntaxErrors(
  call: Call,
  changes: ChangeSet,
  report: ChangeReport,
): Promise<void> {
  const allowance = { bytes: MAX_CHECKED_BYTES, unchecked: 0 }
  let problemCount = 0
  for (const [index, { from, to, lines }] of changes.files.entries()) {
    const after = to?.kind === 'file' ? await decodeText(call, to.path, to.content) : undefined
    const before = after && from && (await decodeText(call, to!.path, from.content))
    // Old content that is not text says nothing about which errors are new.
    if (!after || (from && !before)) continue
    const problem = await findNewSyntaxProblem(before, after, lines, { allowance }).catch(
      (error: unknown) => {
        const { code, message } = explainError(error)
        const cause = code === 'UNSUPPORTED' ? message : 'The parser failed on it.'
        allowance.bytes = 0
        call.notes.add(`The syntax of ${after.name} was not checked. ${cause}`)
      },
    )
    if (!problem) continue
    problemCount++
    const isTold = problemCount <= MAX_PROBLEMS_TOLD
    const problems = problem.errors.map(({ line, what }) => ({
      path: after.name,
      line: line + 1,
      severity: 'error' as const,
      message: what,
      text: line < after.lineCount ? clip(after.line(line), MAX_QUOTE_LENGTH) : '',
      source: 'syntax' as const,
    }))
    addProblems(report, isTold ? problems : [], problem.total)
    if (!isTold) continue
    call.notes.add(problem.message)
    await showErrorRows(
      call,
      to!,
      problem.errors.map(({ line }) => line),
      report.files[index]!,
    )
  }
  if (problemCount > MAX_PROBLEMS_TOLD)
    call.notes.add(`New syntax errors in ${count(problemCount - MAX_PROBLEMS_TOLD, 'more file')}.`)
  if (allowance.unchecked > 0)
    call.notes.add(
      `The syntax of ${count(allowance.unchecked, 'file')} was not checked: the change is too large.`,
    )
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
