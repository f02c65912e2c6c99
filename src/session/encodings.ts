import type { Settings } from '../settings.ts'

/** The encoding that the `encodings` setting gives a file. A glob without a slash matches the file's name in any folder. */
export async function configuredEncoding({ encodings }: Settings, name: string): Promise<string | undefined> {
  const rules = Object.entries(encodings)
  if (rules.length === 0) return undefined
  const { default: picomatch } = await import('picomatch')
  return rules.find(([glob]) => picomatch.isMatch(name, glob, { dot: true, basename: !glob.includes('/') }))?.[1]
}
