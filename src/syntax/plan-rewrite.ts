/** Turns the rewrite of a pattern's matches into one plan. */
import { toFileChange, type TextFile } from '../anchors/show.ts'
import { ChangeSet } from '../change/change-set.ts'
import type { FileChange } from '../change/file-change.ts'
import { combineErrors, LineworkError } from '../errors.ts'
import type { Skipped } from '../search/skipped.ts'
import { hunksOf, invertMap, positionAfter } from '../text/line-map.ts'
import { positionFinder, spansToSplices } from '../text/spans.ts'
import { applySplices } from '../text/splice.ts'
import { clip, count, truncateList } from '../text/words.ts'
import { findNewSyntaxProblem } from './check.ts'
import { IN_MACROS } from './engine/macros.ts'
import type { UnmatchedPart } from './engine/rewrite.ts'
import { runJob } from './pool.ts'
import { MAX_FILE_JOB_MS, sourceOf, type Query } from './search.ts'

const MAX_BROKEN_FILES_TOLD = 3
const MAX_REMAINDERS_TOLD = 5
const MAX_GROWTH = 64 * 1024 * 1024

export interface RewritePlan {
  readonly changes: ChangeSet
  readonly matchCount: number
  readonly notes: readonly string[]
}

/** Matches afresh in each file as it has been read. Refuses the whole if any file would gain a syntax error. */
export async function planRewrite(
  files: readonly TextFile[],
  query: Query,
  rewrite: string,
  skipped: Skipped,
): Promise<RewritePlan> {
  if (!rewrite.isWellFormed())
    throw new LineworkError(
      'ENCODING',
      '`rewrite` holds half a surrogate pair. Send the whole character.',
    )
  const changes: FileChange[] = []
  const problems: LineworkError[] = []
  const remainders: (UnmatchedPart & { path: string; name: string })[] = []
  const split: { path: string; from: number; to: number }[] = []
  let matchCount = 0
  let growth = 0
  for (const file of files) {
    const { path, document } = file
    const { language, text } = sourceOf(document, query.language)
    const result = await runJob(
      'rewriteText',
      { pattern: query.pattern, rewrite, language, text },
      { timeoutMs: MAX_FILE_JOB_MS, signal: query.signal },
    )
    if (result.mayBeInMacros) skipped.add(path, IN_MACROS)
    matchCount += result.matchCount
    for (const remainder of result.remainders)
      remainders.push({ ...remainder, path, name: document.name })
    const positionOf = positionFinder(text)
    const spans = result.replacements.map((each) => ({
      start: positionOf(each.start),
      end: positionOf(each.end),
      text: each.text,
    }))
    const { content, lineMap } = applySplices(document, spansToSplices(document, spans))
    if (content.equals(document.content)) continue
    growth += content.bytes.length - document.content.bytes.length
    if (growth > MAX_GROWTH) {
      throw new LineworkError(
        'TOO_LARGE',
        `The rewrite would add over ${MAX_GROWTH >> 20} MiB in all. Narrow \`path\` or \`pattern\`.`,
      )
    }
    changes.push(toFileChange(file, { content, lineMap }))
    for (const line of result.splitLines) split.push({ path, from: line, to: line + 1 })

    if (result.isValid) continue
    const revised = document.withContent(content)
    const problem = await findNewSyntaxProblem(document, revised, lineMap, { language })
    if (!problem) continue
    const line = problem.errors[0]!.line
    const from = positionAfter(
      hunksOf(invertMap(lineMap), revised.lineCount, document.lineCount),
      line,
    )
    const message = `${problem.message} That line would read: ${clip(revised.lineCount > 0 ? revised.line(line).trim() : '', 160)}`
    problems.push(
      new LineworkError('SYNTAX_ERROR', message, { places: [{ path, from, to: from + 1 }] }),
    )
    if (problems.length === MAX_BROKEN_FILES_TOLD) break
  }
  const { code, word, kept: trailing } = Object.groupBy(remainders, ({ kind }) => kind)
  if (code) {
    const places = code
      .slice(0, MAX_REMAINDERS_TOLD)
      .map(({ path, line }) => ({ path, from: line, to: line + 1 }))
    const remedy =
      'Capture it, as with $$$REST, and put no `;` or `,` after a list where the code has none.'
    throw new LineworkError(
      'BAD_PATTERN',
      `Matches hold code that the pattern does not name, which would be lost: ${list(code)}. ${remedy}`,
      { places },
    )
  }
  if (problems.length > 0)
    throw combineErrors([
      new LineworkError(
        'SYNTAX_ERROR',
        'The rewrite would break the syntax. Fix `rewrite`, or narrow `pattern`.',
      ),
      ...problems,
    ])
  if (split.length > 0) {
    const cause = `At ${count(split.length, 'place')} the new text would run into the code around it and change its meaning, as when an \`if\` without braces loses its body or gets two.`
    throw new LineworkError(
      'SYNTAX_ERROR',
      `${cause} Change these with edit first, or fix \`rewrite\`.`,
      { places: split.slice(0, MAX_REMAINDERS_TOLD) },
    )
  }
  const left =
    word &&
    `Not rewritten, since the match holds more than the pattern, which would be lost: ${list(word)}. Put that in a pattern, or use edit.`
  if (left && matchCount === 0) throw new LineworkError('NO_MATCH', left)
  const notes = [
    ...(left ? [left] : []),
    ...(trailing
      ? [`Some matches go on past the pattern's end, and that part stays: ${list(trailing)}.`]
      : []),
  ]
  return { changes: new ChangeSet(changes), matchCount, notes }
}

function list(remainders: readonly (UnmatchedPart & { name: string })[]): string {
  return truncateList(
    remainders.map(({ text, name, line }) => `\`${text}\` at ${name}:${line + 1}`),
    MAX_REMAINDERS_TOLD,
  )
}
