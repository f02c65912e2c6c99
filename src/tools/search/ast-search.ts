/** What `ast_grep` and `ast_edit` share: their arguments, and the search that is done before the store's lock is taken. */
import * as v from 'valibot'
import type { TextFile } from '../../anchors/show.ts'
import type { Call } from '../../engine/call.ts'
import { searchScope } from '../../engine/hits.ts'
import { readablePath } from '../../engine/paths.ts'
import { readText } from '../../engine/read-text.ts'
import { LineworkError } from '../../errors.ts'
import { Skipped } from '../../search/skipped.ts'
import type { FileSearchResult } from '../../syntax/engine/search.ts'
import { grammarFor } from '../../syntax/dialects.ts'
import { languageNamed } from '../../syntax/languages.ts'
import {
  explainFolderPattern,
  explainPattern,
  searchFolder,
  type FolderQuery,
} from '../../syntax/search.ts'

const MAX_PATTERN_LENGTH = 20_000

export const patternSchema = v.pipe(
  v.string(),
  v.regex(/\S/, 'must not be empty'),
  v.maxLength(MAX_PATTERN_LENGTH),
)

type Found = Omit<FileSearchResult, 'skipped'> & { readonly skipped: Skipped }

/** The files that hold a pattern, or may. */
export class AstSearch {
  readonly query: FolderQuery
  readonly found: Found
  readonly #call: Call
  readonly #isFolder: boolean

  private constructor(call: Call, query: FolderQuery, isFolder: boolean, found: Found) {
    this.#call = call
    this.query = query
    this.#isFolder = isFolder
    this.found = found
  }

  /** A lone file is left for `read`, so it may be on another machine, and ignore files do not apply to it. */
  static async take(
    call: Call,
    given: { pattern: string; path?: string; include?: string; language?: string },
    keep: number,
  ): Promise<AstSearch> {
    const language = given.language ? languageNamed(given.language) : undefined
    const { scope, isFolder } = call.files.isLocal
      ? await searchScope(call, given.path)
      : { scope: await readablePath(call, given.path || '.'), isFolder: false }
    const { root, signal } = call
    const query = { pattern: given.pattern, include: given.include, language, root, scope, signal }
    const found = isFolder
      ? await searchFolder(query, keep)
      : { matches: new Map(), undecoded: [scope], skipped: new Skipped(root) }
    return new AstSearch(call, query, isFolder, found)
  }

  /** Undefined for a file of a folder that cannot be shown as text, which then counts as skipped. */
  async read(path: string): Promise<TextFile | undefined> {
    try {
      return await readText(this.#call, path)
    } catch (error) {
      if (!this.#isFolder || !(error instanceof LineworkError)) throw error
      if (error.code !== 'NOT_FOUND')
        this.found.skipped.add(
          path,
          error.code === 'ENCODING' ? 'not UTF-8; read with `encoding` first' : 'not text',
        )
      return undefined
    }
  }

  /** Says what the pattern was taken for, which is the usual reason for finding nothing. Refuses a pattern that cannot have matched. */
  async explainNoMatch(): Promise<string> {
    const { query } = this
    const language = grammarFor(query.scope, '', query.language)!
    const kinds = await (this.#isFolder
      ? explainFolderPattern(query)
      : explainPattern({ ...query, language }, [language]))
    const joined = /\w\$+[A-Z]|\$[A-Z][A-Z0-9]*_?[a-z]/.test(query.pattern)
      ? ' A metavariable stands for a whole node, never for a part of a name.'
      : ''
    return `The pattern was read as one ${kinds.join(' or ').replaceAll('_', ' ')}.${joined}`
  }

  noteSkipped(): void {
    for (const note of this.found.skipped.notes()) this.#call.notes.add(note)
  }
}
