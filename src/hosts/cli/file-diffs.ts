/** A change's files with their diffs, for `show` and `diff`. */
import type { Command } from 'commander'
import { describeFile, type ChangeSet } from '../../change/change-set.ts'
import { pathOfChange } from '../../change/file-change.ts'
import { readableDiff, type DiffHunk, type ReadableDiff } from '../../change/readable-diff.ts'
import { hunkHeader } from '../../change/unified.ts'
import type { CallContext } from '../../engine/call.ts'
import { configuredEncoding } from '../../engine/encodings.ts'
import { onlyUnder } from '../../history/revert.ts'
import { withheldPaths } from '../../engine/withheld.ts'
import { displayPath } from '../../system/files/paths.ts'
import { fileLabel, type FileSummary } from './journal.ts'
import { parseCount } from './options.ts'
import { oneLine, paint, type Style, type Text } from './terminal.ts'
import { formatChanges, spellOut } from './unseen.ts'

export interface FileDiff extends FileSummary, Omit<ReadableDiff, 'problem'> {
  /** A new encoding, BOM or line ending, in words. */
  readonly formats?: readonly string[]
  readonly problem?: keyof typeof PROBLEMS
}

export interface DiffOptions {
  readonly context?: number
  readonly encoding?: string
  readonly stat?: boolean
}

export function addDiffOptions(command: Command): Command {
  return command
    .option('--stat', 'Only the files, with their counts.')
    .option('-U, --context <n>', 'Lines around each change. Default: 3.', parseCount)
    .option('--encoding <name>', 'For files that are not UTF-8, such as gbk.')
}

/** Of the files at or under the real `paths`, or of all. The caller holds the store's lock. */
export async function fileDiffs(
  call: CallContext,
  changes: ChangeSet,
  paths: readonly string[],
  { context, encoding: given, stat }: DiffOptions,
): Promise<FileDiff[]> {
  const { files } = onlyUnder(changes, paths)
  const withheld = withheldPaths(call, stat ? [] : files, paths)
  const diffs: FileDiff[] = []
  for (const file of files) {
    const named = describeFile(file, (path) => displayPath(call.root, path))
    const encoding = given ?? (await configuredEncoding(call.settings, named.path))
    const isWithheld = withheld.has(pathOfChange(file))
    const diff = await readableDiff(file, {
      context,
      encoding,
      maxLines: stat || isWithheld ? 0 : Infinity,
    })
    const formats = stat || isWithheld || diff.problem ? [] : await formatChanges(file, encoding)
    diffs.push({
      ...named,
      ...diff,
      ...(formats.length > 0 && { formats }),
      ...(isWithheld && { problem: 'withheld' }),
    })
  }
  return diffs
}

const PROBLEMS = {
  binary: 'binary',
  expired: 'its copies have expired',
  withheld: 'ignored or secret; name it to see it',
}

export function labelOfFile(file: FileDiff): string {
  const { added, removed, problem } = file
  const remarks = [
    added && `+${added}`,
    removed && `-${removed}`,
    problem && `(${PROBLEMS[problem]})`,
  ]
  return [fileLabel(file), ...remarks.filter(Boolean)].join(' ')
}

/** They start with an empty one. */
export function rowsOfFile(file: FileDiff): Text[] {
  const { path, action, from = path, formats = [] } = file
  const hunks = process.stdout.isTTY ? file.hunks.map(spellOut) : file.hunks
  const names = [
    `--- ${action === 'created' ? '/dev/null' : `a/${from}`}`,
    `+++ ${action === 'deleted' ? '/dev/null' : `b/${path}`}`,
  ]
  const diff =
    hunks.length === 0
      ? []
      : [...names.map((name) => paint('dim', oneLine(name))), ...hunks.flatMap(rowsOfHunk)]
  return [
    '',
    paint('bold', labelOfFile(file)),
    ...formats.map((text) => paint('cyan', text)),
    ...diff,
  ]
}

const SIGN_STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '\\': 'dim' }

function rowsOfHunk(hunk: DiffHunk): Text[] {
  const rangeOf = (line: number, count: number) => ({ from: line - 1, to: line - 1 + count })
  // Neighbours with one sign are painted together: a new file may have a million lines.
  const rows: Text[] = []
  for (let from = 0, to = 0; from < hunk.lines.length; from = to) {
    const sign = hunk.lines[from]![0]!
    while (hunk.lines[to]?.[0] === sign) to++
    const text = hunk.lines.slice(from, to).join('\n')
    rows.push(sign === ' ' ? text : paint(SIGN_STYLES[sign]!, text))
  }
  return [
    paint(
      'cyan',
      hunkHeader({
        before: rangeOf(hunk.beforeLine, hunk.beforeCount),
        after: rangeOf(hunk.afterLine, hunk.afterCount),
      }),
    ),
    ...rows,
  ]
}
