/** A tree is freed only when its small JavaScript handle is collected, and nothing tells the collector how much that would free. */
import { setImmediate } from 'node:timers/promises'

/** A tree takes about fifty bytes for each character. */
const CHARACTERS_BETWEEN_COLLECTIONS = 2_000_000
const MOST_RESIDENT_BYTES = 512 * 1024 * 1024

let parsedCharacters = 0

export function countParsed(characters: number): void {
  parsedCharacters += characters
}

export async function releaseTrees(): Promise<void> {
  if (parsedCharacters < CHARACTERS_BETWEEN_COLLECTIONS) return
  parsedCharacters = 0
  // The nodes hold their tree until their finalizers have run, which is on a later turn of the event loop.
  for (let round = 0; round < 2; round++) {
    globalThis.gc?.()
    await setImmediate()
  }
}

export function isBloated(): boolean {
  return process.memoryUsage.rss() > MOST_RESIDENT_BYTES
}
