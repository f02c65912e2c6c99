/** Turns the ranges of an item, given by anchors or by names, into lines; and guards the lines that an item would lose. */
import type { OpenFile } from '../anchors/show.ts'
import {
  refusal,
  resolveEnds,
  splitRange,
  totalSize,
  type AnchorContext,
  type RangeReference,
} from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import type { Declaration, ParsedFile } from '../syntax/declarations.ts'
import { isName, resolveName } from '../syntax/names.ts'
import { mergeRanges, sizeOf, type LineRange } from '../text/line-map.ts'
import { clip, count, lineLabel } from '../text/words.ts'

export interface Target extends LineRange {
  /** As the model gave it, if it is one name or runs from a name to a name. */
  readonly name?: string
  /** Set if the lines are whole declarations: the first and the last of them. */
  readonly declarations?: readonly [first: Declaration, last: Declaration]
  /** Set if the lines are a body. */
  readonly bodyOf?: Declaration
  /** The lines that names cover, which need not have been shown. */
  readonly named: readonly LineRange[]
}

export interface TargetContext extends AnchorContext {
  /** Throws why, if the file's declarations are not known. */
  parsedOf(file: OpenFile): ParsedFile
}

const MAX_NAME_LENGTH = 80

/** Whether a range or a place holds a name, so that its file must be parsed. */
export function usesName(reference: RangeReference): boolean {
  return [reference].flat().some((end) => /^(?:[A-Za-z0-9]+-)?@/.test(end))
}

export function namesIn(reference: RangeReference): string[] {
  return usesName(reference) ? endsOf(reference).filter(isName) : []
}

/** Only the two ends are verified. */
export function resolveTarget(
  context: TargetContext,
  file: OpenFile,
  reference: RangeReference,
): Target {
  const ends =
    typeof reference === 'string' && !usesName(reference)
      ? splitRange(context, file, reference)
      : endsOf(reference)
  if (ends.length < 1 || ends.length > 2)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      'A range is "@name", "ab", "ab-Qx" or a pair ["ab", "Qx"]. Use an item for each place.',
    )
  const reachesEnd = ends[1] === '$'
  const given = reachesEnd ? ends.slice(0, 1) : ends
  const anchors = given.filter((end) => !isName(end))
  const lines = resolveEnds(context, file, anchors)
  const names = given
    .filter(isName)
    .map((name) => resolveName(context.parsedOf(file), file.path, name))
    .toSorted((left, right) => left.range.from - right.range.from)
  const named = names.map(({ range }) => range)
  const parts = [...named, ...lines.map((from) => ({ from, to: from + 1 }))]
  const from = Math.min(...parts.map((part) => part.from))
  const to = reachesEnd ? file.document.lineCount : Math.max(...parts.map((part) => part.to))
  if (lines.length === 2 && lines[0]! > lines[1]!)
    context.note(
      `The range at lines ${lineLabel(from, to)} was given backwards; its ends were swapped.`,
    )
  if (names.length < ends.length) return { from, to, named }
  const [first, last] = [names[0]!, names.at(-1)!]
  const target = { from, to, named, name: clip(ends.join('-'), MAX_NAME_LENGTH) }
  if (!first.isBody && !last.isBody)
    return { ...target, declarations: [first.declaration, last.declaration] }
  return first === last ? { ...target, bodyOf: first.declaration } : target
}

/** A Python docstring is one only while it comes first, so it stays above what is added or wrapped. */
export function belowDocstring(target: Target): Target {
  return { ...target, from: target.bodyOf?.docstring?.to ?? target.from }
}

/** A name can hold a `-`, so it ends a range only before another name or the `$`. */
function endsOf(reference: RangeReference): readonly string[] {
  if (typeof reference !== 'string') return reference
  return /^(.+?)-(@.+|\$)$/s.exec(reference)?.slice(1) ?? [reference]
}

/** `delete: ["ab", "Qx"]` is as often meant as two lines as it is as a range. */
export function requirePlainPair(
  { settings }: AnchorContext,
  reference: RangeReference,
  target: Target,
): void {
  const isBare = (end: string) => !isName(end) && end !== '$' && !end.includes(settings.separator)
  if (typeof reference === 'string' || !reference.every(isBare) || sizeOf(target) <= 2) return
  throw new LineworkError(
    'BAD_ARGUMENTS',
    `This pair would also delete the ${count(sizeOf(target) - 2, 'line')} between its anchors. For that, send "${reference.join('-')}". For two lines, use an item for each.`,
  )
}

/** For lines that are deleted or replaced. Refuses to lose someone else's work, and gives how many were never shown or named. */
export function countUnseen(file: OpenFile, target: Target): number {
  const { view, document } = file
  const changed = [...view.foreign(target), ...view.unseenDeletions(target)]
  if (changed.length > 0 && target.name)
    throw refusal(
      'FILE_CHANGED',
      `Someone else has changed ${target.name} since you saw ${document.name}. Check these rows, then repeat the edit.`,
      file,
      changed,
    )
  if (changed.length > 0)
    throw refusal(
      'ANCHOR_STALE',
      `Lines ${lineLabel(target.from, target.to)} of ${document.name}: someone else has changed lines inside this range.`,
      file,
      [
        ...changed,
        { from: target.from, to: target.from + 1 },
        { from: target.to - 1, to: target.to },
      ],
    )
  const covered = totalSize(
    mergeRanges(target.named, document.lineCount).flatMap((range) => view.unseen(range)),
  )
  return totalSize(view.unseen(target)) - covered
}
