/**
 * Finds the files into which a command has copied the text of a secret or ignored file, as `cp .env notes.txt` does.
 *
 * The lines that each command added are compared with those files as they were at the time. So after
 * `cp config.example config.local`, the ignored copy does not make the example private.
 */
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { commandOfEntry } from '../backstory/shell/commands.ts'
import {
  actionOf,
  changedHunks,
  contentsOf,
  pathOfChange,
  pathsOfChange,
  type FileChange,
} from '../change/file-change.ts'
import { systemCode } from '../errors.ts'
import { History } from '../history/history.ts'
import type { IgnoreRules } from '../history/ignore-rules.ts'
import { REPOSITORY_NAMES } from '../history/observe/scope.ts'
import { isInside } from '../system/files/paths.ts'
import { isSecretFile, isTemplate, originalOf } from '../system/files/secrets.ts'
import { Content } from '../text/content.ts'
import type { CallContext } from './call.ts'

/** These keep the search short, since it mostly runs under the store's lock. docs/undo.md states them. */
const MAX_LISTED_NAMES = 3000
const MAX_SOURCE_BYTES = 1024 * 1024
const MAX_BYTES_OF_ALL_SOURCES = 4 * MAX_SOURCE_BYTES
const MAX_COMMANDS_PER_FILE = 30
const MAX_BYTES_OF_ONE_HISTORY = 16 * 1024 * 1024
/** A shorter line of a secret file, such as `PORT=80`, may stand in another file by chance. */
const MIN_TELLING_LENGTH = 16
const MIN_LINE_LENGTH = 3
const PRIVATE_KEY = /^-----BEGIN [A-Z ]*PRIVATE KEY|-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----$/
const NULS_OR_BOM = /\0+|\xEF\xBB\xBF|\xFF\xFE|\xFE\xFF/g

export interface Tree {
  readonly top: string
  readonly rules: IgnoreRules
  /** Also true for a file that was ignored earlier. */
  readonly isIgnored: (path: string) => boolean
}

/** One version of a secret or ignored file, which the commands numbered `first` to `last` could read. */
interface Source {
  readonly lineCount: number
  readonly isSecret: boolean
  readonly first: number
  readonly last: number
}

interface Sources {
  /** Those that hold each line. */
  readonly byLine: ReadonlyMap<string, readonly Source[]>
  /** Their first lines, by `endOf`. */
  readonly firstLines: ReadonlyMap<string, readonly string[]>
  /** Their last lines that have no ending, by `startOf`. */
  readonly openLines: ReadonlyMap<string, readonly string[]>
}

/** Those of `files` that hold such text on either side. */
export function findCopies(
  call: CallContext,
  files: readonly FileChange[],
  tree: Tree,
): FileChange[] {
  const history = new History(call.store)
  const paths = files.flatMap(pathsOfChange)
  const writes = [
    ...history.writesOfCommands(paths),
    ...history.deletionsByCommands(paths),
  ].toSorted((left, right) => left.entry - right.entry)
  if (writes.length === 0) return []
  const commands = [...new Set(writes.map(({ entry }) => entry))]
  const start = [
    ...commands.flatMap((id) => foldersNamedIn(commandOfEntry(call, id) ?? '', call.root)),
    tree.top,
    ...writes.map(({ file }) => dirname(pathOfChange(file))),
  ]
  const sources = indexSources(call, history, tree, start, commands[0]!)
  const byPath = Map.groupBy(writes, ({ file }) => pathOfChange(file))
  return files.filter((file) => {
    const own = pathsOfChange(file).flatMap((path) => byPath.get(path) ?? [])
    const copied = new Set<string>()
    let room = MAX_BYTES_OF_ONE_HISTORY
    for (const { entry, file: write } of own.slice(-MAX_COMMANDS_PER_FILE).toReversed()) {
      const read = () => {
        room -= (write.to ?? write.from)!.content.bytes.length
        return [...copiedLines(write, entry, sources), ...linesCopiedBefore(write, entry, sources)]
      }
      if (room > 0) for (const line of unlessGone(read)) copied.add(line)
    }
    const linesOfFile = () => contentsOf(file).flatMap((content) => linesOf(content))
    return copied.size > 0 && holdsAny(unlessGone(linesOfFile), copied, sources)
  })
}

/** A source's first or last line counts anywhere in a line, since text may have been joined to both of its ends. */
function holdsAny(
  lines: readonly string[],
  copied: ReadonlySet<string>,
  { firstLines, openLines }: Sources,
): boolean {
  const edges = [...firstLines.values(), ...openLines.values()]
    .flat()
    .filter((edge) => copied.has(edge))
  return lines.some((line) => copied.has(line) || edges.some((edge) => line.includes(edge)))
}

/** It is a copy if it adds nothing but lines of one source, or all of them. Of a secret file, one long line is enough. */
function copiedLines(write: FileChange, command: number, sources: Sources): string[] {
  if (!write.to) return []
  const { content } = write.to
  // After a rename, the old name no longer tells what the file holds.
  const isEdit = actionOf(write) === 'edited'
  const written = isEdit
    ? changedHunks(write).flatMap(({ after }) => linesOf(content, after))
    : linesOf(content)
  const open = isEdit ? openLineOf(write.from!.content) : ''
  const newPartOf = (line: string) =>
    line.startsWith(open) && !sources.byLine.has(line) ? line.slice(open.length).trim() : line
  const added = withJoinedLines(written.map(newPartOf).filter(saysSomething), sources)
  const copied = sharedLines(added, command, sources).flatMap(([source, lines]) => {
    if (lines.length === added.size || lines.length === source.lineCount) return lines
    return source.isSecret ? lines.filter((line) => line.length >= MIN_TELLING_LENGTH) : []
  })
  const found = new Set([...copied, ...added.values().filter((line) => PRIVATE_KEY.test(line))])
  return [...found, ...written.filter((line) => found.has(newPartOf(line)))]
}

/** The file may have been a copy already, which a person made. Only a whole secret file counts, and never in its template. */
function linesCopiedBefore({ from }: FileChange, command: number, sources: Sources): string[] {
  if (!from || isTemplate(from.path)) return []
  return sharedLines(withJoinedLines(linesOf(from.content), sources), command, sources).flatMap(
    ([source, lines]) => {
      const isTelling = lines.some((line) => line.length >= MIN_TELLING_LENGTH)
      return source.isSecret && isTelling && lines.length === source.lineCount ? lines : []
    },
  )
}

/** Each source that the command could read, with those of `lines` that it has. */
function sharedLines(
  lines: ReadonlySet<string>,
  command: number,
  sources: Sources,
): [Source, string[]][] {
  const matches = [...lines].flatMap((line) =>
    (sources.byLine.get(line) ?? [])
      .filter(({ first, last }) => first <= command && command <= last)
      .map((source) => ({ source, line })),
  )
  return Array.from(
    Map.groupBy(matches, ({ source }) => source),
    ([source, shared]) => [source, shared.map(({ line }) => line)],
  )
}

/** Without NULs and BOMs. So ASCII reads the same in UTF-16, also after `cat` has put that in the middle of another file. */
function textOf(content: Content, { from, to } = { from: 0, to: content.lineCount }): string {
  return content.slice(from, to).toString('latin1').replace(NULS_OR_BOM, '')
}

/** Without their indentation and endings, and without those that say nothing, such as `}`. */
function linesOf(content: Content, range?: { from: number; to: number }): string[] {
  return textOf(content, range)
    .split('\n')
    .map((line) => line.trim())
    .filter(saysSomething)
}

const saysSomething = (line: string) => line.length >= MIN_LINE_LENGTH && /[\w\x80-\xff]/.test(line)

/** The last line, if it has no ending. Text that is appended continues it. */
function openLineOf(content: Content): string {
  const { lineCount, lacksFinalNewline } = content
  return lacksFinalNewline ? textOf(content, { from: lineCount - 1, to: lineCount }).trim() : ''
}

/** `lines`, and the lines of sources that `cat` has joined to one of them because a file had no final newline. */
function withJoinedLines(lines: readonly string[], sources: Sources): Set<string> {
  const joinedTo = (line: string) => [
    ...(sources.firstLines.get(endOf(line)) ?? []).filter((first) => line.endsWith(first)),
    ...(sources.openLines.get(startOf(line)) ?? []).filter((open) => line.startsWith(open)),
  ]
  return new Set([...lines, ...lines.filter((line) => !sources.byLine.has(line)).flatMap(joinedTo)])
}

const startOf = (line: string) => line.slice(0, MIN_LINE_LENGTH)
const endOf = (line: string) => line.slice(-MIN_LINE_LENGTH)

/** The sources are the files as they are on disk, and as the journal has them from entry `sinceId` on. */
function indexSources(
  { store }: CallContext,
  history: History,
  tree: Tree,
  start: readonly string[],
  sinceId: number,
): Sources {
  const isSecret = (path: string) => isSecretFile(store.toStored(path))
  // An ignored `main.c.bak` holds nothing that `main.c` did not.
  const paths = [...history.pathsChangedSince(sinceId), ...listNearest(start, tree)]
    .filter((path) => isSecret(path) || tree.isIgnored(originalOf(path)))
    .toSorted((left, right) => Number(isSecret(right)) - Number(isSecret(left)))
  const changes = Map.groupBy(
    history
      .changesSince(sinceId, paths)
      .flatMap(({ entry, file }) => pathsOfChange(file).map((path) => ({ path, entry, file }))),
    ({ path }) => path,
  )

  const byLine = new Map<string, Source[]>()
  const firstLines = new Set<string>()
  const openLines = new Set<string>()
  let room = MAX_BYTES_OF_ALL_SOURCES
  for (const path of new Set(paths)) {
    let first = 0
    const add = (last: number, load: () => Content | undefined) => {
      const read = () => {
        const content = room > 0 ? load() : undefined
        room -= content?.bytes.length ?? 0
        const lines = content ? linesOf(content) : []
        // The one short line of a file such as `.nvmrc` ends or starts other lines by chance.
        if (lines.length > 1 || lines.some((line) => line.length >= MIN_TELLING_LENGTH)) {
          firstLines.add(lines[0]!)
          if (content!.lacksFinalNewline) openLines.add(lines.at(-1)!)
        }
        return lines
      }
      const lines = new Set(unlessGone(read))
      const source = { lineCount: lines.size, isSecret: isSecret(path), first, last }
      for (const line of lines) {
        if (!byLine.has(line)) byLine.set(line, [])
        byLine.get(line)!.push(source)
      }
      // One command may fetch a secret into its file, and copy it from there.
      first = source.isSecret ? last : last + 1
    }
    for (const { entry, file } of changes.get(path) ?? [])
      add(entry, () => (file.from?.path === path ? file.from.content : undefined))
    add(Infinity, () => readSmallFile(path))
  }
  return {
    byLine,
    firstLines: Map.groupBy(firstLines, endOf),
    openLines: Map.groupBy(openLines, startOf),
  }
}

/** Each word of the command as a folder, and as a file in one. */
function foldersNamedIn(command: string, root: string): string[] {
  const paths = (command.match(/[^\s\0'"<>|;&=()]+/g) ?? []).map((word) => resolve(root, word))
  return paths.flatMap((path) => [dirname(path), path])
}

/** The files in the `start` folders, and then in the folders under them, level by level. */
function listNearest(start: readonly string[], { top, rules }: Tree): string[] {
  const folders = new Set(start.filter((folder) => isInside(top, folder)))
  const files: string[] = []
  for (const folder of folders) {
    if (files.length + folders.size > MAX_LISTED_NAMES + start.length) break
    for (const item of unlessGone(() => readdirSync(folder, { withFileTypes: true }))) {
      const path = join(folder, item.name)
      if (!item.isDirectory()) files.push(path)
      else if (!REPOSITORY_NAMES.has(item.name) && !rules.matches(path, 'folder')) folders.add(path)
    }
  }
  return files
}

function readSmallFile(path: string): Content | undefined {
  const status = statSync(path)
  return status.isFile() && status.size <= MAX_SOURCE_BYTES
    ? new Content(readFileSync(path))
    : undefined
}

/** Nothing, where a file is not there or cannot be read, or its stored copy has expired. */
function unlessGone<Item>(read: () => Item[]): Item[] {
  try {
    return read()
  } catch (error) {
    if (systemCode(error)) return []
    throw error
  }
}
