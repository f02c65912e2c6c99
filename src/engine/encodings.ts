import type { FileChange } from '../history/plan.ts'
import type { Settings } from '../settings.ts'
import type { Store } from '../system/store/store.ts'
import type { Content } from '../text/content.ts'
import { looksLikeUtf8 } from '../text/document.ts'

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

/** Short text in a legacy encoding can be valid UTF-8 by chance. Bytes that we wrote are marked, or the next edit would mix encodings. */
export function markIfMistakable(store: Store, { after, encoding = 'utf-8' }: FileChange): void {
  if (after && encoding !== 'utf-8' && looksLikeUtf8(after.content))
    store.setFact(`legacy ${after.content.digest}`, 1)
}

export function isMarkedLegacy(store: Store, content: Content): boolean {
  return looksLikeUtf8(content) && store.fact(`legacy ${content.digest}`) !== undefined
}
