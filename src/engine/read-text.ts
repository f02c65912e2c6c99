/** Reads files as text without holding the store's lock, for slow work such as parsing. No anchor is involved. */
import { namedEncoding } from '../anchors/anchor-store.ts'
import type { TextFile } from '../anchors/show.ts'
import { ignoreRefusal } from '../errors.ts'
import { requireReadable } from '../system/files/access.ts'
import type { Content } from '../text/content.ts'
import type { Document } from '../text/document.ts'
import type { Call } from './call.ts'
import { decodeAs } from './encodings.ts'
import { withStoreLock } from './lock.ts'
import { requireFile } from './paths.ts'

async function decode(call: Call, path: string, content: Content): Promise<Document> {
  // Reading from the store needs no lock, but opening it does.
  if (!call.store.isOpen) await withStoreLock(call, { recovers: false }, async () => undefined)
  return decodeAs(call, path, content, namedEncoding(call.store, call.session.id, path))
}

/** Undefined for content that is not text in a known encoding. */
export function decodeText(
  call: Call,
  path: string,
  content: Content,
): Promise<Document | undefined> {
  return decode(call, path, content).catch(ignoreRefusal)
}

/** Refuses as opening the file under the lock would. */
export async function readText(call: Call, path: string): Promise<TextFile> {
  const snapshot = requireFile(
    call,
    path,
    await call.files.read(requireReadable(call.access, path)),
  )
  return { path, snapshot, document: await decode(call, path, snapshot.content) }
}
