import { readdirSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { ancestorsOf, statIfPresent } from './paths.ts'

/** Why nothing is at a local path, where the cause is one that nobody can see. */
export function explainNotFound(path: string): string | undefined {
  const missing = [path, ...ancestorsOf(path)].findLast((candidate) => !statIfPresent(candidate))
  const name = basename(missing ?? '')
  if (!/\P{ASCII}/u.test(name) || !statIfPresent(dirname(missing!))?.isDirectory()) return undefined
  const twin = readdirSync(dirname(missing!)).find(
    (other) => other.normalize() === name.normalize(),
  )
  if (twin === undefined) return undefined
  if (twin === name) return 'has a name that is not UTF-8. Rename it.'
  const escaped = twin.replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
  return `is spelled with other code points on disk. Use "${escaped}" for ${name}.`
}
