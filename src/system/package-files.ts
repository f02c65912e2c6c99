import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

/** A file of this package: `built` once it is bundled, and `source` when a checkout runs the TypeScript as it is. */
export function packageFile({ built, source }: { built: string; source: string }): string {
  // The bundler moves this module into a chunk, so paths start from the package and not from here.
  const folder = dirname(createRequire(import.meta.url).resolve('dsh-linework/package.json'))
  return join(folder, import.meta.url.endsWith('.ts') ? source : built)
}
