/** A notebook's cells are opened as a text file of their own, `NAME.ipynb#cells`, which is on no disk. */
const CELLS = '#cells'

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path)

export const cellsPathOf = (path: string): string => path + CELLS

/** The notebook's path, if `path` names its cells. */
export function notebookPathOf(path: string): string | undefined {
  const notebook = path.slice(0, -CELLS.length)
  return path.endsWith(CELLS) && isNotebook(notebook) ? notebook : undefined
}
