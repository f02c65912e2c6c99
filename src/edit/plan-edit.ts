/** Turns the items of an `edit` call into a plan over one or more files. */
import { toFileChange, type OpenFile } from '../anchors/show.ts'
import { refusal, resolvePlace, resolveRange, type AnchorContext } from '../anchors/verify.ts'
import { ChangeSet } from '../change/change-set.ts'
import type { FileChange } from '../change/file-change.ts'
import { combineErrors, LineworkError } from '../errors.ts'
import { sizeOf, type LineRange } from '../text/line-map.ts'
import { Draft } from './draft.ts'
import { indentUnit, shiftLines } from './indent.ts'
import { interpret, splitText, type Destination, type Item, type Operation } from './items.ts'
import { findSpans, linesOf } from './literal.ts'
import { stripPastedAnchors } from './pasted.ts'
import { SizeLimit } from './size-limit.ts'

export interface EditContext extends AnchorContext {
  /** Gives the same object for every name of one file. */
  open(path: string): Promise<OpenFile>
  yieldIfBusy(): Promise<void> | undefined
}

export interface EditRequest {
  readonly filePath: string | undefined
  readonly items: readonly Item[]
  /** Take new text as it is, even where it looks like pasted rows. */
  readonly exact: boolean
}

/** Looking for the nearest rows takes a pass over the file, and a refusal lists no more problems than this anyway. */
const MAX_MISSES = 10

/** The plan leaves out the files that would not change. A refusal lists the items that failed. */
export async function planEdit(
  context: EditContext,
  request: EditRequest,
): Promise<{ changes: ChangeSet; files: OpenFile[] }> {
  const planner = new Planner(context, request.exact)
  const problems: LineworkError[] = []
  let misses = 0
  for (const [index, item] of request.items.entries()) {
    await context.yieldIfBusy()
    try {
      const path = item.file_path || request.filePath
      if (!path) throw new LineworkError('BAD_ARGUMENTS', '`file_path` is missing.')
      const operation = interpret(item)
      await planner.add(await context.open(path), operation)
    } catch (error) {
      if (!(error instanceof LineworkError)) throw error
      problems.push(
        request.items.length === 1
          ? error
          : new LineworkError(error.code, `edits[${index}]: ${error.message}`, error),
      )
      const givesUp =
        error.code === 'TOO_LARGE' || (error.code === 'NO_MATCH' && ++misses === MAX_MISSES)
      if (!givesUp || index === request.items.length - 1) continue
      const { code, message, places } = combineErrors(problems)
      throw new LineworkError(
        code,
        `${message}\nThe items after edits[${index}] were not checked.`,
        { places },
      )
    }
  }
  if (problems.length > 0) throw combineErrors(problems)

  const changes: FileChange[] = []
  for (const [file, draft] of planner.drafts) {
    await context.yieldIfBusy()
    const { warnings, moves, ...revision } = await draft.finish(() => context.yieldIfBusy())
    if (revision.content.equals(file.snapshot.content)) continue
    changes.push({ ...toFileChange(file, revision), moves })
    warnings.slice(0, 5).forEach((warning) => context.note(warning))
  }
  return { changes: new ChangeSet(changes), files: [...planner.drafts.keys()] }
}

class Planner {
  readonly drafts = new Map<OpenFile, Draft>()
  readonly #context: EditContext
  readonly #exact: boolean
  readonly #allowance = new SizeLimit()

  constructor(context: EditContext, exact: boolean) {
    this.#context = context
    this.#exact = exact
  }

  async add(file: OpenFile, operation: Operation): Promise<void> {
    const context = this.#context
    const draft = this.#draftOf(file)
    const typedLines = (text: string, from: number, to: number) =>
      splitText(this.#exact ? text : stripPastedAnchors(context, file, text, { from, to }))
    switch (operation.kind) {
      case 'replace': {
        const { from, to } = resolveRange(context, file, operation.range)
        return draft.splice(
          { from, to, lines: typedLines(operation.text, from, to) },
          { typed: true },
        )
      }
      case 'delete':
        return draft.splice({ ...resolveRange(context, file, operation.range), lines: [] })
      case 'insert': {
        const at = this.#locate(file, operation.destination)
        return draft.splice(
          { from: at, to: at, lines: typedLines(operation.text, at - 1, at + 1) },
          { typed: true, side: operation.destination.side },
        )
      }
      case 'indent': {
        const { from, to } = resolveRange(context, file, operation.range)
        return draft.splice({
          from,
          to,
          lines: this.#shift(file, { from, to }, operation.levels, indentUnit(file.document, from)),
        })
      }
      case 'literal':
        return this.#replaceLiteral(file, operation)
      default:
        return this.#transfer(file, operation)
    }
  }

  #replaceLiteral(file: OpenFile, operation: Extract<Operation, { kind: 'literal' }>): void {
    const within = operation.range
      ? resolveRange(this.#context, file, operation.range)
      : { from: 0, to: file.document.lineCount }
    const spans = findSpans(this.#context, file, within, { ...operation, exact: this.#exact })
    if (file.view.isBlank) {
      throw refusal(
        'NOT_READ',
        `You have not read ${file.document.name}. Check the rows that match, then repeat the edit.`,
        file,
        spans.slice(0, 10).map(linesOf),
      )
    }
    const text = spans[0]?.text ?? ''
    this.#allowance.spend(
      spans.length * text.length,
      spans.length * Math.max(1, text.split('\n').length - 1),
    )
    this.#draftOf(file).replaceSpans(spans)
  }

  async #transfer(
    file: OpenFile,
    operation: Extract<Operation, { kind: 'move' | 'copy' }>,
  ): Promise<void> {
    const source =
      operation.fromPath === undefined ? file : await this.#context.open(operation.fromPath)
    const range = resolveRange(this.#context, source, operation.range)
    const at = this.#locate(file, operation.destination)
    const movesWithin = operation.kind === 'move' && source === file
    if (movesWithin && at > range.from && at < range.to)
      throw refusal(
        'OVERLAP',
        'Lines cannot move into their own range. Pick an anchor outside it.',
        file,
        [{ from: at, to: at + 1 }],
      )

    const { levels } = operation
    // Going left removes the source's indentation; going right adds the destination's.
    const unit = () =>
      levels < 0 ? indentUnit(source.document, range.from) : indentUnit(file.document, at)
    const lines =
      levels !== 0
        ? this.#shift(source, range, levels, unit())
        : movesWithin
          ? range
          : this.#takeLines(source, range)
    const isIndented = () =>
      source.document.lines(range.from, range.to).some((line) => /^\s+\S/.test(line))
    if (
      source !== file &&
      isIndented() &&
      (indentUnit(source.document, range.from) === '\t') !==
        (indentUnit(file.document, at) === '\t')
    ) {
      this.#context.note(
        `${source.document.name} and ${file.document.name} differ in tabs and spaces. The lines kept their own indentation: check it.`,
      )
    }
    const movedFrom =
      operation.kind === 'move' && lines !== range
        ? { path: source.path, line: range.from }
        : undefined
    this.#draftOf(file).splice(
      { from: at, to: at, lines },
      { side: operation.destination.side, movedFrom },
    )
    if (operation.kind === 'move') this.#draftOf(source).splice({ ...range, lines: [] })
  }

  #shift(file: OpenFile, range: LineRange, levels: number, unit: string): string[] {
    this.#allowance.spend(Math.max(0, levels) * unit.length * sizeOf(range), 0)
    return shiftLines(this.#takeLines(file, range), levels, unit, range.from)
  }

  #takeLines({ document }: OpenFile, range: LineRange): string[] {
    this.#allowance.spend(document.content.slice(range.from, range.to).length, sizeOf(range))
    return document.lines(range.from, range.to)
  }

  /** The index of the line that new lines go above. */
  #locate(file: OpenFile, { side, anchor }: Destination): number {
    if (anchor !== '$')
      return resolvePlace(this.#context, file, anchor)[side === 'after' ? 'to' : 'from']
    if (side === 'after') return file.document.lineCount
    throw new LineworkError('BAD_ARGUMENTS', '"$" is the end of the file, and goes with `after`.')
  }

  #draftOf(file: OpenFile): Draft {
    if (!this.drafts.has(file)) this.drafts.set(file, new Draft(file))
    return this.drafts.get(file)!
  }
}
