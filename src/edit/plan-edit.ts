/** Turns the items of an `edit` call into one change over one or more files. */
import { FileAnchors } from '../anchors/file-anchors.ts'
import { toFileChange, type OpenFile } from '../anchors/show.ts'
import { ChangeSet } from '../change/change-set.ts'
import type { FileChange } from '../change/file-change.ts'
import { combineErrors, LineworkError, RaceError } from '../errors.ts'
import type { Plan } from '../history/plan.ts'
import { spansFor, type FileEdits } from '../lsp/edits.ts'
import type { ParsedFile } from '../syntax/declarations.ts'
import { newFileMode } from '../system/files/port.ts'
import { Content, EMPTY_CONTENT } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import { identityMap } from '../text/line-map.ts'
import { occurs } from '../text/occurrences.ts'
import { count } from '../text/words.ts'
import type { Placement } from './draft.ts'
import { FileItems, type FileContext } from './file-items.ts'
import { splitText, type Operation, type OperationOf } from './items.ts'
import { LineItems } from './line-items.ts'
import { findSpans } from './literal.ts'
import { checkNewText } from './new-text.ts'
import { notebookPathOf } from './notebook/paths.ts'
import type { PasteContext } from './pasted.ts'

export interface EditContext extends FileContext, PasteContext {
  /** The real path of a file that a model named. */
  resolve(given: string): Promise<string>
  /** Gives the same object each time. */
  openReal(path: string): Promise<OpenFile>
  decode(path: string, content: Content, named: undefined): Promise<Document>
}

/** An item, with what was found out for it before the lock was taken. */
export interface PreparedItem {
  readonly operation: Operation
  /** For `rename` and `remove`: the real paths, but for a final link. */
  readonly paths?: { readonly from: string; readonly to?: string }
  /** For an `old_string` in a folder: the files that may hold it. */
  readonly folder?: { readonly paths: readonly string[]; skip(path: string): void }
}

export interface EditRequest {
  /** An item that has failed already is its error. */
  readonly items: readonly (PreparedItem | LineworkError)[]
  /** By real path, the declarations of each file that needs them, or why they are not known. */
  readonly parsed: ReadonlyMap<string, ParsedFile | LineworkError>
  readonly importEdits: readonly FileEdits[]
  readonly exact: boolean
  /** How many lines that were never shown the whole call means to delete or replace. */
  readonly unseen: number | undefined
}

export interface EditPlan extends Plan {
  /** By each file's new path. */
  readonly placements: ReadonlyMap<string, readonly Placement[]>
  readonly isBrief: boolean
  /** A file that an item named, changed or not. */
  readonly firstFile: OpenFile | undefined
}

/** Looking for the nearest rows takes a pass over the file, and a refusal lists no more problems than this anyway. */
const MAX_MISSES = 10
const MAX_ITEMS_SHOWN_IN_FULL = 4
const MAX_WARNINGS = 5
/** Items that say which files there are come first, since the others may refer to those. A replacement goes along with lines that move, so it is next. */
const STAGES: Partial<Record<Operation['kind'], number>> = {
  rename: 0,
  remove: 0,
  create: 1,
  literal: 2,
}

/** The plan leaves out the files that would not change. A refusal lists the items that failed. */
export async function planEdit(context: EditContext, request: EditRequest): Promise<EditPlan> {
  const { items } = request
  const planner = new Planner(context, request)
  const problems = new Map<number, LineworkError>()
  const unconfirmed = new Map<number, number>()
  const refusal = () =>
    combineErrors(
      [...problems]
        .toSorted(([left], [right]) => left - right)
        .map(([index, error]) =>
          items.length === 1
            ? error
            : new LineworkError(error.code, `edits[${index}]: ${error.message}`, error),
        ),
    )
  const stageOf = (item: PreparedItem | LineworkError) =>
    ('operation' in item ? STAGES[item.operation.kind] : undefined) ?? 3
  const ordered = [...items.entries()].toSorted(
    ([, left], [, right]) => stageOf(left) - stageOf(right),
  )

  let misses = 0
  for (const [index, item] of ordered) {
    await context.yieldIfBusy()
    try {
      if (item instanceof LineworkError) throw item
      const unseen = await planner.add(item)
      const meant = 'unseen' in item.operation ? item.operation.unseen : undefined
      if (unseen > 0 && meant !== unseen) unconfirmed.set(index, unseen)
    } catch (error) {
      if (!(error instanceof LineworkError) || error instanceof RaceError) throw error
      problems.set(index, error)
      if (error.code === 'NO_MATCH') misses++
      const givesUp = error.code === 'TOO_LARGE' || misses === MAX_MISSES
      if (!givesUp || item === ordered.at(-1)![1]) continue
      const { code, message, places } = refusal()
      const rest = `The items after edits[${index}] were not checked.`
      throw new LineworkError(code, `${message}\n${rest}`, { places })
    }
  }
  const total = [...unconfirmed.values()].reduce((sum, unseen) => sum + unseen, 0)
  for (const [index, unseen] of request.unseen === total ? [] : unconfirmed) {
    const message = `This would drop ${count(unseen, 'line')} that you have not been shown. Read first or, if that is meant, give the item lines: ${unseen}.`
    problems.set(index, new LineworkError('NOT_SEEN', message))
  }
  if (problems.size > 0) throw refusal()
  return planner.finish()
}

class Planner {
  readonly #context: EditContext
  readonly #request: EditRequest
  readonly #lines: LineItems
  readonly #files: FileItems
  readonly #isBrief: boolean
  /** By path, each file that the call creates, as an empty one. */
  readonly #newFiles = new Map<string, OpenFile>()
  /** The text of each `create`. */
  readonly #createdTexts = new Map<OpenFile, string>()
  readonly #renames: string[] = []

  constructor(context: EditContext, request: EditRequest) {
    this.#context = context
    this.#request = request
    this.#isBrief = request.items.length > MAX_ITEMS_SHOWN_IN_FULL
    this.#files = new FileItems(context)
    this.#lines = new LineItems(
      {
        anchorStore: context.anchorStore,
        settings: context.settings,
        nameOf: context.nameOf,
        note: (text) => context.note(text),
        tryOpen: (path) => context.tryOpen(path),
        tryParsed: (file) => this.#tryParsed(file),
        parsedOf: (file) => this.#parsedOf(file),
      },
      { exact: request.exact, isBrief: this.#isBrief },
    )
  }

  /** Returns how many lines that were never shown it deletes or replaces. */
  async add({ operation, paths, folder }: PreparedItem): Promise<number> {
    const lines = this.#lines
    switch (operation.kind) {
      case 'replace':
        return lines.replace(await this.#open(operation.path), operation)
      case 'delete': {
        const file = await this.#open(operation.path)
        return operation.ranges.reduce((sum, range) => sum + lines.delete(file, range), 0)
      }
      case 'insert':
        await lines.insert(await this.#open(operation.path), operation)
        break
      case 'indent':
        lines.indent(await this.#open(operation.path), operation)
        break
      case 'literal':
        if (folder) await this.#replaceInFolder(folder, operation)
        else await lines.replaceText(await this.#open(operation.path), operation)
        break
      case 'create':
        return this.#files.countUnseenAt(await this.#create(operation))
      case 'rename':
      case 'remove':
        await this.#files.add(paths!.from, paths!.to)
        if (paths!.to) this.#renames.push(paths!.to)
        break
      default: {
        const source = await this.#open(operation.fromPath)
        const file = await this.#open(operation.path, { mayCreate: true })
        if ((this.#newFiles.get(file.path) ?? file) !== file)
          throw new LineworkError(
            'OVERLAP',
            `${operation.path} could mean the file that goes or the one that is created. Make two calls.`,
          )
        for (const range of operation.ranges) lines.transfer(source, range, file, operation)
      }
    }
    return 0
  }

  async finish(): Promise<EditPlan> {
    const context = this.#context
    const { drafts } = this.#lines
    const { leaving, pruneFolders, folderModes } = this.#files
    const firstFile = drafts.keys().next().value
    for (const path of this.#renames) await this.#files.requireFree(path)
    for (const edits of this.#request.importEdits) {
      if (this.#files.isRemoved(edits.path)) continue
      const file = await context.openReal(edits.path)
      this.#lines.draftOf(file).replaceSpans(spansFor(file, edits), { isOptional: true })
    }

    // Keyed by old path, so that an edit and a rename of one file become one record.
    const changes = new Map<string, FileChange>()
    const created: FileChange[] = []
    const placements = new Map<string, readonly Placement[]>()
    for (const [path, { from, newPath }] of leaving) {
      const to = newPath === undefined ? undefined : { ...from, path: newPath }
      changes.set(path, { from, to, lines: to ? identityMap(from.content.lineCount) : [] })
    }
    for (const [file, draft] of drafts) {
      await context.yieldIfBusy()
      const isNew = this.#newFiles.get(file.path) === file
      const path = isNew || !leaving.has(file.path) ? file.path : leaving.get(file.path)!.newPath
      if (path === undefined) {
        if (!draft.addsText) continue
        const message = `The call both edits and removes ${file.document.name}. Keep one.`
        throw new LineworkError('OVERLAP', message)
      }
      const finished = await draft.finish(this.#tryParsed(file), () => context.yieldIfBusy())
      for (const warning of finished.warnings.slice(0, MAX_WARNINGS)) context.note(warning)
      const { from, to, lines } = toFileChange(file, finished)
      const change = { to: { ...to!, path }, lines, moves: finished.moves }
      placements.set(path, finished.placements)
      // A file that only `create` fills gets its text exactly, as from `write`.
      const text = draft.claims.length <= 1 ? this.#createdTexts.get(file) : undefined
      if (text !== undefined) change.to.content = new Content(file.document.encode(text))
      if (isNew) created.push(change)
      else changes.set(file.path, { ...change, from })
    }
    return {
      changes: new ChangeSet([...changes.values(), ...created]).withoutNoOps(),
      pruneFolders,
      folderModes,
      placements,
      isBrief: this.#isBrief,
      firstFile,
    }
  }

  /** A path means the file that was there before the call; failing that, the one that the call puts there. */
  async #open(given: string, { mayCreate = false } = {}): Promise<OpenFile> {
    const context = this.#context
    const path = await context.resolve(given)
    if ((await context.read(notebookPathOf(path) ?? path)).kind !== 'absent')
      return context.openReal(path)
    const renamed = this.#files.leaving.values().find(({ newPath }) => newPath === path)
    if (renamed) return context.openReal(renamed.from.path)
    return this.#newFiles.get(path) ?? (mayCreate ? this.#newFile(path) : context.openReal(path))
  }

  /** It is on no disk yet, so its snapshot has no version. */
  async #newFile(path: string): Promise<OpenFile> {
    const content = EMPTY_CONTENT
    const file: OpenFile = {
      path,
      snapshot: { kind: 'file', content, mode: newFileMode() },
      document: await this.#context.decode(path, content, undefined),
      view: new FileAnchors(content),
    } as OpenFile
    this.#newFiles.set(path, file)
    return file
  }

  /** Returns the real path. */
  async #create({ path: given, text: typed }: OperationOf<'create'>): Promise<string> {
    const path = await this.#context.resolve(given)
    await this.#files.requireFree(path)
    if (this.#newFiles.has(path))
      throw new LineworkError('OVERLAP', `Two items create ${given}. Keep one.`)
    const text = this.#request.exact ? typed : await checkNewText(this.#context, typed)
    const file = await this.#newFile(path)
    const { claims } = this.#lines.draftOf(file)
    if (text === '') return path
    this.#createdTexts.set(file, text)
    const ending = text.includes('\r\n') ? '\r\n' : undefined
    const report = this.#request.items.length > 1 && { isQuiet: true, summary: 'your text' }
    claims.push({ from: 0, to: 0, lines: splitText(text), ending, isTyped: true, ...report })
    return path
  }

  async #replaceInFolder(
    folder: NonNullable<PreparedItem['folder']>,
    operation: OperationOf<'literal'>,
  ): Promise<void> {
    const context = this.#context
    const { exact } = this.#request
    const newText = exact ? operation.newText : await checkNewText(context, operation.newText)
    const oldText = operation.oldText.replaceAll('\r\n', '\n')
    let isFound = false
    for (const path of folder.paths) {
      if (this.#files.isRemoved(path)) continue
      const file = await context.tryOpen(path)
      if (!file) folder.skip(path)
      if (!file || !occurs(file.document.text(), oldText)) continue
      const whole = { from: 0, to: file.document.lineCount }
      this.#lines.addSpans(file, findSpans(context, file, whole, { ...operation, newText, exact }))
      this.#lines.draftOf(file).hasQuietSpans = true
      isFound = true
    }
    if (!isFound)
      throw new LineworkError(
        'NO_MATCH',
        `old_string is in no file that was searched in ${operation.path}. Look for it with grep.`,
      )
  }

  #tryParsed(file: OpenFile): ParsedFile | undefined {
    const parsed = this.#request.parsed.get(file.path)
    if (!parsed || parsed instanceof LineworkError || this.#newFiles.get(file.path) === file)
      return undefined
    if (parsed.document.content.equals(file.document.content)) return parsed
    throw new RaceError(`${file.document.name} keeps changing while it is parsed. Try again.`)
  }

  #parsedOf(file: OpenFile): ParsedFile {
    const parsed = this.#tryParsed(file)
    if (parsed) return parsed
    const failure = this.#request.parsed.get(file.path)
    if (failure instanceof LineworkError && failure.code !== 'NOT_FOUND') throw failure
    throw new LineworkError(
      'NO_MATCH',
      `Names refer to the files before the call, and there was no ${file.document.name} then. Use its old path, or after: "$".`,
    )
  }
}
