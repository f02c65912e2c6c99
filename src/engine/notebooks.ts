/**
 * A notebook's cells are opened as a text file of their own, `NAME.ipynb#cells`, which is on no disk. So anchors, what has been
 * seen, and every item of `edit` work on them as on any file. `toNotebookChanges` turns a change to that file into one to the JSON.
 */
import { positionOf } from '../anchors/names.ts'
import type { OpenFile } from '../anchors/show.ts'
import { ChangeSet } from '../change/change-set.ts'
import { inferChange, pathOfChange, type FileChange } from '../change/file-change.ts'
import type { Item } from '../edit/items.ts'
import type { Notebook } from '../edit/notebook/notebook.ts'
import { ignoreRefusal, LineworkError } from '../errors.ts'
import type { FileSnapshot } from '../system/files/port.ts'
import { Content } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import { count } from '../text/words.ts'

/** The part of `OpenFiles` that is needed here. */
interface Files {
  resolve(given: string): Promise<string>
  openReal(path: string): Promise<OpenFile>
  note(text: string): void
}

const CELLS = '#cells'
const parsed = new WeakMap<Content, Notebook | undefined>()

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path)

export const cellsPathOf = (path: string): string => path + CELLS

/** The notebook's path, if `path` names its cells. */
export function notebookPathOf(path: string): string | undefined {
  const notebook = path.slice(0, -CELLS.length)
  return path.endsWith(CELLS) && isNotebook(notebook) ? notebook : undefined
}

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
export async function aimAtCells(
  files: Files,
  filePath: string | undefined,
  items: readonly Item[],
): Promise<Item[]> {
  const aimed: Item[] = []
  for (const item of items) {
    const target = item.file_path || filePath
    const moved = item.move || item.copy
    const range = item.replace || item.delete || item.in
    const reference = item.after || item.before || range
    const file_path =
      (reference || item.old_string) && (await aim(files, target, reference, item.old_string))
    const from_path = moved && item.from_path && (await aim(files, item.from_path, moved))
    aimed.push({ ...item, ...(file_path && { file_path }), ...(from_path && { from_path }) })
  }
  return aimed
}

/** The path of the cells, unless the anchor, the quote or what the session has seen points to the JSON. */
async function aim(
  files: Files,
  given: string | undefined,
  reference: string | readonly string[] | undefined,
  quote?: string,
): Promise<string | undefined> {
  if (!given || !isNotebook(given)) return undefined
  // The planner refuses a file that cannot be opened, in its own words.
  const json = await files
    .resolve(given)
    .then((path) => files.openReal(path))
    .catch(ignoreRefusal)
  if (!json || !(await notebookOf(json.document))) return undefined
  const cells = await files.openReal(cellsPathOf(json.path))

  const position = positionOf(/^\s*(?:\d+:)?(\w*)/.exec([reference ?? ''].flat()[0] ?? '')![1]!)
  const holds = ({ view, document }: OpenFile) =>
    position === undefined
      ? quote !== undefined && document.text().includes(quote)
      : (view.lineOf(position) ?? view.formerLineOf(position)) !== undefined
  const isJson =
    holds(json) === holds(cells) ? cells.view.isBlank && !json.view.isBlank : holds(json)
  return isJson ? undefined : cells.path
}

/** `shownAs` has the changes to cells, by their notebooks' paths: a model is shown those rows, and not the JSON's. */
export async function toNotebookChanges(
  files: Files,
  changes: ChangeSet,
): Promise<{ changes: ChangeSet; shownAs?: Map<string, FileChange> }> {
  const paths = new Set(changes.paths)
  const isCells = (path: string) => notebookPathOf(path) !== undefined
  const takesFromCells = changes.files.some(({ moves }) => moves?.some(({ path }) => isCells(path)))
  if (![...paths].some(isCells) && !takesFromCells) return { changes }

  const { reviseNotebook } = await import('../edit/notebook/revise.ts')
  const real: FileChange[] = []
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
    const revised = reviseNotebook((await notebookOf(document))!, lines, change.lines)
    const content = new Content(document.encode(revised.json))
    if (content.equals(snapshot.content)) continue

    const version = { ...from, path, content: snapshot.content }
    real.push(inferChange(version, { ...version, content, encoding: document.encoding }))
    const cells = contentOf((await notebookOf(document.withContent(content)))!)
    shownAs.set(path, { from, to: { ...to, content: cells }, lines: revised.lineMap })
    if (revised.removed.length > 0)
      files.note(
        `${count(revised.removed.length, 'cell')} of ${document.name} went, with any outputs and metadata.`,
      )
  }
  return { changes: new ChangeSet(real), shownAs }
}
