/** `read` of a folder: its map. */
import * as v from 'valibot'
import type { Call } from '../../engine/call.ts'
import { LineworkError } from '../../errors.ts'
import { displayPath } from '../../system/files/paths.ts'
import { count } from '../../text/words.ts'

/** Paths are from the folder. */
export const mapSchema = v.object({
  totalFiles: v.number(),
  layout: v.array(v.string()),
  /** The most used first. `more` counts a file's other declarations. */
  declarations: v.array(
    v.object({ path: v.string(), names: v.array(v.string()), more: v.number() }),
  ),
  leftOut: v.array(v.string()),
})

export async function readFolder(call: Call, folder: string, symbol: string | undefined) {
  const path = displayPath(call.root, folder) || '.'
  if (symbol)
    throw new LineworkError(
      'NOT_A_FILE',
      `${path} is a folder, and \`symbol\` needs a file. Find the file with grep or lsp.`,
    )
  const { mapFolder } = await import('../../search/map/map.ts')
  const map = await mapFolder(call.root, folder, call.signal)
  return { path, offset: 1, totalLines: 0, anchors: [], lines: [], map }
}

export function renderMap(folder: string, map: v.InferOutput<typeof mapSchema>): string {
  const files = map.declarations.map(
    ({ path, names, more }) => `${path}: ${names.join(', ')}${more > 0 ? ` +${more}` : ''}`,
  )
  return [
    `${folder}/: map of ${count(map.totalFiles, 'file')}`,
    ...(map.totalFiles > 0 ? map.layout : []),
    ...(files.length > 0 ? ['Declarations, most used first:', ...files] : []),
    `(Left out: ${map.leftOut.join('; ')}. Read a subfolder, or a file with outline or symbol.)`,
  ].join('\n')
}
