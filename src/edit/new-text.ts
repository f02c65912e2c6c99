import type { OpenFile } from '../anchors/show.ts'
import { requireNoControlCharacters } from './control-characters.ts'
import { stripRowsOfOtherFiles, type PasteContext } from './pasted.ts'

/** The checks of typed text that do not depend on where in `target` it goes. A new file has no `target`. */
export function checkNewText(
  context: PasteContext,
  text: string,
  target?: OpenFile,
): Promise<string> {
  requireNoControlCharacters(text, target?.document.content)
  return stripRowsOfOtherFiles(context, text, target)
}
