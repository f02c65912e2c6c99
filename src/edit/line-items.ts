/** Turns the items that change lines into claims on their files. */
import type { OpenFile } from '../anchors/show.ts'
import { refusal, type RangeReference } from '../anchors/verify.ts'
import { LineworkError } from '../errors.ts'
import type { ParsedFile } from '../syntax/declarations.ts'
import { formatOf } from '../syntax/languages.ts'
import type { Document } from '../text/document.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import type { Span } from '../text/spans.ts'
import { count, lineLabel } from '../text/words.ts'
import type { Claim } from './claim.ts'
import { areWholeValues } from './commas.ts'
import { Draft } from './draft.ts'
import { PREAMBLE } from './gaps.ts'
import { indentUnit, isBlank, shiftBy, shiftLines, type Shift } from './indent.ts'
import { splitText, type Destination, type OperationOf } from './items.ts'
import { findSpans, linesOf } from './literal.ts'
import { depthOf, findDroppedMarks, requireDepth } from './named-text.ts'
import { checkNewText } from './new-text.ts'
import { stripPastedAnchors, type PasteContext } from './pasted.ts'
import { SizeLimit } from './size-limit.ts'
import {
  belowDocstring,
  countUnseen,
  requirePlainPair,
  resolveTarget,
  type Target,
  type TargetContext,
} from './targets.ts'
import { requireNoOpenText } from './yaml-text.ts'

export interface LineContext extends TargetContext, PasteContext {
  /** Undefined if the file's declarations were not looked for, or not found. */
  tryParsed(file: OpenFile): ParsedFile | undefined
}

export interface LineOptions {
  /** Take new text as it is. */
  readonly exact: boolean
  /** The call has many items, so one that uses a name is answered with a line and no rows. */
  readonly isBrief: boolean
}

/** A place between two lines. */
interface Place {
  /** The index of the line that new lines go above. */
  readonly at: number
  readonly target?: Target
  readonly isEnd?: boolean
}

export class LineItems {
  readonly drafts = new Map<OpenFile, Draft>()
  readonly #context: LineContext
  readonly #options: LineOptions
  readonly #sizeLimit = new SizeLimit()

  constructor(context: LineContext, options: LineOptions) {
    this.#context = context
    this.#options = options
  }

  draftOf(file: OpenFile): Draft {
    if (!this.drafts.has(file)) this.drafts.set(file, new Draft(file))
    return this.drafts.get(file)!
  }

  /** Returns how many of the lines that go were never shown. */
  async replace(file: OpenFile, { range, text }: OperationOf<'replace'>): Promise<number> {
    const target = resolveTarget(this.#context, file, range)
    const { from, to, name, declarations } = target
    const unseen = countUnseen(file, target)
    const lines = await this.#typed(file, text, target)
    if (!this.#options.exact) requireDepth(file, target, lines)
    const dropped = findDroppedMarks(file, target, lines)
    if (dropped) this.#context.note(dropped)
    this.draftOf(file).claims.push({
      from,
      to,
      lines,
      isTyped: true,
      ...this.#brief(name && `${name}, was ${count(to - from, 'line')}`),
      layout: declarations && { parent: declarations[0].parent },
    })
    return unseen
  }

  /** Returns how many of the lines that go were never shown. */
  delete(file: OpenFile, reference: RangeReference): number {
    const target = resolveTarget(this.#context, file, reference)
    requirePlainPair(this.#context, reference, target)
    const unseen = countUnseen(file, target)
    const label = labelOf(target)
    this.#takeOut(file, target, this.#brief(`deleted ${label}, ${count(sizeOf(target), 'line')}`))
    return unseen
  }

  async insert(file: OpenFile, { destination, text }: OperationOf<'insert'>): Promise<void> {
    const { side } = destination
    const { at, target } = this.#locate(file, destination)
    const lines = await this.#typed(file, text, { from: at - 1, to: at + 1 })
    if (target?.name) requireTableEnd(file, at, lines)
    if (target && !this.#options.exact) requireDepth(file, target, lines, at)
    const isSpaced = target && this.#isOwnDeclaration(file, target, side, lines)
    const owner = target?.bodyOf
    // The objects in a JSON list have names, and get their commas as declarations do.
    const isList = owner?.values && !(isSpaced && owner.kind === 'key')
    this.draftOf(file).claims.push({
      from: at,
      to: at,
      lines,
      side,
      valuesOf: isList && !this.#options.exact && areWholeValues(lines) ? owner : undefined,
      isTyped: true,
      ...this.#brief(target?.name && `added ${side} ${target.name}`),
      layout: isSpaced && !isList ? { parent: this.#parentAt(file, { at, target }) } : undefined,
    })
  }

  indent(file: OpenFile, { range, levels }: OperationOf<'indent'>): void {
    const target = belowDocstring(resolveTarget(this.#context, file, range))
    const { from, to, name } = target
    const summary = name || this.#options.isBrief ? `indented ${name ?? ''}`.trim() : undefined
    const { document } = this.draftOf(file).takeSpansIn(target)
    this.draftOf(file).claims.push({
      from,
      to,
      lines: this.#shift(file, document, target, shiftBy(levels, indentUnit(file.document, from))),
      source: { path: file.path, line: from, isMove: false },
      isQuiet: summary !== undefined,
      summary,
    })
  }

  async replaceText(file: OpenFile, operation: OperationOf<'literal'>): Promise<void> {
    const { exact } = this.#options
    const { range } = operation
    const target = range === undefined ? undefined : resolveTarget(this.#context, file, range)
    const newText = exact
      ? operation.newText
      : await checkNewText(this.#context, operation.newText, file)
    const within = target ?? { from: 0, to: file.document.lineCount }
    const spans = findSpans(this.#context, file, within, { ...operation, newText, exact })
    if (file.view.isBlank && !target)
      throw refusal(
        'NOT_READ',
        `You have not read ${file.document.name}. Check the rows that match, then repeat the edit.`,
        file,
        spans.slice(0, 10).map(linesOf),
      )
    this.addSpans(file, spans)
  }

  addSpans(file: OpenFile, spans: readonly Span[]): void {
    const text = spans[0]?.text ?? ''
    const lineCount = Math.max(1, text.split('\n').length - 1)
    this.#sizeLimit.spend(spans.length * text.length, spans.length * lineCount)
    this.draftOf(file).replaceSpans(spans)
  }

  transfer(
    source: OpenFile,
    reference: RangeReference,
    file: OpenFile,
    { kind, destination, levels }: OperationOf<'move' | 'copy'>,
  ): void {
    const context = this.#context
    const range = resolveTarget(context, source, reference)
    const place = this.#locate(file, destination, range)
    const { at, target } = place
    const isMove = kind === 'move'
    // The place after a class's last method is at the end of the class, and still in it.
    const isInPart =
      range.declarations &&
      target?.name &&
      target.from > range.from &&
      target.to <= range.to &&
      (target.bodyOf || target.declarations?.[0].parent !== range.declarations[0].parent)
    if (isMove && source === file && ((at > range.from && at < range.to) || isInPart))
      throw refusal(
        'OVERLAP',
        'Lines cannot move into their own range. Pick a place outside it.',
        file,
        [{ from: at, to: at + 1 }],
      )
    this.#requireKeyword(source, range, file, at)
    if (range.name) requireTableEnd(file, at, source.document.lines(range.from, range.to))
    if (range.declarations && range.to === source.document.lineCount)
      requireNoOpenText(source.document)

    const shift = this.#shiftFor(source, range, file, place, levels)
    const { document, edited } = isMove
      ? this.draftOf(source).takeSpansIn(range)
      : { document: source.document, edited: [] }
    const staysAsItIs = isMove && source === file && shift.add === shift.remove && !edited.length
    const isSpaced = range.declarations ?? (!range.name && target?.declarations)
    const declaration = range.declarations?.[1]
    const origin = declaration && { parsed: context.parsedOf(source), declaration }
    const label = labelOf(range)
    const whence = source === file ? '' : ` from ${source.document.name}`
    this.draftOf(file).claims.push({
      from: at,
      to: at,
      lines: staysAsItIs
        ? { from: range.from, to: range.to }
        : this.#shift(source, document, range, shift),
      side: destination.side,
      ending:
        file.document.lineCount === 0 ? source.document.content.endingNear(range.from) : undefined,
      source: { path: source.path, line: range.from, isMove, edited },
      isQuiet: true,
      summary: `${isMove ? 'moved' : 'copied'} ${label}${whence}`,
      layout: isSpaced ? { parent: this.#parentAt(file, place), origin } : undefined,
    })
    if (isMove) this.#takeOut(source, range, { isQuiet: true })
  }

  #takeOut(file: OpenFile, { from, to, declarations }: Target, report: Partial<Claim>): void {
    const layout = declarations && { parent: declarations[0].parent }
    this.draftOf(file).claims.push({ ...report, from, to, lines: [], layout })
  }

  #brief(summary: string | undefined): Pick<Claim, 'isQuiet' | 'summary'> {
    return summary && this.#options.isBrief ? { isQuiet: true, summary } : {}
  }

  async #typed(file: OpenFile, text: string, replaced: LineRange): Promise<string[]> {
    if (this.#options.exact) return splitText(text)
    const checked = await checkNewText(this.#context, text, file)
    return splitText(stripPastedAnchors(this.#context, file, checked, replaced))
  }

  /** Typed text is spaced as a declaration beside another. A statement, or a comment or decorator for the one below, is not. */
  #isOwnDeclaration(
    file: OpenFile,
    { declarations, bodyOf }: Target,
    side: Destination['side'],
    lines: readonly string[],
  ): boolean {
    if (lines.every(isBlank)) return false
    if (formatOf(file.document.name) === 'markdown')
      return declarations !== undefined || /^\s*#+ /.test(lines.join('\n'))
    if (side === 'before' && PREAMBLE.test(lines.at(-1)!)) return false
    if (!bodyOf) return declarations !== undefined
    const all = this.#context.parsedOf(file).declarations
    return all.some(({ parent, isLocal }) => !isLocal && all[parent ?? -1] === bodyOf)
  }

  /** `moved` are the lines that go there, if they are not typed. */
  #locate(file: OpenFile, { side, place }: Destination, moved?: Target): Place {
    if (place !== '$') {
      const target = resolveTarget(this.#context, file, place)
      return { at: side === 'after' ? target.to : belowDocstring(target).from, target }
    }
    if (side === 'before')
      throw new LineworkError('BAD_ARGUMENTS', '"$" is the end of the file, and goes with `after`.')
    // In JSON, the end of the file is past the closing brace.
    const last = this.#context.tryParsed(file)?.declarations.findLast(({ depth }) => depth === 0)
    if (!moved?.declarations || !last?.listItem || last.kind !== 'key' || last.sharesLine)
      return { at: file.document.lineCount, isEnd: true }
    const { from, to } = last
    return { at: to, target: { from, to, named: [], name: '$', declarations: [last, last] } }
  }

  /** The index of the declaration whose body holds the place. */
  #parentAt(file: OpenFile, { at, target }: Place): number | undefined {
    if (target?.declarations) return target.declarations[0].parent
    const index = this.#context
      .tryParsed(file)
      ?.declarations.findLastIndex((found) =>
        target?.bodyOf ? found === target.bodyOf : at > found.from && at < found.to,
      )
    return index === -1 ? undefined : index
  }

  /** One entry of Go's `const (…)` has no keyword of its own, so it can only go into such a group, and nothing else can. */
  #requireKeyword(source: OpenFile, { name, declarations }: Target, file: OpenFile, at: number) {
    if (!declarations) return
    const keywordOf = ({ document }: OpenFile, group: LineRange | undefined) =>
      group && (/^\s*(?:export )?(\w+)/m.exec(document.text(group.from, group.to))?.[1] ?? '')
    const around = this.#context
      .tryParsed(file)
      ?.declarations.find(({ group }) => group && at > group.from && at < group.to)
    const own = keywordOf(source, declarations[0].group)
    if (own === keywordOf(file, around?.group)) return
    const problem =
      own === undefined
        ? 'has a keyword of its own, and cannot stand inside a group'
        : `shares its keyword with a group, and can only go into another \`${own}\` group`
    throw new LineworkError('UNSUPPORTED', `${name} ${problem}. Delete it, and add it as text.`)
  }

  /** Without `indent`, named lines that go to a name or to the end of the file take the depth of that place. */
  #shiftFor(
    source: OpenFile,
    range: Target,
    file: OpenFile,
    { at, target, isEnd }: Place,
    levels: number | undefined,
  ): Shift {
    const [from, to] = [source.document, file.document]
    const isIndented = () => from.lines(range.from, range.to).some((line) => /^\s+\S/.test(line))
    const differ = () => (indentUnit(from, range.from) === '\t') !== (indentUnit(to, at) === '\t')
    if (source !== file && to.lineCount > 0 && isIndented() && differ())
      this.#context.note(
        `${from.name} and ${to.name} differ in tabs and spaces. The lines kept their own indentation: check it.`,
      )
    // Going left removes the source's indentation; going right adds the destination's.
    if (levels)
      return shiftBy(levels, levels < 0 ? indentUnit(from, range.from) : indentUnit(to, at))
    const fits = levels === undefined && range.name && formatOf(from.name) !== 'markdown'
    if (!fits || !(isEnd || target?.name)) return { remove: '', add: '' }
    return { remove: depthOf(source, range), add: target ? depthOf(file, target) : '' }
  }

  /** `document` is the file's, with the replacements that go along with the lines. */
  #shift(file: OpenFile, document: Document, range: LineRange, shift: Shift): string[] {
    const length = document.content.slice(range.from, range.to).length
    this.#sizeLimit.spend(length + shift.add.length * sizeOf(range), sizeOf(range))
    if (shift.add === shift.remove) return document.lines(range.from, range.to)
    return shiftLines(document, range, shift, this.#context.tryParsed(file)?.strings)
  }
}

/** A TOML table has no end mark, so one that is put above a key would take that key from its own table. */
function requireTableEnd({ document }: OpenFile, at: number, lines: readonly string[]): void {
  const isHeader = (line: string) => line.startsWith('[')
  if (formatOf(document.name) !== 'toml' || !lines.some(isHeader)) return
  const next = document.lines(at).find((line) => !isBlank(line) && !/^\s*#/.test(line))
  if (next === undefined || isHeader(next.trim())) return
  throw new LineworkError(
    'BAD_ARGUMENTS',
    `A table at line ${at + 1} of ${document.name} would take in the keys below it. Place it before or after a table.`,
  )
}

function labelOf({ name, from, to }: Target): string {
  return name ?? `${to - from === 1 ? 'line' : 'lines'} ${lineLabel(from, to)}`
}
