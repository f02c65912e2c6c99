/** Prints files in git's format. */
import { hunkHeader, NO_NEWLINE } from '../change/unified.ts'
import { PLAIN_MODE } from '../system/git/objects.ts'
import { quoteName } from '../text/git-quoting.ts'
import { formatBinaryHunk } from './binary.ts'
import { toBytes, type FilePatch, type PatchHunk } from './model.ts'

/** Whether `formatPatch` can print the file without looking at the tree. */
export function isPrintable({ action, hunks, binary, withoutContent }: FilePatch): boolean {
  if (action === 'uncopy' || withoutContent || (binary && !binary.forward)) return false
  return hunks.every((hunk) => hunk.oldStart !== undefined)
}

export function formatPatch(files: readonly FilePatch[]): Buffer {
  return toBytes(files.map(formatFile).join(''))
}

function formatFile(file: FilePatch): string {
  const { action, oldPath, newPath, oldMode, newMode, oldId, newId, hunks, binary } = file
  const moves = action === 'rename' || action === 'copy'
  const oldName = quoteName(`a/${moves ? oldPath : newPath}`)
  const newName = quoteName(`b/${newPath}`)
  const lines = [`diff --git ${oldName} ${newName}`]
  if (action === 'create') lines.push(`new file mode ${newMode ?? PLAIN_MODE}`)
  else if (action === 'delete') lines.push(`deleted file mode ${oldMode ?? PLAIN_MODE}`)
  else if (oldMode && newMode && oldMode !== newMode)
    lines.push(`old mode ${oldMode}`, `new mode ${newMode}`)
  if (moves)
    lines.push(`${action} from ${quoteName(oldPath)}`, `${action} to ${quoteName(newPath)}`)
  if (oldId && newId)
    lines.push(`index ${oldId}..${newId}${oldMode && oldMode === newMode ? ` ${oldMode}` : ''}`)
  if (binary) {
    const data = [binary.forward, binary.backward].filter((hunk) => hunk !== undefined)
    return [...lines, 'GIT binary patch', data.map(formatBinaryHunk).join('')].join('\n')
  }
  // A tab marks the end of a name that holds a space.
  const label = (name: string) => (name.includes(' ') ? `${name}\t` : name)
  if (hunks.length > 0) {
    lines.push(`--- ${action === 'create' ? '/dev/null' : label(oldName)}`)
    lines.push(`+++ ${action === 'delete' ? '/dev/null' : label(newName)}`)
  }
  // A rename or a mode that went both ways may leave nothing to say.
  return lines.length === 1 ? '' : `${lines.join('\n')}\n${hunks.map(formatHunk).join('')}`
}

function formatHunk({ oldStart = 0, newStart = 0, heading, rows }: PatchHunk): string {
  const rangeOf = (from: number, otherSign: string) => ({
    from,
    to: from + rows.filter((row) => row[0] !== otherSign).length,
  })
  const body = rows.map((row) => (row.endsWith('\n') ? row : `${row}\n${NO_NEWLINE}\n`)).join('')
  const header = hunkHeader({ before: rangeOf(oldStart, '+'), after: rangeOf(newStart, '-') })
  return `${header}${heading ? ` ${heading}` : ''}\n${body}`
}
