/** Each operation takes the lock briefly to find its place, asks a server without it, and takes it again to show or to plan. */
import type { OpenFile } from '../../anchors/show.ts'
import type { FileChange } from '../../change/file-change.ts'
import type { Call } from '../../engine/call.ts'
import { renderPlaces } from '../../engine/hits.ts'
import { readerFor, showLocations, type Showing } from '../../engine/locations.ts'
import { withLock } from '../../engine/lock.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import type { PlanStep, ToolPlan } from '../../engine/tool.ts'
import { explainError, LineworkError } from '../../errors.ts'
import { serverKinds } from '../../lsp/catalog.ts'
import { Client } from '../../lsp/client.ts'
import { findCommand, remedyFor } from '../../lsp/discovery.ts'
import { MAX_DOCUMENT_BYTES } from '../../lsp/documents.ts'
import { askFormat, changeOf } from '../../lsp/edits.ts'
import { findDeclarations, hasGrammar, isCode, MAX_FILES_PARSED } from '../../lsp/fallback.ts'
import { filesMentioning } from '../../lsp/mentions.ts'
import { covers, MAX_MENTIONS_OPENED, unopened } from '../../lsp/project-requests.ts'
import {
  findDefinition,
  findHover,
  findProblems,
  findUses,
  listSymbols,
  searchSymbols,
  type Location,
} from '../../lsp/queries.ts'
import { askRename, findLeftOut, UnreadableFile, type SymbolRename } from '../../lsp/rename.ts'
import type { LanguageServer, RequestContext } from '../../lsp/server.ts'
import {
  newNameFor,
  parseSymbol,
  resolveTarget,
  wordPattern,
  type Target,
} from '../../lsp/target.ts'
import { displayPath } from '../../system/files/paths.ts'
import { truncateList } from '../../text/words.ts'
import type { LspParameters, LspValue } from './lsp.ts'
import { withRenames } from './move-files.ts'

const LIST: Showing = { most: 250 }
const SHORT_LIST: Showing = { most: 50 }
/** A definition's first lines usually hold its signature. */
const DEFINITIONS: Showing = { most: 20, below: 3 }
const MAX_PROJECTS_SEARCHED = 4
const MAX_FILES_NAMED = 5
const GUESSED = 'With no server, this is from the syntax tree, matched by name only.'

type Writing = 'rename' | 'format'

export function queryServer(given: LspParameters, call: Call): Promise<LspValue> {
  return new Operations(given, call)[
    given.operation as Exclude<LspParameters['operation'], Writing>
  ]()
}

export function planServerEdit(given: LspParameters, call: Call): Promise<PlanStep<LspValue>> {
  return new Operations(given, call)[given.operation as Writing]()
}

class Operations {
  readonly #given: LspParameters
  readonly #call: Call
  readonly #client: Client

  constructor(given: LspParameters, call: Call) {
    if (!call.files.isLocal)
      throw new LineworkError(
        'UNSUPPORTED',
        'These files are not on this machine, so no language server can read them. Use grep.',
      )
    this.#given = given
    this.#call = call
    this.#client = new Client(call, readerFor(call))
  }

  async definition(): Promise<LspValue> {
    const target = await this.#target()
    const { path, name } = target
    const ask = () =>
      this.#client.ask(path, (server, context) => findDefinition(server, context, target))
    return this.#showOrGuess(DEFINITIONS, path, ask, async () => {
      const others = (
        await filesMentioning({ folder: this.#call.root, name }, this.#call.signal)
      ).filter((other) => other !== path && isCode(other))
      return (await this.#declarationsIn([path, ...others])).filter(({ label }) => label === name)
    })
  }

  references(): Promise<LspValue> {
    return this.#uses('references')
  }

  implementation(): Promise<LspValue> {
    return this.#uses('implementation')
  }

  async hover(): Promise<LspValue> {
    const target = await this.#target()
    return {
      files: [],
      text:
        (await this.#client.ask(target.path, (server, context) =>
          findHover(server, context, target),
        )) || `The server knows nothing of ${target.name} there.`,
    }
  }

  async symbols(): Promise<LspValue> {
    const { file_path } = this.#given
    const given =
      file_path === undefined
        ? this.#require('symbol', 'or `file_path`')
        : (this.#given.symbol ?? '')
    const symbol = parseSymbol(given).name || given
    if (file_path === undefined) return this.#searchSymbols(symbol)
    const { path, document } = await this.#file()
    const ask = async () =>
      named(
        await this.#client.ask(path, (server, context) =>
          listSymbols(server, context, path, document),
        ),
        symbol,
      )
    return this.#showOrGuess(LIST, path, ask, async () =>
      named(await this.#declarationsIn([path]), symbol),
    )
  }

  async diagnostics(): Promise<LspValue> {
    const { path, document } = await this.#file()
    const { locations, gap } = await this.#client.ask(path, (server, context) =>
      findProblems(server, context, path, document),
    )
    const shown = await this.#show(locations, SHORT_LIST)
    if (gap === undefined) return shown
    if (locations.length === 0)
      return { ...shown, text: `Nothing found, but the check may be partial. ${gap}` }
    this.#call.notes.add(gap)
    return shown
  }

  async rename(): Promise<PlanStep<LspValue>> {
    const given = this.#require('new_name')
    const target = await this.#target()
    const newName = newNameFor(target, given)
    this.#requireWritable(target.path)
    const ask = this.#askProject(target, async (server, context, mentions) => {
      const { edits, renames } = await askRename(server, context, target, newName, mentions)
      return {
        edits,
        renames,
        leftOut: await findLeftOut(server, context, target, edits, await mentions),
      }
    })
    const {
      answer: { edits, renames, leftOut },
      unread,
    } = await ask.catch(async (error: unknown) => {
      throw (error instanceof UnreadableFile && (await this.#whyUnread(error.path))) || error
    })
    // Once its encoding is named, such a file can be renamed with the rest.
    for (const path of unread) {
      const cause = await this.#whyUnread(path)
      if (cause?.code === 'ENCODING')
        throw new LineworkError(
          'ENCODING',
          `A file that holds the name could be missed. ${cause.message}`,
        )
    }
    const taken = edits
      .filter(({ document }) => wordPattern(newName).test(document.text()))
      .map(({ path }) => path)
    const followUp = async () => {
      if (taken.length > 0)
        this.#call.notes.add(
          `The word ${newName} was already in ${this.#list(taken)}. Check that the two do not clash.`,
        )
      await this.#noteRemains(target, leftOut)
    }
    return this.#plan({ edits, renames }, { followUp })
  }

  async format(): Promise<PlanStep<LspValue>> {
    const { path, document } = await this.#file()
    this.#requireWritable(path)
    const edits = await this.#client.ask(path, (server, context) =>
      askFormat(server, context, path, document),
    )
    return this.#plan({ edits, renames: [] }, { isFormatting: true })
  }

  async status(): Promise<LspValue> {
    const { settings, root, servers, policyKey } = this.#call
    const lines = serverKinds(settings).map((kind) => {
      const command = findCommand(kind, root)
      if (!command) return `${kind.name}: ${remedyFor(kind)}`
      const running = servers.running(policyKey).filter((server) => server.kind.name === kind.name)
      const states = running.map(({ root: folder, activity, watcher }) => {
        return `${activity.current ? `busy (${activity.current})` : 'running'} in ${displayPath(root, folder)}${watcher.isPartial ? ', not all of which is watched' : ''}`
      })
      return `${kind.name}: ${command[0]}, ${states.join('; ') || 'not started'}`
    })
    return {
      files: [],
      text: lines.join('\n') || 'Every server is switched off in the setting lsp.servers.',
    }
  }

  /** Templates and documents hold names too, so files of every kind are searched. The code is named first. */
  async #noteRemains({ path, name }: Target, leftOut: readonly Location[]): Promise<void> {
    const { notes, settings } = this.#call
    const { places, total } = await showLocations(this.#call, leftOut, SHORT_LIST)
    if (total > 0)
      notes.add(
        `The server did not rename these references. Edit them if they should follow:\n${renderPlaces(places, total, settings, false)}`,
      )
    const left = without(await this.#client.mentionsOf(path, name, 'all files'), leftOut)
    left.sort((first, second) => Number(isCode(second)) - Number(isCode(first)))
    if (left.length > 0)
      notes.add(`The word ${name} is still in ${this.#list(left)}. Check whether it should be.`)
  }

  async #uses(operation: 'references' | 'implementation'): Promise<LspValue> {
    const target = await this.#target()
    const {
      answer: locations,
      mentions,
      unread,
      uncovered,
    } = await this.#askProject(target, (server, context, files) =>
      findUses(server, context, operation, target, files),
    )
    const { notes } = this.#call
    if (mentions.length > MAX_MENTIONS_OPENED)
      notes.add(
        `${mentions.length} files hold this name. Beyond ${MAX_MENTIONS_OPENED}, only the server's own index was searched.`,
      )
    if (unread.length > 0)
      notes.add(
        `The name is also in ${this.#list(unread)}, which could not be given to the server.`,
      )
    const unsearched = without(uncovered, locations)
    if (unsearched.length > 0)
      notes.add(`The name is also in ${this.#list(unsearched)}, which this server does not cover.`)
    const shown = await this.#show(
      locations.toSorted(
        (left, right) => Number(left.path > right.path) - Number(left.path < right.path),
      ),
      LIST,
    )
    // Even an unused symbol has its declaration, and "no references" would invite deleting it.
    if (operation === 'references' && locations.length === 0)
      return {
        ...shown,
        text: `The server sees no symbol ${target.name} there. Ask where it is declared, or use grep.`,
      }
    return shown
  }

  /** Only projects whose files hold the name are asked, so no server starts in vain. */
  async #searchSymbols(query: string): Promise<LspValue> {
    const { root, signal, notes } = this.#call
    const paths = await filesMentioning({ folder: root, name: query, loose: true }, signal)
    const groups = this.#client.groupByProject(paths)
    if (groups.length > MAX_PROJECTS_SEARCHED)
      notes.add(
        `${groups.length} projects hold this name, and only ${MAX_PROJECTS_SEARCHED} were searched. Use grep for the rest.`,
      )
    const unserved = paths.filter((path) => !this.#client.kindOf(path))
    const answers = await Promise.all(
      groups.slice(0, MAX_PROJECTS_SEARCHED).map(async (group) => {
        const locations = await this.#client
          .ask(group[0]!, (server, context) => searchSymbols(server, context, query, group))
          .catch((error: unknown) => this.#noteNoServer(error))
        if (!locations) unserved.push(...group)
        return locations ?? []
      }),
    )
    const guessed = named(await this.#declarationsIn(unserved.filter(isCode)), query)
    if (guessed.length > 0) notes.add(GUESSED)
    const locations = [...named(answers.flat(), query), ...guessed].toSorted(
      (left, right) => Number(right.label === query) - Number(left.label === query),
    )
    return {
      ...(await this.#show(locations, SHORT_LIST)),
      ...(guessed.length > 0 && { fromSyntax: true }),
    }
  }

  async #showOrGuess(
    showing: Showing,
    path: string,
    ask: () => Promise<Location[]>,
    guess: () => Promise<Location[]>,
  ): Promise<LspValue> {
    const locations = await (hasGrammar(path)
      ? ask().catch((error: unknown) => this.#noteNoServer(error))
      : ask())
    if (locations) return this.#show(locations, showing)
    this.#call.notes.add(GUESSED)
    return { ...(await this.#show(await guess(), showing)), fromSyntax: true }
  }

  #noteNoServer(error: unknown): undefined {
    if (!(error instanceof LineworkError) || error.code !== 'LSP_UNAVAILABLE') throw error
    this.#call.notes.add(error.message)
    return undefined
  }

  #declarationsIn(paths: readonly string[]): Promise<Location[]> {
    if (paths.length > MAX_FILES_PARSED)
      this.#call.notes.add(
        `Only ${MAX_FILES_PARSED} of the ${paths.length} files that hold this name were parsed.`,
      )
    return findDeclarations(paths, readerFor(this.#call), this.#call.signal)
  }

  /** The search for the files that hold the name runs while the server works. It is never remembered: the watcher does not see every change. */
  #askProject<Answer>(
    { path, name }: Target,
    ask: (
      server: LanguageServer,
      context: RequestContext,
      mentions: Promise<string[]>,
    ) => Promise<Answer>,
  ) {
    return this.#client.ask(path, async (server, context) => {
      const search = this.#client.mentionsOf(path, name, 'its language')
      const [answer, mentions] = await Promise.all([ask(server, context, search), search])
      return {
        answer,
        mentions,
        unread: unopened(server, mentions),
        uncovered: mentions.filter((other) => !covers(server, other)),
      }
    })
  }

  #whyUnread(path: string): Promise<LineworkError | undefined> {
    return withLock(this.#call, (openFiles) => this.#open(openFiles, path)).then(
      () => undefined,
      explainError,
    )
  }

  #list(paths: readonly string[]): string {
    return truncateList(
      paths.map((path) => displayPath(this.#call.root, path)),
      MAX_FILES_NAMED,
    )
  }

  async #show(locations: readonly Location[], showing: Showing): Promise<LspValue> {
    return { files: [], ...(await showLocations(this.#call, locations, showing)) }
  }

  #plan(
    { edits, renames }: SymbolRename,
    traits: Pick<ToolPlan, 'followUp' | 'isFormatting'>,
  ): PlanStep<LspValue> {
    return async (openFiles) => {
      const changes: FileChange[] = []
      for (const fileEdits of edits.toSorted((left, right) => (left.path < right.path ? -1 : 1))) {
        const change = changeOf(await openFiles.openReal(fileEdits.path), fileEdits)
        if (change) changes.push(change)
      }
      return {
        ...(await withRenames(openFiles, changes, renames)),
        value: { operation: this.#given.operation },
        choosesNames: true,
        ...traits,
      }
    }
  }

  /** `execute` checks it too, but only after the server's work. */
  #requireWritable(path: string): void {
    const denial = this.#call.access.denial(path)
    if (denial) throw denial
  }

  #file(): Promise<OpenFile> {
    return withLock(this.#call, (openFiles) => this.#open(openFiles))
  }

  async #target(): Promise<Target> {
    const symbol = this.#require('symbol')
    const target = await withLock(this.#call, async (openFiles) =>
      resolveTarget(openFiles, await this.#open(openFiles), this.#given.at, symbol),
    )
    const { name, positions } = target
    if (positions.length > 1 && this.#given.operation !== 'rename')
      this.#call.notes.add(`That line has ${name} ${positions.length} times; the first was taken.`)
    return target
  }

  async #open(openFiles: OpenFiles, path = this.#require('file_path')): Promise<OpenFile> {
    const file = await openFiles.open(path)
    if (file.document.content.bytes.length <= MAX_DOCUMENT_BYTES) return file
    throw new LineworkError(
      'TOO_LARGE',
      `${file.document.name} is over the ${MAX_DOCUMENT_BYTES >> 20} MiB that a language server is given. Use grep.`,
    )
  }

  #require(field: 'file_path' | 'symbol' | 'new_name', alternative?: string): string {
    const given = this.#given[field]
    if (given !== undefined) return given
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `${this.#given.operation} needs \`${field}\`${alternative ? ` ${alternative}` : ''}.`,
    )
  }
}

function without(paths: readonly string[], locations: readonly Location[]): string[] {
  const known = new Set(locations.map(({ path }) => path))
  return paths.filter((path) => !known.has(path))
}

/** Servers match loosely, each in its own way. */
function named(locations: readonly Location[], part = ''): Location[] {
  return locations.filter(({ label = '' }) => label.toLowerCase().includes(part.toLowerCase()))
}
