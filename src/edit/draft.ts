import type { SeenFile } from '../anchors/show.ts'
import { refusal } from '../anchors/verify.ts'
import type { Revision } from '../text/builder.ts'
import { sizeOf } from '../text/line-map.ts'
import { comparePositions, spansToSplices, type Span } from '../text/spans.ts'
import { applySplices, type Splice } from '../text/splice.ts'
import { findSlips } from './warnings.ts'

interface Claim extends Splice {
  /** At one place, what goes after the line above comes before what goes before the line below. */
  readonly rank: number
  /** Typed by the model as whole lines, and so worth checking for slips. */
  readonly typed: boolean
}

/** Collects the changes that one call makes to one file. All of them refer to the file as it was before the call. */
export class Draft {
  readonly #file: SeenFile
  readonly #claims: Claim[] = []
  readonly #spans: Span[] = []

  constructor(file: SeenFile) {
    this.#file = file
  }

  splice(splice: Splice, options: { typed?: boolean; side?: 'after' | 'before' } = {}): void {
    const { document } = this.#file
    const { lines } = splice
    // Lines replaced by themselves have not gone anywhere, so they keep their anchors.
    const isSame =
      !('from' in lines) &&
      lines.length === sizeOf(splice) &&
      lines.every((line, offset) => line === document.line(splice.from + offset))
    this.#claims.push({
      ...splice,
      ...(isSame && { quotes: true }),
      rank: options.side === 'before' ? 1 : 0,
      typed: options.typed ?? false,
    })
  }

  replaceSpans(spans: readonly Span[]): void {
    for (const span of spans) this.#spans.push(span)
  }

  /** Refuses changes that overlap. */
  async finish(
    pace: () => Promise<void> | undefined,
  ): Promise<Revision & { readonly slips: readonly string[] }> {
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
    await pace()
    const claims = [
      ...this.#claims,
      ...spliced.map((splice): Claim => ({ ...splice, rank: 0, typed: false })),
    ]
    claims.sort(
      (left, right) => left.from - right.from || left.to - right.to || left.rank - right.rank,
    )
    const clashing = claims.find((claim, index) => index > 0 && claims[index - 1]!.to > claim.from)
    if (clashing) throw overlap(clashing.from)

    await pace()
    const { content, kept, placed } = applySplices(document, claims)
    const revised = document.withContent(content)
    const slips = claims.flatMap((claim, index) =>
      claim.typed && !('from' in claim.lines)
        ? findSlips(document, claim, claim.lines, revised, placed[index]!)
        : [],
    )
    return { content, kept, slips }
  }
}
