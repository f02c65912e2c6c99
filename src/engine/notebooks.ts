/**
 * Joins notebooks to the tools. Their cells are opened as a text file of their own, so anchors, what has been
 * seen, and every item of `edit` work on them as on any file. `toNotebookChanges` turns a change to that file into one to the JSON.
 */
import { positionOf } from '../anchors/names.ts'
import type { OpenFile } from '../anchors/show.ts'
import type { RangeReference } from '../anchors/verify.ts'
import { ChangeSet } from '../change/change-set.ts'
import { inferChange, pathOfChange, type FileChange } from '../change/file-change.ts'
import type { Operation } from '../edit/items.ts'
import type { Cell, Notebook } from '../edit/notebook/notebook.ts'
import { cellsPathOf, isNotebook, notebookPathOf } from '../edit/notebook/paths.ts'
import type { EditPlan, EditRequest } from '../edit/plan-edit.ts'
import { ignoreRefusal, LineworkError } from '../errors.ts'
import { isName } from '../syntax/names.ts'
import type { FileSnapshot } from '../system/files/port.ts'
import { Content } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import { count } from '../text/words.ts'
import type { ToolPlan } from './tool.ts'

/** The part of `OpenFiles` that is needed here. */
interface Files {
  resolve(given: string): Promise<string>
  openReal(path: string): Promise<OpenFile>
  note(text: string): void
}

const parsed = new WeakMap<Content, Notebook | undefined>()

/** Undefined for any other file, and for a notebook that is not valid. */
export async function notebookOf(document: Document): Promise<Notebook | undefined> {
  if (!isNotebook(document.name)) return undefined
  const { parseNotebook } = await import('../edit/notebook/notebook.ts')
  if (!parsed.has(document.content))
    parsed.set(document.content, parseNotebook(document.verbatim()))
  return parsed.get(document.content)
}

export async function cellsSnapshot({ snapshot, document }: OpenFile): Promise<FileSnapshot> {
  const notebook = await notebookOf(document)
  if (notebook) return { ...snapshot, content: contentOf(notebook) }
  throw new LineworkError('NOT_TEXT', `${document.name} is not a valid notebook. Read it again.`)
}

function contentOf({ lines }: Notebook): Content {
  return new Content(Buffer.from(lines.map((line) => `${line}\n`).join('')))
}

/** Points each item that is meant for a notebook's cells, and not for its JSON, at them. */
export async function aimAtCells(files: Files, request: EditRequest): Promise<EditRequest> {
  const items: EditRequest['items'][number][] = []
  for (const item of request.items) {
    const isLineItem = 'operation' in item && !item.folder
    items.push(
      isLineItem ? { ...item, operation: await aimOperation(files, item.operation) } : item,
    )
  }
  return { ...request, items }
}

async function aimOperation(files: Files, operation: Operation): Promise<Operation> {
  const aimed = async (reference: RangeReference | undefined, quote?: string) => ({
    ...operation,
    path: await aim(files, operation.path, reference, quote),
  })
  switch (operation.kind) {
    case 'replace':
    case 'indent':
      return aimed(operation.range)
    case 'literal':
      return aimed(operation.range, operation.oldText)
    case 'delete':
      return aimed(operation.ranges[0])
    case 'insert':
      return aimed(operation.destination.place)
    case 'move':
    case 'copy':
      return {
        ...operation,
        path: await aim(files, operation.path, operation.destination.place),
        fromPath: await aim(files, operation.fromPath, operation.ranges[0]),
      }
    default:
      return operation
  }
}

/** The path of the cells, unless the anchor, the quote or what the session has seen points to the JSON. */
async function aim(
  files: Files,
  given: string,
  reference: RangeReference | undefined,
  quote?: string,
): Promise<string> {
  const [anchor = ''] = [reference ?? []].flat()
  if (!isNotebook(given) || isName(anchor)) return given
  // The planner refuses a file that cannot be opened, in its own words.
  const json = await files
    .resolve(given)
    .then((path) => files.openReal(path))
    .catch(ignoreRefusal)
  if (!json || !(await notebookOf(json.document))) return given
  const cells = await files.openReal(cellsPathOf(json.path))

  const position = positionOf(/^\s*(?:\d+:)?(\w*)/.exec(anchor)![1]!)
  const holds = ({ view, document }: OpenFile) =>
    position === undefined
      ? quote !== undefined && document.text().includes(quote)
      : (view.lineOf(position) ?? view.formerLineOf(position)) !== undefined
  const isJson =
    holds(json) === holds(cells) ? cells.view.isBlank && !json.view.isBlank : holds(json)
  return isJson ? given : cells.path
}

/** `shownAs` has the changes to cells, by their notebooks' paths: a model is shown those rows, and not the JSON's. */
export async function toNotebookChanges(
  files: Files,
  { changes, placements }: Pick<EditPlan, 'changes' | 'placements'>,
): Promise<Pick<ToolPlan, 'changes' | 'placements' | 'shownAs'>> {
  const paths = new Set(changes.paths)
  const isCells = (path: string) => notebookPathOf(path) !== undefined
  const takesFromCells = changes.files.some(({ moves }) => moves?.some(({ path }) => isCells(path)))
  if (![...paths].some(isCells) && !takesFromCells) return { changes }

  const { reviseNotebook } = await import('../edit/notebook/revise.ts')
  const arrivals = new Map<FileChange, Map<number, Cell>>()
  for (const change of changes.files.filter((each) => isCells(pathOfChange(each))))
    arrivals.set(change, await arrivedCells(files, change))
  const moved = new Set([...arrivals.values()].flatMap((cells) => [...cells.values()]))
  const real: FileChange[] = []
  const kept = new Map(placements)
  const shownAs = new Map<string, FileChange>()
  for (const change of changes.files) {
    const path = notebookPathOf(pathOfChange(change))
    if (!path) {
      real.push({ ...change, moves: change.moves?.filter((move) => !isCells(move.path)) })
      continue
    }
    const { from, to } = change
    if (paths.has(path) || !from || from.path !== to?.path)
      throw new LineworkError(
        'OVERLAP',
        "A call that edits a notebook's cells cannot also change it as a file. Make two calls.",
      )
    const { document, snapshot } = await files.openReal(path)
    const lines = (await files.openReal(from.path)).document.withContent(to.content).lines()
    const revised = reviseNotebook(
      (await notebookOf(document))!,
      lines,
      change.lines,
      arrivals.get(change)!,
    )
    const content = new Content(document.encode(revised.json))
    if (content.equals(snapshot.content)) continue

    const version = { ...from, path, content: snapshot.content }
    real.push(inferChange(version, { ...version, content, encoding: document.encoding }))
    const cells = contentOf((await notebookOf(document.withContent(content)))!)
    // A cell of one empty line comes back as one of none, and the lines below it shift.
    if (cells.lineCount !== lines.length) kept.delete(from.path)
    shownAs.set(path, { from, to: { ...to, content: cells }, lines: revised.lineMap })
    const gone = revised.removed.filter((cell) => !moved.has(cell)).length
    if (gone > 0)
      files.note(
        `${count(gone, 'cell')} of ${document.name} went or changed type, and lost any outputs.`,
      )
  }
  return { changes: new ChangeSet(real), placements: kept, shownAs }
}

/** The cells whose markers a change has moved in, by their new lines. */
async function arrivedCells(files: Files, { moves = [] }: FileChange): Promise<Map<number, Cell>> {
  const arrived = new Map<number, Cell>()
  for (const { path, lines } of moves) {
    const source = notebookPathOf(path)
    const notebook = source && (await notebookOf((await files.openReal(source)).document))
    for (const cell of notebook ? notebook.cells : []) {
      const run = lines.find(
        ({ before, count: size }) => cell.line >= before && cell.line < before + size,
      )
      if (run) arrived.set(run.after + cell.line - run.before, cell)
    }
  }
  return arrived
}
