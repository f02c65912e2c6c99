/** Applies hunks to lines of bytes. Context, and everything else, keeps the file's own bytes. */
import { RevisionBuilder, type Revision } from '../text/builder.ts'
import { Content } from '../text/content.ts'
import type { LineMap } from '../text/line-map.ts'
import { count } from '../text/words.ts'
import { hunkConflicts, PatchRefusal } from './conflicts.ts'
import { endingOf, toBytes, withoutEnding, type PatchHunk } from './model.ts'
import { LineIndex } from './place/line-index.ts'
import { placeHunks, shiftOf, type Placement, type PlaceOptions } from './place/place.ts'

const BOM = '\xef\xbb\xbf'

export interface TextOptions extends PlaceOptions {
  readonly name: string
  /** As `isOriginal`, and its line endings are also those that git has. */
  hasOriginalBytes(): boolean
}

export interface Patched extends Revision {
  readonly notes: readonly string[]
}

/**
 * To `Content` a BOM belongs to no line, and to git it is part of the first. A patch that does not mention the file's BOM
 * leaves it first, and one that the file lacks is not added. Otherwise the BOM is patched as text.
 */
export async function patchText(
  content: Content,
  hunks: readonly PatchHunk[],
  options: TextOptions,
): Promise<Patched> {
  const first = hunks[0]!
  const [oldHasBom, newHasBom] = ['+', '-'].map((otherSign) =>
    first.rows.find((row) => row[0] !== otherSign)?.startsWith(BOM, 1),
  )
  if (oldHasBom && !content.bytes.includes(toBytes(BOM))) {
    const rows = first.rows.map((row) => row.replace(/^(.)\xef\xbb\xbf/, '$1'))
    return patchLines(content, hunks.with(0, { ...first, rows }), options)
  }
  if (!content.bom || !(oldHasBom || newHasBom || options.hasOriginalBytes()))
    return patchLines(content, hunks, options)

  // Behind a second BOM, the file's own is read as text.
  const shielded = new Content(Buffer.concat([toBytes(BOM), content.bytes]))
  const patched = await patchLines(shielded, hunks, options)
  const result = new Content(patched.content.bytes.subarray(BOM.length))
  const lineMap = content.lineCount === 0 || result.lineCount === 0 ? [] : patched.lineMap
  return { ...patched, content: result, lineMap: withoutBomChanges(content, result, lineMap) }
}

/** To git a BOM is part of the first line, so a line that gains or loses one does not stay the same line. */
export function withoutBomChanges(before: Content, after: Content, lineMap: LineMap): LineMap {
  const hasBom = (content: Content, line: number) => line === 0 && content.bom !== undefined
  return lineMap
    .map((run) =>
      hasBom(before, run.before) === hasBom(after, run.after)
        ? run
        : { ...run, before: run.before + 1, after: run.after + 1, count: run.count - 1 },
    )
    .filter((run) => run.count > 0)
}

async function patchLines(
  content: Content,
  hunks: readonly PatchHunk[],
  options: TextOptions,
): Promise<Patched> {
  const lineIndex = new LineIndex(content)
  const placements = await placeHunks(lineIndex, hunks, options)
  const failures = placements.filter(({ result }) => !('fit' in result))
  if (failures.length > 0) throw new PatchRefusal(hunkConflicts(options.name, lineIndex, failures))
  const notes = placements.flatMap((placement) => noteOn(options.name, placement))
  const { content: after, lineMap } = build(content, placements, options)
  const kept = content.bom ? lineMap : withoutBomChanges(content, after, lineMap)
  return { content: after, lineMap: kept, notes }
}

/** The placements are in the file's order, and do not overlap. */
function build(base: Content, placements: readonly Placement[], options: TextOptions): Revision {
  const builder = new RevisionBuilder(base)
  let finalNewline = !base.lacksFinalNewline
  /** The old lines from this one on are still to be copied. */
  let kept = 0
  for (const { hunk, result } of placements) {
    if (result.kind !== 'apply') continue
    const { rows } = hunk
    let next = result.fit.from - rows.findIndex((row) => row[0] !== ' ')
    const usesFileEndings = base.lineCount > 0 && base.ending(0) !== ''
    const keepsEndings = !usesFileEndings || ownsEndings(base, rows, next, options)
    /** A run of added lines goes in as one piece. */
    const added: string[] = []
    for (const [index, row] of rows.entries()) {
      if (row[0] !== ' ') builder.keep(kept, next)
      if (row[0] === '+') {
        const own = endingOf(row)
        const ending = keepsEndings || own === '' ? own : base.endingNear(Math.max(0, next - 1))
        added.push(withoutEnding(row.slice(1)) + ending)
        if (rows[index + 1]?.[0] !== '+') {
          builder.add(toBytes(added.join('')), added.length, ending.length)
          added.length = 0
        }
      } else next++
      if (row[0] !== ' ') kept = next
    }
    const [oldEnds, newEnds] = ['+', '-'].map(
      (otherSign) => rows.findLast((row) => row[0] !== otherSign)?.endsWith('\n') ?? true,
    )
    if (kept === base.lineCount && oldEnds !== newEnds) finalNewline = newEnds!
  }
  builder.keep(kept, base.lineCount)
  return builder.finish(finalNewline)
}

/** Added rows keep the patch's endings if the patch has the file's endings right, or changes endings on purpose. */
function ownsEndings(base: Content, rows: readonly string[], start: number, options: TextOptions) {
  const endingsOf = (own: readonly string[]) => new Set(own.map(endingOf).filter(Boolean))
  const quoted = rows.filter((row) => row[0] !== '+')
  const added = endingsOf(rows.filter((row) => row[0] === '+'))
  const removed = endingsOf(rows.filter((row) => row[0] === '-'))
  const old = removed.size > 0 ? removed : endingsOf(quoted)
  if (old.size === 0) return added.has('\r\n') || options.hasOriginalBytes()
  if ([...added].some((ending) => !old.has(ending))) return true
  return quoted.every((row, index) => {
    const line = start + index
    return line < 0 || line >= base.lineCount || [base.ending(line), ''].includes(endingOf(row))
  })
}

function noteOn(name: string, placement: Placement): string[] {
  const { hunk, number, result } = placement
  if (!('fit' in result)) return []
  const subject = `${name}: ${hunk.isPart ? 'a part of ' : ''}hunk ${number}`
  const { from, misses, loose } = result.fit
  if (result.kind === 'already') return [`${subject} is already there, at line ${from + 1}.`]
  const shift = shiftOf(placement)
  const remarks = [
    shift && `offset ${shift > 0 ? '+' : ''}${shift}`,
    misses && `fuzz: ${count(misses, 'context line')} off`,
    loose && 'context matched loosely',
  ].filter(Boolean)
  if (remarks.length > 0) return [`${subject} applied at line ${from + 1} (${remarks.join(', ')}).`]
  return hunk.isPart ? [`${subject} applied at line ${from + 1}.`] : []
}
