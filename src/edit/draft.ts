import type { OpenFile } from '../anchors/show.ts'
import { refusal } from '../anchors/verify.ts'
import type { MovedLines } from '../change/file-change.ts'
import type { ParsedFile } from '../syntax/declarations.ts'
import type { Revision } from '../text/builder.ts'
import type { Document } from '../text/document.ts'
import {
  addRun,
  firstIndex,
  sizeOf,
  type Hunk,
  type LineRange,
  type MatchedRun,
} from '../text/line-map.ts'
import { comparePositions, spansToSplices, type Span } from '../text/spans.ts'
import { applySplices } from '../text/splice.ts'
import { compareClaims, isRemoval, type Claim, type Source } from './claim.ts'
import { setCommas } from './commas.ts'
import { linesOf } from './literal.ts'
import { addSpacing } from './spacing.ts'
import { findWarnings } from './warnings.ts'
import { requireSameEndings } from './yaml-text.ts'

/** A claim, with the lines that it took out and the place where its own ended up. */
export interface Placement
  extends Hunk, Pick<Claim, 'isTyped' | 'source' | 'isQuiet' | 'summary'> {}

export interface FinishedDraft extends Revision {
  readonly warnings: readonly string[]
  readonly moves: MovedLines[]
  readonly placements: Placement[]
}

/** Collects the changes that one call makes to one file. All of them refer to the file as it was before the call. */
export class Draft {
  readonly claims: Claim[] = []
  /** Whether the rows that `spans` change are left out of the result. */
  hasQuietSpans = false
  readonly #file: OpenFile
  #spans: Span[] = []
  readonly #optionalSpans: Span[] = []

  constructor(file: OpenFile) {
    this.#file = file
  }

  /** An optional span, such as a server's import edit, is dropped if an item changes its line. */
  replaceSpans(spans: readonly Span[], { isOptional = false } = {}): void {
    for (const span of spans) (isOptional ? this.#optionalSpans : this.#spans).push(span)
  }

  /**
   * Hands over the replacements within single lines of `range`, which go along when those lines move or are indented.
   * Gives the file with them applied, and the offsets of the lines that they change.
   */
  takeSpansIn({ from, to }: LineRange): { document: Document; edited: number[] } {
    const { document } = this.#file
    const { taken = [], left = [] } = Object.groupBy(this.#spans, ({ start, end, text }) =>
      start.line >= from && start.line < to && end.line === start.line && !text.includes('\n')
        ? 'taken'
        : 'left',
    )
    if (taken.length === 0) return { document, edited: [] }
    const { content } = applySplices(document, this.#toClaims(taken))
    if (content.lineCount !== document.lineCount) return { document, edited: [] }
    this.#spans = left
    return {
      document: document.withContent(content),
      edited: taken.map(({ start }) => start.line - from),
    }
  }

  /** Whether it puts in any text. */
  get addsText(): boolean {
    return this.#spans.length > 0 || this.claims.some((claim) => !isRemoval(claim))
  }

  /** Refuses changes that overlap. */
  async finish(
    parsed: ParsedFile | undefined,
    yieldIfBusy: () => Promise<void> | undefined,
  ): Promise<FinishedDraft> {
    const { document } = this.#file
    const commas = setCommas(document, parsed, withoutWrappedLayout(this.claims))
    const own = this.#ordered([...commas.claims, ...this.#toClaims(this.#spans)])
    await yieldIfBusy()
    const isFree = (span: Span, taken: readonly LineRange[]) => {
      const { from, to } = linesOf(span)
      const next = taken[firstIndex(taken.length, (index) => taken[index]!.to > from)]
      return !next || next.from >= to
    }
    // A comma can share its line with an `old_string`, which may have added it already.
    const isAdded = ({ start }: Span) =>
      this.#spans.some(({ end, text }) => comparePositions(end, start) === 0 && /,\s*$/.test(text))
    const spans = [
      ...this.#spans,
      ...this.#optionalSpans.filter((span) => isFree(span, own)),
      ...commas.spans.filter((span) => isFree(span, commas.claims) && !isAdded(span)),
    ]
    const all =
      spans.length === this.#spans.length
        ? own
        : this.#ordered([...commas.claims, ...this.#toClaims(spans)])
    const spaced = addSpacing(document, parsed, all)
    // An empty file takes the endings of the first lines that bring some.
    const ending = all.find((claim) => claim.ending)?.ending
    const claims = ending ? spaced.map((claim) => Object.assign({}, claim, { ending })) : spaced

    await yieldIfBusy()
    const { content, lineMap, placed } = applySplices(document, claims)
    const revised = document.withContent(content)
    requireSameEndings(document, revised, claims, placed)
    const warnings: string[] = []
    const moves: MovedLines[] = []
    const placements = claims.map((claim, index): Placement => {
      const { from, to, lines, isTyped, source, isQuiet, summary } = claim
      const after = placed[index]!
      if (isTyped && !('from' in lines))
        warnings.push(...findWarnings(document, claim, lines, revised, after))
      if (source?.isMove && !('from' in lines)) moves.push(movedLines(source, after))
      return { before: { from, to }, after, isTyped, source, isQuiet, summary }
    })
    return {
      content,
      lineMap,
      warnings,
      moves: moves.filter(({ lines }) => lines.length > 0),
      placements,
    }
  }

  #toClaims(given: readonly Span[]): Claim[] {
    const spans = given.toSorted((left, right) => comparePositions(left.start, right.start))
    const clashing = spans.find(
      (span, index) => index > 0 && comparePositions(spans[index - 1]!.end, span.start) > 0,
    )
    if (clashing) throw this.#overlap(clashing.start.line)
    const isQuiet = this.hasQuietSpans || this.#spans.length === 0
    return spansToSplices(this.#file.document, spans).map((splice) =>
      Object.assign(splice, { isQuiet }),
    )
  }

  #ordered(given: readonly Claim[]): Claim[] {
    const claims = given.toSorted(compareClaims)
    const clashing = claims.find((claim, index) => index > 0 && claims[index - 1]!.to > claim.from)
    if (clashing) throw this.#overlap(clashing.from)
    return claims
  }

  #overlap(line: number) {
    return refusal(
      'OVERLAP',
      `Two edits touch line ${line + 1} of ${this.#file.document.name}. Each refers to the file before the call; merge them into one.`,
      this.#file,
      [{ from: line, to: line + 1 }],
    )
  }
}

function movedLines({ path, line, edited }: Source, after: LineRange): MovedLines {
  const isEdited = new Set(edited)
  const lines: MatchedRun[] = []
  for (let offset = 0; offset < sizeOf(after); offset++)
    if (!isEdited.has(offset))
      addRun(lines, { before: line + offset, after: after.from + offset, count: 1 })
  return { path, lines }
}

/** Orders claims. Text that is typed at an end of lines that the call indents wraps them, and is no declaration of its own. */
function withoutWrappedLayout(claims: readonly Claim[]): Claim[] {
  const indented = claims.filter((claim) => claim.source && sizeOf(claim) > 0)
  const ends = new Set(indented.flatMap(({ from, to }) => [from, to]))
  const wraps = (claim: Claim) => claim.isTyped && sizeOf(claim) === 0 && ends.has(claim.from)
  return claims
    .map((claim) => (wraps(claim) ? { ...claim, layout: undefined } : claim))
    .toSorted(compareClaims)
}
