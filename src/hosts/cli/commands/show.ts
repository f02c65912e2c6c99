import type { Command } from 'commander'
import type { FileChange } from '../../../change/file-change.ts'
import { readableDiff, type DiffHunk, type ReadableDiff } from '../../../change/readable-diff.ts'
import { hunkHeader } from '../../../change/unified.ts'
import { configuredEncoding } from '../../../engine/encodings.ts'
import {
  fileLabel,
  headingOf,
  historyRoot,
  inStore,
  noSuchChange,
  summarizeEntry,
  wordsOf,
  type FileSummary,
} from '../journal.ts'
import { addHistoryOptions, parseChangeId, parseCount, type CommonOptions } from '../options.ts'
import {
  escapeControls,
  EXIT,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  type Style,
  type Text,
} from '../terminal.ts'

interface FileDiff extends FileSummary, ReadableDiff {
  /** Octal, where the change altered it. */
  readonly mode?: { readonly before: string; readonly after: string }
}

export function define(command: Command): void {
  command
    .description("Show a change's diff.")
    .argument('[id]', 'Its number. Default: the newest.', parseChangeId)
    .option('-U, --context <n>', 'Lines around each change. Default: 3.', parseCount)
    .option('--encoding <name>', 'For files that are not UTF-8, such as gbk.')
  addHistoryOptions(command)
}

export async function run(
  [given]: string[],
  { context, ...values }: CommonOptions & { context?: number; encoding?: string },
): Promise<number> {
  const id = given === undefined ? undefined : parseChangeId(given)
  const root = historyRoot(values.root)

  const change = await inStore(root, async (history, call) => {
    const entry = id === undefined ? history.list({ path: root, limit: 1 })[0] : history.get(id)
    if (!entry) return undefined
    const summary = summarizeEntry(history, call, entry)
    const files: FileDiff[] = []
    for (const [index, file] of history.changesOf(entry).files.entries()) {
      const named = summary.files[index]!
      const encoding = values.encoding ?? (await configuredEncoding(call.settings, named.path))
      files.push({
        ...named,
        mode: modeChange(file),
        ...(await readableDiff(file, { context, encoding })),
      })
    }
    return { ...summary, files }
  })
  if (!change) throw noSuchChange(root, id)

  if (values.json) printJson({ ok: true, ...change })
  else {
    const prompt = wordsOf(change).flatMap(([label, text]) =>
      (label + text).split(/\r?\n/).map((row) => `    > ${escapeControls(row)}`),
    )
    print(
      process.stdout,
      lines([headingOf(change), ...prompt, ...change.files.flatMap(rowsOfFile)]),
    )
  }
  return EXIT.done
}

function modeChange({ from: source, to: after }: FileChange): FileDiff['mode'] {
  if (source?.kind !== 'file' || after?.kind !== 'file' || source.mode === after.mode)
    return undefined
  return { before: source.mode.toString(8), after: after.mode.toString(8) }
}

const PROBLEMS = { binary: 'binary', expired: 'its copies have expired' }

function rowsOfFile(file: FileDiff): Text[] {
  const { path, action, from = path, added, removed, mode, problem, hunks } = file
  const remarks = [
    added && `+${added}`,
    removed && `-${removed}`,
    mode && `(mode ${mode.before} to ${mode.after})`,
    problem && `(${PROBLEMS[problem]})`,
  ]
  const names = [
    `--- ${action === 'created' ? '/dev/null' : `a/${from}`}`,
    `+++ ${action === 'deleted' ? '/dev/null' : `b/${path}`}`,
  ]
  const diff =
    hunks.length === 0
      ? []
      : [...names.map((name) => paint('dim', oneLine(name))), ...hunks.flatMap(rowsOfHunk)]
  return ['', paint('bold', [fileLabel(file), ...remarks.filter(Boolean)].join(' ')), ...diff]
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
