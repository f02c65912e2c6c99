/** Extended attributes, which on Linux hold a file's ACL too. A file that is replaced by a rename would lose them. */
import { createRequire } from 'node:module'
import type * as Xattr from '@napi-rs/xattr'
import { LineworkError, messageOf } from '../../errors.ts'

/** Values in base64, by name. */
export type Attributes = Readonly<Record<string, string>>

const isAcl = (name: string) => name === 'system.posix_acl_access' || name === 'system.nfs4_acl'
/** These vouch for the old bytes, and the system drops or renews them on any write. */
const TIED_TO_CONTENT = /^security\.(?:capability|ima|evm)$/

const hasAttributes = process.platform === 'linux' || process.platform === 'darwin'
const xattr = () => createRequire(import.meta.url)('@napi-rs/xattr') as typeof Xattr

export function readAttributes(path: string): Attributes {
  if (!hasAttributes) return {}
  const library = xattr()
  try {
    const names = library.listAttributesSync(path).filter((name) => !TIED_TO_CONTENT.test(name))
    return Object.fromEntries(
      names.map((name) => [name, library.getAttributeSync(path, name)?.toString('base64') ?? '']),
    )
  } catch {
    // The file system has none, or the file has gone, which the recheck will find.
    return {}
  }
}

/** Gives a staging file exactly this ACL, and as many of the other attributes as the system allows. `target` is for the message. */
export function writeAttributes(stagingPath: string, attributes: Attributes, target: string): void {
  const inherited = Object.keys(readAttributes(stagingPath)).filter(
    (name) => isAcl(name) && !(name in attributes),
  )
  // The ACL goes last, since it may take away our own right to set the others.
  const names = [...Object.keys(attributes), ...inherited].toSorted(
    (left, right) => Number(isAcl(left)) - Number(isAcl(right)),
  )
  for (const name of names) {
    const value = attributes[name]
    try {
      if (value === undefined) xattr().removeAttributeSync(stagingPath, name)
      else xattr().setAttributeSync(stagingPath, name, Buffer.from(value, 'base64'))
    } catch (error) {
      if (isAcl(name))
        throw accessWouldWiden(target, `its ACL cannot be kept (${messageOf(error)})`)
    }
  }
}

export function accessWouldWiden(path: string, cause: string): LineworkError {
  return new LineworkError(
    'READ_ONLY_FILE',
    `Replacing ${path} would open it to more people: ${cause}. Ask its owner to change it.`,
  )
}
