/** What the arguments of an agent's own editing tool say that it does to a file. */
import { isUtf8 } from 'node:buffer'
import { resolve } from 'node:path'
import { ignoreRefusal } from '../../errors.ts'
import type { KnownEdit } from '../../history/observe/own-part.ts'
import { realPath } from '../../system/files/paths.ts'
import { Content } from '../../text/content.ts'

export type Fields = Readonly<Record<string, unknown>>

/** `foundText` is the file as the agent read it just before it wrote, if it tells. */
export function knownEditOf(input: Fields, cwd: string, foundText: string | undefined): KnownEdit {
  return {
    async apply(path, content) {
      if (typeof input.command === 'string') return applyPatch(input.command, cwd, path, content)
      const edits: Fields[] = Array.isArray(input.edits) ? input.edits : [input]
      return edits.reduce<Content | undefined>((now, edit) => now && replace(now, edit), content)
    },
    // Decoding has lost the bytes of any other encoding.
    found: (like) =>
      foundText && isUtf8(like.bytes) && !foundText.includes('\uFFFD')
        ? withText(like, asRaw(foundText.replace(/^\uFEFF/, ''), like))
        : undefined,
  }
}

/** Only an exact match counts, since each agent has its own rules for a loose one. */
function replace(content: Content, edit: Fields): Content | undefined {
  const { old_string: oldText, new_string: newText } = edit
  if (typeof oldText !== 'string' || typeof newText !== 'string' || oldText === '') return undefined
  const parts = content.rawText(0, content.lineCount).split(asRaw(oldText, content))
  const fits = parts.length === 2 || (parts.length > 2 && (edit.replace_all || edit.allow_multiple))
  return fits ? withText(content, parts.join(asRaw(newText, content))) : undefined
}

/** `text` as `rawText` would give it, if it stood in that content. */
function asRaw(text: string, content: Content): string {
  const lines = text.includes('\r') ? text : text.replaceAll('\n', content.endingNear(0))
  return content.bomLength === 2 ? lines : Buffer.from(lines).toString('latin1')
}

function withText(content: Content, raw: string): Content {
  return new Content(
    Buffer.concat([content.bytes.subarray(0, content.bomLength), content.rawBytes(raw)]),
  )
}

async function applyPatch(
  patch: string,
  cwd: string,
  path: string,
  content: Content,
): Promise<Content | undefined> {
  const { readPatch } = await import('../../patch/parse/parse.ts')
  const { patchText } = await import('../../patch/text.ts')
  try {
    const [file, ...others] = readPatch(patch).files.filter(
      ({ oldPath }) => realPath(resolve(cwd, oldPath)) === path,
    )
    if (!file || others.length > 0 || file.action === 'create' || file.action === 'delete')
      return undefined
    if (file.hunks.length === 0) return content
    const exactly = { name: path, fuzz: 0, isOriginal: () => false, hasOriginalBytes: () => false }
    const patched = await patchText(content, file.hunks, exactly)
    return patched.notes.length === 0 ? patched.content : undefined
  } catch (error) {
    return ignoreRefusal(error)
  }
}
