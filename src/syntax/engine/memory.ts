/** A tree is freed only when its small JavaScript handle is collected, and nothing tells the collector how much that would free. */

/** A tree takes about thirty bytes for each character. */
const CHARACTERS_BETWEEN_COLLECTIONS = 1_000_000
const MAX_RESIDENT_BYTES = 512 * 1024 * 1024

let parsedCharacters = 0
let collector: (() => void) | undefined

export function countParsed(characters: number): void {
  parsedCharacters += characters
}

/** Nodes hold their tree until their finalizers have run, so each collection frees the trees whose nodes the last one found. */
export function releaseTrees(): void {
  if (parsedCharacters < CHARACTERS_BETWEEN_COLLECTIONS) return
  parsedCharacters = 0
  collect()
}

export function collect(): void {
  if (!collector) {
    // On the command line, this flag would void Node's cache of its own compiled code, and double the start-up time.
    process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc')
    collector = process.getBuiltinModule('node:vm').runInNewContext('gc') as () => void
  }
  collector()
}

export function isBloated(): boolean {
  return process.memoryUsage.rss() > MAX_RESIDENT_BYTES
}
