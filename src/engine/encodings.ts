import type { FileVersion } from '../change/file-change.ts'
import type { Settings } from '../settings.ts'
import { displayPath } from '../system/files/paths.ts'
import type { Store } from '../system/store/store.ts'
import type { Content } from '../text/content.ts'
import { Document, looksLikeUtf8 } from '../text/document.ts'
import type { CallContext } from './call.ts'

/** The encoding that the `encodings` setting gives a file. A glob without a slash matches the file's name in any folder. */
export async function configuredEncoding(
  { encodings }: Settings,
  name: string,
): Promise<string | undefined> {
  const rules = Object.entries(encodings)
  if (rules.length === 0) return undefined
  const { default: picomatch } = await import('picomatch')
  return rules.find(([glob]) =>
    picomatch.isMatch(name, glob, { dot: true, basename: !glob.includes('/') }),
  )?.[1]
}

/**
 * The one rule for a file's encoding. A BOM decides. Else the encoding that the session named, or the settings, holds, unless
 * the bytes are valid UTF-8 beyond ASCII that Linework did not write in another encoding. Else it is UTF-8.
 */
export async function decodeAs(
  { root, settings, store }: CallContext,
  path: string,
  content: Content,
  named: string | undefined,
): Promise<Document> {
  const name = displayPath(root, path)
  const encoding = named ?? (await configuredEncoding(settings, name))
  const isCertain =
    encoding !== undefined &&
    looksLikeUtf8(content) &&
    store.metadata(`legacy ${content.digest}`) !== undefined
  return Document.open(name, content, encoding, isCertain)
}

/** Short text in a legacy encoding can be valid UTF-8 by chance. Bytes that we wrote are marked, or the next edit would mix encodings. */
export function markIfMistakable(store: Store, written: FileVersion | undefined): void {
  if (written?.encoding && written.encoding !== 'utf-8' && looksLikeUtf8(written.content))
    store.setMetadata(`legacy ${written.content.digest}`, 1)
}
