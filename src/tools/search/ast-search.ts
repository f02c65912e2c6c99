/** What `ast_grep` and `ast_edit` share: their arguments, and the search that is done before the store's lock is taken. */
import * as v from 'valibot'
import type { TextFile } from '../../anchors/show.ts'
import type { Call } from '../../engine/call.ts'
import { searchScope } from '../../engine/hits.ts'
import { readablePath } from '../../engine/paths.ts'
import { readText } from '../../engine/read-text.ts'
import { LineworkError } from '../../errors.ts'
import type { FileSearchResult } from '../../syntax/engine/search.ts'
import { languageNamed, languageOf } from '../../syntax/languages.ts'
import {
  explainFolderPattern,
  explainPattern,
  searchFolder,
  type Query,
} from '../../syntax/search.ts'
import { displayPath } from '../../system/files/paths.ts'
import { clip, count, truncateList } from '../../text/words.ts'

const MAX_PATTERN_LENGTH = 20_000
const MAX_REASONS_TOLD = 6
const MAX_NAMES_TOLD = 2

export const patternSchema = v.pipe(
  v.string(),
  v.regex(/\S/, 'must not be empty'),
  v.maxLength(MAX_PATTERN_LENGTH),
)
export const AST_ALIASES = { lang: 'language', query: 'pattern' }

/** The files that hold a pattern, or may. */
export class AstSearch {
  readonly query: Query
  readonly found: FileSearchResult
  readonly #call: Call
  readonly #scope: string
  readonly #isFolder: boolean

  private constructor(
    call: Call,
    query: Query,
    { scope, isFolder }: { scope: string; isFolder: boolean },
    found: FileSearchResult,
  ) {
    this.#call = call
    this.query = query
    this.#scope = scope
    this.#isFolder = isFolder
    this.found = found
  }

  /** A lone file is left for `read`, so it may be on another machine, and ignore files do not apply to it. */
  static async take(
    call: Call,
    given: { pattern: string; path?: string | undefined; language?: string | undefined },
    keep: number,
  ): Promise<AstSearch> {
    const query = {
      pattern: given.pattern,
      language: given.language ? languageNamed(given.language) : undefined,
      signal: call.signal,
    }
    const place = call.files.isLocal
      ? await searchScope(call, given.path)
      : { scope: await readablePath(call, given.path || '.'), isFolder: false }
    if (!place.isFolder)
      return new AstSearch(call, query, place, {
        matches: new Map(),
        undecoded: [place.scope],
        skipped: new Map(),
      })
    const { stderr, ...found } = await searchFolder(
      { ...query, root: call.root, scope: place.scope },
      keep,
    )
    if (stderr !== undefined)
      call.notes.add(`Not everything could be searched: ${clip(stderr, 300)}`)
    return new AstSearch(call, query, place, found)
  }

  /** Undefined for a file of a folder that cannot be shown as text, which then counts as skipped. */
  async read(path: string): Promise<TextFile | undefined> {
    try {
      return await readText(this.#call, path)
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
    const reasons = groups.slice(0, MAX_REASONS_TOLD).map(([reason, paths]) => {
      const names = paths.map((path) => displayPath(this.#call.root, path))
      return `${truncateList(names, MAX_NAMES_TOLD)} (${reason})`
    })
    this.#call.notes.add(
      `Skipped ${count(skipped.size, 'file')} that might match: ${reasons.join('; ')}${groups.length > reasons.length ? '; and others' : ''}.`,
    )
  }
}
