/**
 * Another agent's edit may wait for approval, and a person may save the file meanwhile. The edit's arguments tell the two apart:
 *
 *     from --edit--> expected --person--> to      becomes      start --edit--> to
 */
import { isUtf8 } from 'node:buffer'
import { inferChange, type FileChange, type FileVersion } from '../../change/file-change.ts'
import type { Content } from '../../text/content.ts'
import { applyOver } from './own-changes.ts'

/** What a call says of its edit to the file at `path`. Each answer is undefined where it cannot tell. */
export interface KnownEdit {
  /** What it makes of this content. */
  apply(path: string, content: Content): Promise<Content | undefined>
  /** The content that the agent says it found, in the layout of `like`. */
  found(like: Content): Content | undefined
}

/** The change without what someone else saved before the edit. Undefined if the two cannot be parted. */
export async function ownPartOf(
  file: FileChange,
  edit: KnownEdit,
): Promise<FileChange | undefined> {
  const { from, to } = file
  // An agent that cannot read a file's encoding rewrites other lines too, and an undo must bring those back.
  if (
    from?.kind !== 'file' ||
    to?.kind !== 'file' ||
    isUtf8(from.content.bytes) !== isUtf8(to.content.bytes)
  )
    return file
  const withContent = (content: Content): FileVersion => ({ ...from, content })
  const expected = await edit.apply(from.path, from.content)
  if (!expected) {
    const found = edit.found(from.content)
    return !found || isAlike(found, from.content) ? file : inferChange(withContent(found), to)
  }
  if (isAlike(expected, to.content)) return file
  const start = applyOver(withContent(expected), from, withContent(to.content))
  if (!start || start === 'overlap') return undefined
  const again = await edit.apply(from.path, start.content)
  return again && isAlike(again, to.content) ? inferChange(start, to) : undefined
}

/** Agents trim the ends of lines and change line endings as they write. */
function isAlike(left: Content, right: Content): boolean {
  if (left.lineCount === 0 || right.lineCount === 0) return left.lineCount === right.lineCount
  const linesOf = (content: Content) => content.rawText(0, content.lineCount).trimEnd().split('\n')
  const [lefts, rights] = [linesOf(left), linesOf(right)]
  return (
    lefts.length === rights.length &&
    lefts.every((line, index) => line.trimEnd() === rights[index]!.trimEnd())
  )
}
