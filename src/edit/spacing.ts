/**
 * Sets the empty lines around declarations that are taken out or placed by name. Claims with only empty lines between
 * them are one group, and are spaced together:
 *
 *     class Cart:         above: here it opens a block, so the gap after it stays as it is
 *                         the leading run of empty lines
 *         def add...      taken out, with the empty lines inside the group; placed lines go here
 *                         the trailing run
 *         def total...    below: a sibling, so it gets the file's gap
 *
 * Where nothing is placed, one run stays: the one beside the block's edge, or else the longer.
 */
import { LineworkError } from '../errors.ts'
import type { ParsedFile } from '../syntax/declarations.ts'
import { formatOf } from '../syntax/languages.ts'
import type { Document } from '../text/document.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { isRemoval, linesOfClaim, type Claim } from './claim.ts'
import { gapBetween, shapeOf, weightOf, type Shape } from './gaps.ts'
import { indentationOf, isBlank } from './indent.ts'
import { endsInKeptText } from './yaml-text.ts'

/** The nearest line with text on one side of a group, once the other claims are applied. */
interface Neighbour {
  readonly text?: string
  /** Its place in the old file, or that of the line which it replaces. */
  readonly line?: number | undefined
  /** Empty lines on the way to it that are not the group's to set. */
  readonly blanks: number
}

/** What opens or closes a block: a bracket, a branch of the preprocessor, a region, or the end of front matter. */
const OPENER = /[{([]$|^\s*#(?:if|ifn?def|elif|else|region)\b|^---$/
const CLOSER = /^\s*(?:[})\]]|#(?:elif|else|endif|endregion)\b|\/\/# source)/
const IMPORT = /^\s*(?:#\s*include|import|use|using)\b/

/** `claims` are ordered and do not overlap, and so are those returned. */
export function addSpacing(
  document: Document,
  parsed: ParsedFile | undefined,
  claims: readonly Claim[],
): Claim[] {
  const isSpaced = (claim: Claim | undefined) =>
    claim?.layout !== undefined && (sizeOf(claim) === 0 || isRemoval(claim))
  const joins = (index: number) =>
    isSpaced(claims[index]) &&
    document.lines(claims[index - 1]!.to, claims[index]!.from).every(isBlank)
  const result: Claim[] = []
  for (let start = 0, end = 1; start < claims.length; start = end, end++) {
    if (!isSpaced(claims[start])) {
      result.push(claims[start]!)
      continue
    }
    while (joins(end)) end++
    for (const claim of new Group(document, parsed, claims, start, end).space()) result.push(claim)
  }
  return result
}

class Group {
  readonly #document: Document
  readonly #parsed: ParsedFile | undefined
  readonly #claims: readonly Claim[]
  /** The old lines from the first empty one above the claims to the last one below. */
  readonly #region: LineRange
  readonly #above: Neighbour
  readonly #below: Neighbour

  constructor(
    document: Document,
    parsed: ParsedFile | undefined,
    all: readonly Claim[],
    start: number,
    end: number,
  ) {
    this.#document = document
    this.#parsed = parsed
    this.#claims = all.slice(start, end)
    let { from } = all[start]!
    let { to } = all[end - 1]!
    while (from > (all[start - 1]?.to ?? 0) && isBlank(document.line(from - 1))) from--
    while (to < (all[end]?.from ?? document.lineCount) && isBlank(document.line(to))) to++
    this.#region = { from, to }
    this.#above = findNeighbour(document, all, start - 1, from, -1)
    this.#below = findNeighbour(document, all, end, to, 1)
  }

  space(): Claim[] {
    this.#requireLooseGaps()
    const { removed = [], placed = [] } = Object.groupBy(this.#claims, (claim) =>
      isRemoval(claim) ? 'removed' : 'placed',
    )
    const { from, to } = this.#region
    const { text: above } = this.#above
    const { text: below } = this.#below
    const isPython = formatOf(this.#document.name) === 'python'
    const edges = placed.length > 0 ? placed : removed
    const isFirst = above === undefined || OPENER.test(above) || this.#isLessDeep(above, edges[0]!)
    const isLast =
      below === undefined || CLOSER.test(below) || this.#isLessDeep(below, edges.at(-1)!)

    // With nothing taken out there is one run. It stays on the side that the item did not name.
    const runStaysAbove = !isLast && (isFirst || placed[0]?.side === 'before')
    const middle = runStaysAbove ? to : from
    const leading = { from, to: removed[0]?.from ?? middle }
    const trailing = { from: removed.at(-1)?.to ?? middle, to }
    const removals = removed.map((claim, index) => ({
      ...claim,
      to: removed[index + 1]?.from ?? claim.to,
    }))

    if (placed.length === 0) {
      if (isFirst && isLast) this.#requireBody(removed[0]!)
      // Python wants two lines above a definition, whatever is above them.
      const endsImports = sizeOf(leading) > 0 && IMPORT.test(above ?? '') && !isPython
      const keepsLeading =
        !isLast && (isFirst || endsImports || sizeOf(leading) >= sizeOf(trailing))
      return keepsLeading
        ? [...removals, ...resize(trailing, 0)]
        : [...resize(leading, 0), ...removals]
    }

    const at = leading.to
    const usual = this.#gapsAround(placed[0]!, placed.at(-1)!, removed.length === 0)
    const isOneRunAsUsual = removed.length === 0 && to - from === Math.max(...usual)
    /** A gap that is there stays, unless it closes up what the file keeps apart, or Python wants two lines. */
    const fit = (run: LineRange, gap: number) => {
      if (sizeOf(run) === 0 || isOneRunAsUsual) return gap
      return isPython ? Math.max(gap, sizeOf(run)) : sizeOf(run)
    }
    const [ownAbove, ownBelow] = [
      this.#above.blanks + blanksAtStart(this.#linesOf(placed[0]!)),
      this.#below.blanks + blanksAtStart(this.#linesOf(placed.at(-1)!).toReversed()),
    ]
    const result = resize(leading, isFirst ? sizeOf(leading) : fit(leading, usual[0]!) - ownAbove)
    for (const [index, claim] of placed.entries()) {
      const previous = placed[index - 1]
      if (previous) result.push(...resize({ from: at, to: at }, this.#gapInside(previous, claim)))
      result.push({ ...claim, from: at, to: at })
    }
    const lastGap = isLast ? sizeOf(trailing) : fit(trailing, usual[1]!) - ownBelow
    return [...result, ...removals, ...resize(trailing, lastGap)]
  }

  /** Above the first claim and below the last. `splitsRun` says that they go between two neighbours, and nothing leaves. */
  #gapsAround(first: Claim, last: Claim, splitsRun: boolean): number[] {
    const above = this.#siblingShape(first, this.#above.line)
    const below = this.#siblingShape(last, this.#below.line)
    // Other lines than a sibling's, such as imports, stand apart as a value does, unless the place is in a tight run of lines.
    const isBetweenLines = this.#above.line !== undefined && this.#below.line !== undefined
    const other = isBetweenLines && sizeOf(this.#region) === 0 ? 'line' : 'value'
    const gap = (claim: Claim, upper: Shape, lower: Shape) => {
      const usual = this.#gap(claim, upper, lower)
      if (!splitsRun || !above || !below) return usual
      // The gap that the two siblings have says more of this place than the rest of the file does.
      const run = sizeOf(this.#region)
      if ([above, below, upper, lower].every((shape) => shape === 'block')) return run
      return weightOf([upper, lower]) <= weightOf([above, below]) ? Math.min(usual, run) : usual
    }
    return [
      gap(first, above ?? other, this.#shapeOf(first)),
      gap(last, this.#shapeOf(last), below ?? other),
    ]
  }

  #gapInside(upper: Claim, lower: Claim): number {
    const own = [this.#linesOf(upper).toReversed(), this.#linesOf(lower)].map(blanksAtStart)
    return this.#gap(lower, this.#shapeOf(upper), this.#shapeOf(lower)) - own[0]! - own[1]!
  }

  #gap({ layout, from: line }: Claim, above: Shape, below: Shape): number {
    const { parent, origin } = layout!
    const { name } = this.#document
    return gapBetween(
      { name, own: this.#parsed, other: origin?.parsed, parent, line },
      above,
      below,
    )
  }

  #shapeOf(claim: Claim): Shape {
    return shapeOf(this.#document.name, this.#linesOf(claim))
  }

  #siblingShape({ layout }: Claim, line: number | undefined): Shape | undefined {
    const sibling = this.#parsed?.declarations.find(
      ({ parent, from, to }) =>
        parent === layout!.parent && line !== undefined && line >= from && line < to,
    )
    const document = this.#document
    return sibling && shapeOf(document.name, document.lines(sibling.from, sibling.to))
  }

  #linesOf(claim: Claim): readonly string[] {
    const document = this.#document
    return isRemoval(claim) ? document.lines(claim.from, claim.to) : linesOfClaim(document, claim)
  }

  #isLessDeep(text: string, claim: Claim): boolean {
    const first = this.#linesOf(claim).find((line) => !isBlank(line)) ?? ''
    return indentationOf(text).length < indentationOf(first).length
  }

  /** In YAML, the empty lines after a `|+` text are part of its value. */
  #requireLooseGaps(): void {
    const document = this.#document
    if (formatOf(document.name) !== 'yaml') return
    const isKept =
      endsInKeptText(this.#region.from, (line) => document.line(line)) ||
      this.#claims
        .map((claim) => this.#linesOf(claim))
        .some((lines) => endsInKeptText(lines.length, (line) => lines[line]!))
    if (!isKept) return
    throw new LineworkError(
      'UNSUPPORTED',
      `The empty lines near line ${this.#region.from + 1} of ${document.name} belong to a \`|+\` text, so a name would change its value. Use anchors.`,
    )
  }

  /** Python has no empty block. */
  #requireBody({ from }: Claim): void {
    const { name } = this.#document
    if (formatOf(name) !== 'python' || !/:\s*(?:#.*)?$/.test(this.#above.text ?? '')) return
    throw new LineworkError(
      'SYNTAX_ERROR',
      `This would leave the block at line ${from + 1} of ${name} empty. Take out all of it, or add \`pass\` to it in the same call.`,
    )
  }
}

/** Looks up (`step` -1) or down from the border `at`. `next` is the index of the first claim that way. */
function findNeighbour(
  document: Document,
  claims: readonly Claim[],
  next: number,
  at: number,
  step: -1 | 1,
): Neighbour {
  const [near, far] = step > 0 ? (['from', 'to'] as const) : (['to', 'from'] as const)
  for (let blanks = 0; ;) {
    const claim = claims[next]
    if (claim?.[near] === at) {
      const given = linesOfClaim(document, claim)
      const lines = step > 0 ? given : given.toReversed()
      const text = lines.find((line) => !isBlank(line))
      blanks += blanksAtStart(lines)
      const replaced = sizeOf(claim) > 0 ? at - Number(step < 0) : undefined
      if (text !== undefined) return { text, line: replaced, blanks }
      at = claim[far]
      next += step
      continue
    }
    const line = step > 0 ? at : at - 1
    if (line < 0 || line >= document.lineCount) return { blanks }
    if (!isBlank(document.line(line))) return { text: document.line(line), line, blanks }
    blanks++
    at += step
  }
}

function blanksAtStart(lines: readonly string[]): number {
  const first = lines.findIndex((line) => !isBlank(line))
  return first === -1 ? lines.length : first
}

/** Gives a run of empty lines another length. The lines that stay keep their bytes. */
function resize({ from, to }: LineRange, wanted: number): Claim[] {
  const missing = Math.max(0, wanted) - (to - from)
  if (missing === 0) return []
  if (missing < 0) return [{ from: to + missing, to, lines: [], isQuiet: true }]
  return [{ from: to, to, lines: Array.from({ length: missing }, () => ''), isQuiet: true }]
}
