/** Searches a folder, or one document, for a pattern. */
import { extname } from 'node:path'
import { LineworkError } from '../errors.ts'
import type { Skipped } from '../search/skipped.ts'
import type { Place } from '../search/walk.ts'
import type { Document } from '../text/document.ts'
import { listCandidates, requiredWords } from './candidates.ts'
import { grammarFor, grammarsOf } from './dialects.ts'
import type { FileSearchResult, TextMatches } from './engine/search.ts'
import { languageOf, LANGUAGES, MAX_PARSED_BYTES, type Language } from './languages.ts'
import { runJob } from './pool.ts'

export const MAX_FILE_JOB_MS = 30_000
const MAX_SEARCH_MS = 120_000

export interface Query {
  readonly pattern: string
  /** Absent where each file's name decides. */
  readonly language: Language | undefined
  readonly signal: AbortSignal | undefined
}

export type FolderQuery = Query & Place & { readonly scope: string }

export async function searchFolder(
  query: FolderQuery,
  keep: number,
): Promise<Omit<FileSearchResult, 'skipped'> & { skipped: Skipped }> {
  const { pattern, language, signal } = query
  const words = requiredWords(pattern)
  // Asking about the pattern refuses a bad one at once, and starts the parser while ripgrep works.
  const [{ paths, skipped }] = await Promise.all([
    listCandidates(query, language, words[0]),
    explainPattern(query, language ? grammarsOf(language) : LANGUAGES),
  ])
  const { known = [], unknown = [] } = Object.groupBy(paths, (path) =>
    languageOf(path) ? 'known' : 'unknown',
  )
  const result = await runJob(
    'searchFiles',
    { pattern, language, paths: known, words, keep },
    { timeoutMs: MAX_SEARCH_MS, signal, isLong: true },
  )
  for (const [path, reason] of result.skipped) skipped.add(path, reason)
  for (const path of unknown) skipped.add(path, `no grammar for ${extname(path) || 'the name'}`)
  return { ...result, skipped }
}

/** What the pattern was taken for. Refuses one that parses in no language of the folder, where "no matches" would mislead. */
export async function explainFolderPattern(query: FolderQuery): Promise<string[]> {
  if (query.language) return explainPattern(query, grammarsOf(query.language))
  const { paths } = await listCandidates(query, undefined, undefined)
  if (paths.length === 0 && query.include)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      '`include` fits no file there, ignored ones aside. Fix it, or leave it out.',
    )
  const files = Map.groupBy(paths, languageOf)
  const languages = LANGUAGES.filter((language) => files.has(language)).toSorted(
    (left, right) => files.get(right)!.length - files.get(left)!.length,
  )
  if (languages.length === 0)
    throw new LineworkError(
      'UNSUPPORTED',
      `No file there is in a language with a grammar (${LANGUAGES.join(', ')}). Use grep.`,
    )
  return explainPattern(query, languages)
}

export function explainPattern(
  { pattern, language, signal }: Query,
  languages: readonly Language[],
): Promise<string[]> {
  return runJob(
    'explainPattern',
    { pattern, languages, isLanguageKnown: language !== undefined },
    { timeoutMs: MAX_FILE_JOB_MS, signal },
  )
}

export function searchDocument(
  document: Document,
  { pattern, language, signal }: Query,
  keep: number,
): Promise<TextMatches> {
  return runJob(
    'searchText',
    { pattern, ...sourceOf(document, language), keep },
    { timeoutMs: MAX_FILE_JOB_MS, signal },
  )
}

/** Refuses a document that cannot be parsed. */
export function sourceOf(
  document: Document,
  asked: Language | undefined,
): { language: Language; text: string } {
  const { name, content } = document
  if (content.bytes.length > MAX_PARSED_BYTES)
    throw new LineworkError(
      'TOO_LARGE',
      `${name} is over ${MAX_PARSED_BYTES >> 20} MiB, too large to parse. Use grep and edit.`,
    )
  const text = document.text()
  const language = grammarFor(name, text, asked)
  if (!language)
    throw new LineworkError(
      'UNSUPPORTED',
      `${name} has no grammar by its name. Pass \`language\` (${LANGUAGES.join(', ')}), or use grep and edit.`,
    )
  return { language, text }
}
