/** Pairs the lines of a recorded version with those of the file as it is now, through edits, moves and formatting that nobody recorded. */
import { align, commonHead, commonTail } from '../../text/align.ts'
import { hunksOf, shift, sizeOf, type Hunk, type MatchedRun } from '../../text/line-map.ts'
import { originOf, type CurrentHashes, type LineHashes, type TracedHashes } from './line-hashes.ts'
import { findMoves } from './moves.ts'
import {
  groupingOf,
  keyOf,
  lengthOf,
  looseBrackets,
  opensBracket,
  parenthesesOf,
} from './normalized-hash.ts'
import { findReflows } from './reflow.ts'

/** Each position of a sliding hunk is checked in full, so their number is bounded. */
const MAX_SLIDE_POSITIONS = 64

/** For each present line, the first and the last old line that it holds; -1 for none. They differ where lines were joined or wrapped. */
export interface Pairing {
  readonly first: Int32Array
  readonly last: Int32Array
}

type OldHashes = LineHashes & Partial<TracedHashes>

export function pairLines(old: OldHashes, now: CurrentHashes): Pairing {
  const first = new Int32Array(now.exact.length).fill(-1)
  const last = first.slice()
  const isTaken = new Uint8Array(old.exact.length)
  const pair = ({ before, after }: Hunk) => {
    first.fill(before.from, after.from, after.to)
    last.fill(before.to - 1, after.from, after.to)
    isTaken.fill(1, before.from, before.to)
  }
  const pairRun = ({ before, after, count }: MatchedRun) => {
    for (let offset = 0; offset < count; offset++) {
      if (changesMeaning(old, before + offset, now, after + offset)) continue
      first[after + offset] = last[after + offset] = before + offset
      isTaken[before + offset] = 1
    }
  }
  /** Pairs what is certain by these keys, and returns the gaps that are left to explain. */
  const narrow = (
    gap: Hunk,
    keysOf: (hashes: LineHashes, from: number, to: number) => Float64Array,
  ): Hunk[] => {
    const oldKeys = keysOf(old, gap.before.from, gap.before.to)
    const newKeys = keysOf(now, gap.after.from, gap.after.to)
    const { certain } = align(oldKeys, newKeys)
    for (const run of certain)
      pairRun({
        before: gap.before.from + run.before,
        after: gap.after.from + run.after,
        count: run.count,
      })
    return hunksOf(certain, oldKeys.length, newKeys.length).flatMap((hunk) => {
      if (sizeOf(hunk.before) === 0 || sizeOf(hunk.after) === 0) return []
      const inner = {
        before: shift(hunk.before, gap.before.from),
        after: shift(hunk.after, gap.after.from),
      }
      const slid = pairAroundSlidingHunk(
        old,
        now,
        inner,
        oldKeys.subarray(hunk.before.from, hunk.before.to),
        newKeys.subarray(hunk.after.from, hunk.after.to),
      )
      slid?.forEach(pairRun)
      return slid ? [] : [inner]
    })
  }

  const whole = {
    before: { from: 0, to: old.exact.length },
    after: { from: 0, to: now.exact.length },
  }
  const gaps = narrow(whole, (hashes) => hashes.exact)
  // Moves go first: a moved block's `}` must not be paired with another in the gap that it left.
  const moves = findMoves(
    old.exact,
    now.content,
    (line) => !isTaken[line],
    (line) => first[line] === -1,
  )
  moves.forEach(pairRun)
  const untakenKeys = (hashes: LineHashes, from: number, to: number) =>
    hashes.normalizedHash.slice(from, to).map((normalizedHash, offset) => {
      const line = from + offset
      if (hashes === old ? isTaken[line] : first[line] !== -1) return hashes === old ? -1 : -2
      return lengthOf(normalizedHash) > 0 ? keyOf(normalizedHash) : normalizedHash
    })
  for (const gap of gaps.flatMap((outer) => narrow(outer, untakenKeys))) {
    for (const group of findReflows(old, now, gap)) {
      if (isTaken[group.before.from] || first[group.after.from] !== -1) continue
      if (sizeOf(group.before) + sizeOf(group.after) > 2) pair(group)
      else pairRun({ before: group.before.from, after: group.after.from, count: 1 })
    }
  }
  return { first, last }
}

/** A paired line with those that it was wrapped into, and the old lines that they hold. */
export function pairedGroup({ first, last }: Pairing, line: number): Hunk {
  let [from, to] = [line, line + 1]
  while (first[from - 1] === first[line]) from--
  while (first[to] === first[line]) to++
  return { before: { from: first[line]!, to: last[line]! + 1 }, after: { from, to } }
}

/** 1 for each old line that lives on. */
export function pairedOldLines({ first, last }: Pairing, oldCount: number): Uint8Array {
  const isPaired = new Uint8Array(oldCount)
  for (let line = 0; line < first.length; line++)
    for (let old = first[line]!; old >= 0 && old <= last[line]!; old++) isPaired[old] = 1
  return isPaired
}

/** On a line that stays one line, formatters add parentheses round an arrow function's parameter and after a spread. Others change what it computes. */
function changesMeaning(
  old: LineHashes,
  before: number,
  now: CurrentHashes,
  after: number,
): boolean {
  if (old.exact[before] === now.exact[after]) return false
  const [was, is] = [old.normalizedHash[before]!, now.normalizedHash[after]!]
  if (parenthesesOf(was) === parenthesesOf(is)) return groupingOf(was) !== groupingOf(is)
  return !/=>|\.{3}\(/.test(now.content.slice(after, after + 1).toString('latin1'))
}

/**
 * A gap that is one insertion or one deletion among equal lines can stand in several places. People add and remove whole
 * blocks, so positions with balanced brackets are preferred and, for a bracketed block, those that split nobody's lines.
 * The lines on which the remaining positions agree are paired.
 */
function pairAroundSlidingHunk(
  old: OldHashes,
  now: LineHashes,
  gap: Hunk,
  oldKeys: Float64Array,
  newKeys: Float64Array,
): MatchedRun[] | undefined {
  const shorter = Math.min(oldKeys.length, newKeys.length)
  const [earliest, latest] = [shorter - commonTail(oldKeys, newKeys), commonHead(oldKeys, newKeys)]
  if (earliest > latest) return undefined
  const longer =
    oldKeys.length > shorter
      ? old.normalizedHash.subarray(gap.before.from, gap.before.to)
      : now.normalizedHash.subarray(gap.after.from, gap.after.to)
  const blockAt = (cut: number) => longer.subarray(cut, cut + longer.length - shorter)
  const isBlockBoundary = (line: number) =>
    originOf(old.lineIds?.[line - 1] ?? 0) !== originOf(old.lineIds?.[line] ?? 0)

  const cuts =
    latest - earliest < MAX_SLIDE_POSITIONS
      ? Array.from({ length: latest - earliest + 1 }, (_, offset) => earliest + offset)
      : []
  const balanced = cuts.filter((cut) => looseBrackets(blockAt(cut)).every((loose) => loose === 0))
  const betweenBlocks = balanced.filter(
    (cut) =>
      isBlockBoundary(gap.before.from + cut) &&
      isBlockBoundary(gap.before.to - shorter + cut) &&
      blockAt(cut).some(opensBracket),
  )
  const positions = betweenBlocks.length > 0 ? betweenBlocks : balanced
  const tail = shorter - (positions.at(-1) ?? latest)
  return [
    { before: gap.before.from, after: gap.after.from, count: positions[0] ?? earliest },
    { before: gap.before.to - tail, after: gap.after.to - tail, count: tail },
  ]
}
