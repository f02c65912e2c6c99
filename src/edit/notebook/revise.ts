/** Writes a change to a notebook's lines back into its JSON. Only the sources that changed, and the list of cells, get new bytes. */
import { randomBytes } from 'node:crypto'
import type { Node } from 'jsonc-parser'
import { LineworkError } from '../../errors.ts'
import { addRun, type LineMap, type MatchedRun } from '../../text/line-map.ts'
import { withoutEnding, type Cell, type Notebook } from './notebook.ts'

export interface RevisedNotebook {
  readonly json: string
  /** From the old lines to those of the new notebook. */
  readonly lineMap: LineMap
  readonly removed: readonly Cell[]
}

/** A line after the change. If it is an old one, `run` has brought it from the index `before`. */
interface Row {
  readonly text: string
  readonly old?: { readonly run: MatchedRun; readonly before: number } | undefined
}

interface Draft {
  readonly marker: Row
  readonly type: string
  readonly cell: Cell | undefined
  readonly rows: Row[]
  /** For a new cell: the one that it was, in another notebook or with another type. */
  former?: Cell | undefined
}

/** What stands before the first item of a JSON list, between two, and after the last. */
interface ListStyle {
  readonly opening: string
  readonly separator: string
  readonly closing: string
}

const TYPED_MARKER = /^# ?%%(?: *\[(code|markdown|raw)\])?\s*$/

/**
 * `lineMap` says which of the new `lines` are old ones. A marker that lives on brings its cell along, and a typed one makes a new cell.
 * `arrived` are the cells from other notebooks, by the new lines of their markers.
 */
export function reviseNotebook(
  notebook: Notebook,
  lines: readonly string[],
  lineMap: LineMap,
  arrived: ReadonlyMap<number, Cell>,
): RevisedNotebook {
  const { json, cells, cellsNode } = notebook
  const drafts = draftCells(notebook, lines, lineMap, arrived)
  const writer = new CellWriter(notebook)
  const written = drafts.map((draft) => writer.write(draft))
  const kept = new Set(
    drafts.map(({ cell, former, type }) => cell ?? (former?.type === type && former)),
  )

  const runs: MatchedRun[] = []
  for (const [after, { old }] of drafts.flatMap(({ marker, rows }) => [marker, ...rows]).entries())
    if (old) addRun(runs, { ...old.run, before: old.before, after, count: 1 })
  return {
    json: replaceNode(json, cellsNode, writer.list(written, cellsNode, 1)),
    lineMap: runs,
    removed: cells.filter((cell) => !kept.has(cell)),
  }
}

function draftCells(
  { cells }: Notebook,
  lines: readonly string[],
  lineMap: LineMap,
  arrived: ReadonlyMap<number, Cell>,
): Draft[] {
  const rows: Row[] = lines.map((text) => ({ text }))
  for (const run of lineMap)
    for (let step = 0; step < run.count; step++)
      rows[run.after + step] = {
        text: lines[run.after + step]!,
        old: { run, before: run.before + step },
      }

  const cellAt = new Map(cells.map((cell) => [cell.line, cell]))
  const drafts: Draft[] = []
  for (const [line, row] of rows.entries()) {
    const cell = row.old && cellAt.get(row.old.before)
    // An old line of source stays source, even if it looks like a marker.
    const typed = row.old ? null : TYPED_MARKER.exec(row.text)
    if (cell || typed)
      drafts.push({
        marker: row,
        type: cell?.type ?? typed![1] ?? 'code',
        cell,
        rows: [],
        former: arrived.get(line),
      })
    else if (drafts.length > 0) drafts.at(-1)!.rows.push(row)
    else
      throw new LineworkError(
        'BAD_ARGUMENTS',
        'That would leave lines above the first cell. Start a cell with the line `# %% [code]` or `# %% [markdown]`.',
      )
  }
  const kept = new Set(drafts.map(({ cell }) => cell))
  for (const draft of drafts) {
    // A typed marker has replaced that of the cell whose first line follows it.
    const replaced = cellAt.get((draft.rows[0]?.old?.before ?? 0) - 1)
    if (!draft.cell && !kept.has(replaced)) draft.former ??= replaced
    // One empty line is an empty source, which has no lines.
    if (draft.rows.length === 1 && draft.rows[0]!.text === '') draft.rows.pop()
  }
  return drafts
}

/** Writes cells as JSON, in the notebook's own style. */
class CellWriter {
  readonly #notebook: Notebook
  /** One piece for each line of the notebook, and none for a marker. */
  readonly #pieces: readonly (string | undefined)[]
  /** Both are empty if the JSON is all on one line. */
  readonly #lineBreak: string
  readonly #indent: string

  constructor(notebook: Notebook) {
    const [, lineBreak = '', indent = ''] = /^\s*\{(\r?\n)([ \t]*)/.exec(notebook.json) ?? []
    this.#notebook = notebook
    this.#pieces = notebook.cells.flatMap(({ pieces }) => [undefined, ...pieces])
    this.#lineBreak = lineBreak
    this.#indent = indent
  }

  write({ type, cell, rows, former }: Draft): string {
    const { json } = this.#notebook
    const usualEnding = cell?.pieces[0]?.endsWith('\r\n') ? '\r\n' : '\n'
    const pieces = rows.map(({ text, old }, index) => {
      const piece = old ? this.#pieces[old.before]! : text
      if (index === rows.length - 1) return withoutEnding(piece)
      return piece.endsWith('\n') ? piece : piece + usualEnding
    })
    const filled = pieces.filter((piece) => piece !== '')
    if (!cell) return this.#create(type, filled, former)

    const { node, sourceNode } = cell
    const own = textOf(json, node)
    if (pieces.join('') === cell.pieces.join('')) return own
    const spellings = spellingsIn(json, sourceNode)
    const literals = filled.map(
      (piece) => spellings.get(piece) ?? JSON.stringify(piece).slice(1, -1),
    )
    const source =
      sourceNode.type === 'string'
        ? `"${literals.join('')}"`
        : this.list(
            literals.map((literal) => `"${literal}"`),
            sourceNode,
            3,
          )
    return replaceNode(own, { ...sourceNode, offset: sourceNode.offset - node.offset }, source)
  }

  /** `items` in place of those of the list `node`, which stands `depth` levels deep. */
  list(items: readonly string[], node: Node, depth: number): string {
    if (items.length === 0) return '[]'
    const { opening, separator, closing } = this.#styleOf(node, depth)
    const old = node.children!
    const gapBefore = (index: number) => {
      if (index === 0) return ''
      const next = old[index]
      return next ? this.#notebook.json.slice(endOf(old[index - 1]!), next.offset) : separator
    }
    return `[${opening}${items.map((item, index) => gapBefore(index) + item).join('')}${closing}]`
  }

  #styleOf(node: Node, depth: number): ListStyle {
    const { json } = this.#notebook
    const [first, second] = node.children!
    const opening = first ? json.slice(node.offset + 1, first.offset) : this.#newLine(depth + 1)
    return {
      opening,
      separator: second ? json.slice(endOf(first!), second.offset) : `,${opening}`,
      closing: first
        ? json.slice(endOf(node.children!.at(-1)!), endOf(node) - 1)
        : this.#newLine(depth),
    }
  }

  #newLine(depth: number): string {
    return this.#lineBreak + this.#indent.repeat(depth)
  }

  /** With its keys in the order in which Jupyter saves them. */
  #create(type: string, source: readonly string[], former: Cell | undefined): string {
    const { attachments, execution_count = null, metadata = {}, outputs = [] } = former?.data ?? {}
    const cell = {
      ...(type !== 'code' && { attachments }),
      cell_type: type,
      ...(type === 'code' && { execution_count }),
      ...(this.#notebook.needsIds && { id: randomBytes(4).toString('hex') }),
      metadata,
      ...(type === 'code' && { outputs }),
      source,
    }
    return JSON.stringify(cell, undefined, this.#indent).replaceAll('\n', this.#newLine(2))
  }
}

/** How each line of a source is spelled in the JSON, which can escape a character in more than one way. */
function spellingsIn(json: string, source: Node): Map<string, string> {
  const spellings = new Map<string, string>()
  for (const node of source.children ?? [source]) {
    const inner = textOf(json, node).slice(1, -1)
    const breaks = [...inner.matchAll(/\\./g)].filter(([escape]) => escape === '\\n')
    let start = 0
    for (const end of [...breaks.map(({ index }) => index + 2), inner.length]) {
      const literal = inner.slice(start, end)
      const piece = JSON.parse(`"${literal}"`) as string
      spellings.set(piece, literal)
      // The line may become the last one, or cease to be.
      const [other, spelled] = piece.endsWith('\n')
        ? [piece.slice(0, -1), literal.replace(/\\n$|\\u000a$/i, '')]
        : [`${piece}\n`, `${literal}\\n`]
      if (!spellings.has(other)) spellings.set(other, spelled)
      start = end
    }
  }
  return spellings
}

type Place = Pick<Node, 'offset' | 'length'>

const endOf = ({ offset, length }: Place) => offset + length

const textOf = (json: string, node: Place) => json.slice(node.offset, endOf(node))

function replaceNode(json: string, node: Place, text: string): string {
  return json.slice(0, node.offset) + text + json.slice(endOf(node))
}
