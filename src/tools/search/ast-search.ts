/** What `ast_grep` and `ast_edit` share: their arguments, and the search that is done before the store's lock is taken. */
import * as v from 'valibot'
import type { SeenFile } from '../../anchors/show.ts'
import { LineworkError } from '../../errors.ts'
import { displayPath } from '../../system/files/paths.ts'
import type { Call } from '../../engine/call.ts'
import type { Desk } from '../../engine/open-files.ts'
import { readablePath } from '../../engine/paths.ts'
import type { FileSearchResult } from '../../syntax/engine/search.ts'
import { languageNamed, languageOf } from '../../syntax/languages.ts'
import type * as Searching from '../../syntax/search.ts'
import { clip, count } from '../../text/words.ts'
import { searchScope } from '../../engine/hits.ts'

const LONGEST_PATTERN = 20_000
const MOST_REASONS_TOLD = 6
const MOST_NAMES_TOLD = 2

export const patternSchema = v.pipe(
  v.string(),
  v.regex(/\S/, 'must not be empty'),
  v.maxLength(LONGEST_PATTERN),
)
export const AST_ALIASES = { lang: 'language', query: 'pattern' }

/** The files that hold a pattern, or may. */
export class Survey {
  readonly query: Searching.Query
  readonly found: FileSearchResult
  readonly #call: Call
  readonly #scope: string
  readonly #isFolder: boolean

  private constructor(
    call: Call,
    query: Searching.Query,
    { scope, isFolder }: { scope: string; isFolder: boolean },
    found: FileSearchResult,
  ) {
    this.#call = call
    this.query = query
    this.#scope = scope
    this.#isFolder = isFolder
    this.found = found
  }

  /** A lone file is left for the desk to read, so it may be on another machine, and ignore files do not apply to it. */
  static async take(
    call: Call,
    given: { pattern: string; path?: string | undefined; language?: string | undefined },
    keep: number,
  ): Promise<Survey> {
    const query = {
      pattern: given.pattern,
      language: given.language ? languageNamed(given.language) : undefined,
      signal: call.signal,
    }
    const place = call.files.isLocal
      ? await searchScope(call, given.path)
      : { scope: await readablePath(call, given.path || '.'), isFolder: false }
    if (!place.isFolder)
      return new Survey(call, query, place, {
        matches: new Map(),
        undecoded: [place.scope],
        skipped: new Map(),
      })
    const { searchFolder } = await import('../../syntax/search.ts')
    const { complaint, ...found } = await searchFolder(
      { ...query, root: call.root, scope: place.scope },
      keep,
    )
    if (complaint !== undefined)
      call.notes.add(`Not everything could be searched: ${clip(complaint, 300)}`)
    return new Survey(call, query, place, found)
  }

  /** Undefined for a file of a folder that cannot be shown as text, which then counts as skipped. */
  async open(desk: Desk, path: string): Promise<SeenFile | undefined> {
    try {
      return await desk.openReal(path)
    } catch (error) {
      if (!this.#isFolder || !(error instanceof LineworkError)) throw error
      if (error.code !== 'NOT_FOUND')
        this.found.skipped.set(
          path,
          error.code === 'ENCODING' ? 'not UTF-8; read with `encoding` first' : 'not text',
        )
      return undefined
    }
  }

  /** Says what the pattern was taken for, which is the usual reason for finding nothing. Refuses a pattern that cannot have matched. */
  async explainNoMatch(): Promise<string> {
    const { explainFolderPattern, explainPattern } = await import('../../syntax/search.ts')
    const { query } = this
    const language = query.language ?? languageOf(this.#scope)!
    const kind = await (this.#isFolder
      ? explainFolderPattern({ ...query, root: this.#call.root, scope: this.#scope })
      : explainPattern({ ...query, language }, [language]))
    return `The pattern was read as one ${kind.replaceAll('_', ' ')}.`
  }

  noteSkipped(): void {
    const { skipped } = this.found
    if (skipped.size === 0) return
    const groups = [...Map.groupBy(skipped.keys(), (path) => skipped.get(path)!)]
    const reasons = groups.slice(0, MOST_REASONS_TOLD).map(([reason, paths]) => {
      const names = paths
        .slice(0, MOST_NAMES_TOLD)
        .map((path) => displayPath(this.#call.root, path))
      return `${names.join(', ')}${paths.length > names.length ? ` and ${paths.length - names.length} more` : ''} (${reason})`
    })
    this.#call.notes.add(
      `Skipped ${count(skipped.size, 'file')} that might match: ${reasons.join('; ')}${groups.length > reasons.length ? '; and others' : ''}.`,
    )
  }
}
