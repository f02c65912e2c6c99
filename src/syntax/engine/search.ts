/** Finds a pattern's matches, in files or in a text. */
import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'
import { systemCode } from '../../errors.ts'
import { kindOfBytes, NO_BOM } from '../../search/utf16.ts'
import { Content } from '../../text/content.ts'
import type { Position, Span } from '../../text/spans.ts'
import { grammarFor } from '../dialects.ts'
import { languageOf, MAX_PARSED_BYTES, type Language } from '../languages.ts'
import { trueMatches } from './extent.ts'
import { astGrep, grammarOf, parse, type Node } from './grammars.ts'
import { IN_MACROS } from './macros.ts'
import { countParsed, releaseTrees } from './memory.ts'
import { PatternReader, type Pattern } from './pattern.ts'

export interface Matches {
  readonly total: number
  /** Where the first ones are. */
  readonly spans: readonly Omit<Span, 'text'>[]
}

export interface TextMatches extends Matches {
  readonly mayBeInMacros: boolean
}

interface FileMatches extends Matches {
  /** Of the bytes that `spans` refer to. Files far past the first `keep` matches are only counted, and have none. */
  readonly digest?: string
}

export interface FileSearch {
  readonly pattern: string
  /** Absent where each file's name decides. */
  readonly language: Language | undefined
  readonly paths: readonly string[]
  /** A file that lacks one of these is not parsed. */
  readonly words: readonly string[]
  readonly keep: number
}

export interface FileSearchResult {
  readonly matches: Map<string, FileMatches>
  /** Files that only the session can turn into the right text, since it knows their encoding. */
  readonly undecoded: string[]
  /** Each with its reason. */
  readonly skipped: Map<string, string>
}

/** Bounds the trees that are alive at once. */
const BATCH_BYTES = 1_000_000

export async function searchFiles({
  pattern,
  language,
  paths,
  words,
  keep,
}: FileSearch): Promise<FileSearchResult> {
  const reader = new PatternReader(pattern, language !== undefined)
  const result: FileSearchResult = { matches: new Map(), undecoded: [], skipped: new Map() }
  const batches = new Map<Language, { files: Map<string, Content>; bytes: number }>()
  const totals = new Map<Language, number>()
  let running: Promise<void> | undefined

  // Two batches overlap, so that no core waits for the last file of one.
  const flush = async (batchLanguage: Language) => {
    const { files } = batches.get(batchLanguage)!
    batches.delete(batchLanguage)
    const isShown = (totals.get(batchLanguage) ?? 0) < keep
    const batch = searchBatch(
      batchLanguage,
      reader.read(batchLanguage)!,
      [...files.keys()],
      (path, { nodes, mayBeInMacros }) => {
        if (mayBeInMacros) result.skipped.set(path, IN_MACROS)
        const content = files.get(path)!
        countParsed(content.bytes.length)
        totals.set(batchLanguage, (totals.get(batchLanguage) ?? 0) + nodes.length)
        if (nodes.length > 0)
          result.matches.set(
            path,
            isShown
              ? { ...summarize(nodes, keep, content.bomLength > 0), digest: content.digest }
              : summarize(nodes, 0),
          )
      },
    )
    await running
    running = batch
    releaseTrees()
  }

  for (const path of paths) {
    const content = readSource(path)
    if (typeof content === 'string') {
      result.skipped.set(path, content)
      continue
    }
    const { bytes } = content
    const lacks = (tokens: readonly string[]) =>
      content.bomLength !== 2 && !tokens.every((token) => bytes.includes(token))
    const kind = kindOfBytes(bytes)
    if (kind === 'wide') result.skipped.set(path, NO_BOM)
    if (kind === 'wide' || lacks(words)) continue
    const header = languageOf(path) === 'c' ? bytes.toString('latin1') : ''
    const fileLanguage = grammarFor(path, header, language)!
    const reading = reader.read(fileLanguage)
    if (reading && lacks(reading.operators)) continue
    if (!reading) result.skipped.set(path, `the pattern does not parse as ${fileLanguage}`)
    else if (kind === 'binary') result.skipped.set(path, 'binary')
    else if (!isUtf8(bytes) || (pattern.includes('\n') && bytes.includes('\r\n')))
      result.undecoded.push(path)
    else {
      const batch = batches.get(fileLanguage) ?? { files: new Map(), bytes: 0 }
      batches.set(fileLanguage, batch)
      batch.files.set(path, content)
      batch.bytes += bytes.length
      if (batch.bytes > BATCH_BYTES) await flush(fileLanguage)
    }
  }
  for (const batchLanguage of batches.keys()) await flush(batchLanguage)
  await running
  return result
}

export function searchText({
  pattern,
  language,
  text,
  keep,
}: {
  pattern: string
  language: Language
  text: string
  keep: number
}): TextMatches {
  const reading = new PatternReader(pattern, true).require([language])
  const { nodes, mayBeInMacros } = trueMatches(
    reading,
    parse(language, text).findAll(reading.config),
  )
  return { ...summarize(nodes, keep), mayBeInMacros }
}

/** What the pattern is taken for, in the first of `languages` that it parses in. Refuses it if there is none. */
export function explainPattern({
  pattern,
  languages,
  isLanguageKnown,
}: {
  pattern: string
  languages: readonly Language[]
  isLanguageKnown: boolean
}): string[] {
  const { shapes } = new PatternReader(pattern, isLanguageKnown).require(languages)
  return [...new Set(shapes.map((shape) => ('kind' in shape ? shape.kind : 'node')))]
}

/** The file's content, or why there is none. */
function readSource(path: string): Content | string {
  try {
    return statSync(path).size > MAX_PARSED_BYTES
      ? `over ${MAX_PARSED_BYTES >> 20} MiB`
      : new Content(readFileSync(path))
  } catch (error) {
    return `unreadable, ${systemCode(error)}`
  }
}

/** ast-grep reads, parses and matches on every core. It may give its count of files before it has delivered them all. */
async function searchBatch(
  language: Language,
  pattern: Pattern,
  paths: string[],
  onMatches: (path: string, matches: ReturnType<typeof trueMatches>) => void,
): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>()
  let delivered = 0
  let expected = Infinity
  expected = await astGrep(language).findInFiles(
    grammarOf(language),
    { paths, matcher: pattern.config },
    (error, nodes) => {
      if (error) return reject(error)
      onMatches(nodes[0]!.getRoot().filename(), trueMatches(pattern, nodes))
      delivered++
      if (delivered === expected) resolve()
    },
  )
  if (delivered < expected) await promise
}

/** ast-grep counts a BOM as a column, and our rows have none. */
function summarize(nodes: readonly Node[], keep: number, hasBom = false): Matches {
  const positionOf = ({ line, column }: Position) => ({
    line,
    column: column - Number(hasBom && line === 0),
  })
  const spans = nodes.slice(0, keep).map((node) => {
    const { start, end } = node.range()
    return { start: positionOf(start), end: positionOf(end) }
  })
  return { total: nodes.length, spans }
}
