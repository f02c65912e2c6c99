/**
 * A Jupyter notebook (nbformat 4), and its cells as plain lines:
 *
 *     # %% [markdown]     <- a marker stands for the cell itself: its type, id, metadata and outputs
 *     # Title
 *     # %% [code]
 *     print(1)
 */
import { findNodeAtLocation, parseTree, type Node } from 'jsonc-parser'

export interface Cell {
  readonly type: string
  /** Its source, as lines with their endings. The last has none, and is empty if the source ends in a line break. */
  readonly pieces: readonly string[]
  readonly outputs: readonly unknown[]
  /** All of its JSON. */
  readonly data: Readonly<Record<string, unknown>>
  /** The index of its marker among the lines. */
  readonly line: number
  readonly node: Node
  readonly sourceNode: Node
}

export interface Notebook {
  /** The file's text, with its BOM and its own line endings. */
  readonly json: string
  readonly cellsNode: Node
  readonly cells: readonly Cell[]
  /** From nbformat 4.5 on, every cell must have an id. */
  readonly needsIds: boolean
  readonly lines: readonly string[]
}

/** Undefined for a text that is not valid JSON, or not such a notebook. */
export function parseNotebook(json: string): Notebook | undefined {
  const text = json.replace(/^\uFEFF/, ' ')
  const data = parseJson(text)
  if (!Array.isArray(data?.cells)) return undefined
  const cellsNode = findNodeAtLocation(parseTree(text)!, ['cells'])!
  // Of two equal keys the tree gives the first, and Jupyter takes the last.
  if (cellsNode.children?.length !== data.cells.length) return undefined

  const cells: Cell[] = []
  const lines: string[] = []
  for (const [index, cell] of data.cells.entries()) {
    const node = cellsNode.children![index]!
    const parts: unknown[] = [cell?.source].flat()
    const isValid =
      /^\w+$/.test(cell?.cell_type ?? '') && parts.every((part) => typeof part === 'string')
    if (!isValid) return undefined
    const source = parts.join('')
    const pieces = source === '' ? [] : source.split(/(?<=\n)/)
    if (source.endsWith('\n')) pieces.push('')
    cells.push({
      type: cell.cell_type,
      pieces,
      outputs: Array.isArray(cell.outputs) ? cell.outputs : [],
      data: cell,
      line: lines.length,
      node,
      sourceNode: findNodeAtLocation(node, ['source'])!,
    })
    lines.push(`# %% [${cell.cell_type}]`)
    for (const piece of pieces) lines.push(withoutEnding(piece).replaceAll('\0', '\u2400'))
  }
  return { json, cellsNode, cells, needsIds: Number(data.nbformat_minor) >= 5, lines }
}

export const withoutEnding = (piece: string): string => piece.replace(/\r?\n$/, '')

function parseJson(text: string) {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
