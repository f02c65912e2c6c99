import type { OpenFile } from '../anchors/show.ts'
import { refusal } from '../anchors/verify.ts'
import type { MovedLines } from '../change/file-change.ts'
import type { Revision } from '../text/builder.ts'
import { sizeOf } from '../text/line-map.ts'
import { comparePositions, spansToSplices, type Span } from '../text/spans.ts'
import { applySplices, type Splice } from '../text/splice.ts'
import { findWarnings } from './warnings.ts'

interface Claim extends Splice {
  /** At one place, what goes after the line above comes before what goes before the line below. */
  readonly rank: number
  /** Typed by the model as whole lines, and so worth checking for mistakes. */
  readonly typed: boolean
  /** Where the lines stood, if they are moved here as text: from another file, or with new indentation. */
  readonly movedFrom?: { readonly path: string; readonly line: number } | undefined
}

/** Collects the changes that one call makes to one file. All of them refer to the file as it was before the call. */
export class Draft {
  readonly #file: OpenFile
  readonly #claims: Claim[] = []
  readonly #spans: Span[] = []

  constructor(file: OpenFile) {
    this.#file = file
  }

  splice(
    splice: Splice,
    {
      typed = false,
      side,
      movedFrom,
    }: Partial<Pick<Claim, 'typed' | 'movedFrom'>> & { side?: 'after' | 'before' } = {},
  ): void {
    this.#claims.push({ ...splice, rank: side === 'before' ? 1 : 0, typed, movedFrom })
  }

  replaceSpans(spans: readonly Span[]): void {
    for (const span of spans) this.#spans.push(span)
  }

  /** Refuses changes that overlap. */
  async finish(
    yieldIfBusy: () => Promise<void> | undefined,
  ): Promise<Revision & { readonly warnings: readonly string[]; readonly moves: MovedLines[] }> {
    const { document } = this.#file
    const overlap = (line: number) =>
      refusal(
        'OVERLAP',
        `Two edits touch line ${line + 1} of ${document.name}. Each refers to the file before the call; merge them into one.`,
        this.#file,
        [{ from: line, to: line + 1 }],
      )

    const spans = this.#spans.toSorted((left, right) => comparePositions(left.start, right.start))
    const clashingSpan = spans.find(
      (span, index) => index > 0 && comparePositions(spans[index - 1]!.end, span.start) > 0,
    )
    if (clashingSpan) throw overlap(clashingSpan.start.line)
    const spliced = spansToSplices(document, spans)
    await yieldIfBusy()
    const claims = [
      ...this.#claims,
      ...spliced.map((splice): Claim => ({ ...splice, rank: 0, typed: false })),
    ]
    claims.sort(
      (left, right) => left.from - right.from || left.to - right.to || left.rank - right.rank,
    )
    const clashing = claims.find((claim, index) => index > 0 && claims[index - 1]!.to > claim.from)
    if (clashing) throw overlap(clashing.from)

    await yieldIfBusy()
    const { content, lineMap, placed } = applySplices(document, claims)
    const revised = document.withContent(content)
    const warnings = claims.flatMap((claim, index) =>
      claim.typed && !('from' in claim.lines)
        ? findWarnings(document, claim, claim.lines, revised, placed[index]!)
        : [],
    )
    const moves = claims.flatMap(({ movedFrom }, index) => {
      const range = placed[index]!
      return movedFrom
        ? [
            {
              path: movedFrom.path,
              lines: [{ before: movedFrom.line, after: range.from, count: sizeOf(range) }],
            },
          ]
        : []
    })
    return { content, lineMap, warnings, moves }
  }
}
