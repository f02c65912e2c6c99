/** The owner and the extended attributes, which on Linux hold the ACL too. A file or folder that is made anew would lose them. */
import fs from 'node:fs'
import { createRequire } from 'node:module'
import type * as Xattr from '@napi-rs/xattr'
import { LineworkError, messageOf, tolerate } from '../../errors.ts'
import { statIfPresent } from './paths.ts'

/** Values in base64, by name. */
type Attributes = Readonly<Record<string, string>>

export interface Metadata {
  readonly uid: number
  readonly gid: number
  readonly attributes: Attributes
}

const isAcl = (name: string) => /^system\.(?:posix_acl_|nfs4_acl$)/.test(name)
/** These vouch for the old bytes, and the system drops or renews them on any write. */
const TIED_TO_CONTENT = /^security\.(?:capability|ima|evm)$/

const hasAttributes = process.platform === 'linux' || process.platform === 'darwin'
let library: typeof Xattr | undefined
const xattr = () => (library ??= createRequire(import.meta.url)('@napi-rs/xattr') as typeof Xattr)

/** Undefined on Windows, and for a path that has gone, which the recheck will find. */
export function readMetadata(path: string): Metadata | undefined {
  const status = process.platform === 'win32' ? undefined : statIfPresent(path)
  return (
    status && { uid: Number(status.uid), gid: Number(status.gid), attributes: readAttributes(path) }
  )
}

/** Gives them to a new file or folder that is open as `descriptor`, before it gets its `mode`. `target` is for the message. */
export function writeMetadata(
  { descriptor, path, mode }: { descriptor: number; path: string; mode: number },
  metadata: Metadata,
  target: string,
): void {
  keepOwner(descriptor, metadata, mode, target)
  writeAttributes(path, metadata.attributes, target)
}

/** Only root can give a file away, and some file systems have no owners. But another group must not get the rights of the old one. */
function keepOwner(descriptor: number, { uid, gid }: Metadata, mode: number, path: string): void {
  const status = fs.fstatSync(descriptor)
  const change = (user: number, group: number) =>
    tolerate(['EPERM', 'EINVAL', 'ENOTSUP'], () => fs.fchownSync(descriptor, user, group))
  if (status.gid !== gid) {
    change(-1, gid)
    const groupHasMore = ((mode >> 3) & ~mode & 0o7) !== 0
    if (groupHasMore && fs.fstatSync(descriptor).gid !== gid)
      throw accessWouldWiden(path, 'its group cannot be kept')
  }
  if (status.uid !== uid) change(uid, -1)
}

function readAttributes(path: string): Attributes {
  if (!hasAttributes) return {}
  const { listAttributesSync, getAttributeSync } = xattr()
  try {
    const names = listAttributesSync(path).filter((name) => !TIED_TO_CONTENT.test(name))
    return Object.fromEntries(
      names.map((name) => [name, getAttributeSync(path, name)?.toString('base64') ?? '']),
    )
  } catch {
    // The file system has none, or the file has gone.
    return {}
  }
}

/** Sets exactly this ACL, and as many of the other attributes as the system allows. */
function writeAttributes(path: string, attributes: Attributes, target: string): void {
  const inherited = Object.keys(readAttributes(path)).filter(
    (name) => isAcl(name) && !(name in attributes),
  )
  // The ACL goes last, since it may take away our own right to set the others.
  const names = [...Object.keys(attributes), ...inherited].toSorted(
    (left, right) => Number(isAcl(left)) - Number(isAcl(right)),
  )
  for (const name of names) {
    const value = attributes[name]
    try {
      if (value === undefined) xattr().removeAttributeSync(path, name)
      else xattr().setAttributeSync(path, name, Buffer.from(value, 'base64'))
    } catch (error) {
      if (isAcl(name))
        throw accessWouldWiden(target, `its ACL cannot be kept (${messageOf(error)})`)
    }
  }
}

function accessWouldWiden(path: string, cause: string): LineworkError {
  return new LineworkError(
    'READ_ONLY_FILE',
    `Replacing ${path} would open it to more people: ${cause}. Ask its owner to change it.`,
  )
}
