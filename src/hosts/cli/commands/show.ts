import { parseArgs } from 'node:util'
import { listHistory, pastEntry, type PastFile } from '../../../history/history.ts'
import { pastDiff, type DiffHunk, type PastDiff } from '../../../history/past-diff.ts'
import { configuredEncoding } from '../../../engine/encodings.ts'
import {
  changeId,
  fileLabel,
  headingOf,
  historyRoot,
  inStore,
  JOURNAL_OPTIONS,
  noSuchChange,
  summarize,
  wordsOf,
  type FileSummary,
} from '../journal.ts'
import {
  EXIT,
  harmless,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  wholeNumber,
  type Style,
  type Text,
} from '../terminal.ts'

interface FileDiff extends FileSummary, PastDiff {
  /** Octal, where the change altered it. */
  readonly mode?: { readonly before: string; readonly after: string }
}

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: {
      ...JOURNAL_OPTIONS,
      context: { type: 'string', short: 'U' },
      encoding: { type: 'string' },
    },
  })
  const id = changeId(positionals)
  const context = wholeNumber('--context', values.context)
  const root = historyRoot(values.root)

  const change = await inStore(root, async (asker) => {
    const { store, settings } = asker
    const entry =
      id === undefined ? listHistory(store, { path: root, limit: 1 })[0] : pastEntry(store, id)
    if (!entry) return undefined
    const summary = summarize(asker, root, entry)
    const files: FileDiff[] = []
    for (const [index, file] of entry.files.entries()) {
      const named = summary.files[index]!
      const encoding = values.encoding ?? (await configuredEncoding(settings, named.path))
      files.push({
        ...named,
        mode: modeChange(file),
        ...(await pastDiff(store, file, { context, encoding })),
      })
    }
    return { ...summary, files }
  })
  if (!change) throw noSuchChange(root, id)

  if (values.json) printJson({ ok: true, ...change })
  else {
    const prompt = wordsOf(change).flatMap(([label, text]) =>
      (label + text).split(/\r?\n/).map((row) => `    > ${harmless(row)}`),
    )
    print(
      process.stdout,
      lines([headingOf(change, root), ...prompt, ...change.files.flatMap(rowsOfFile)]),
    )
  }
  return EXIT.done
}

function modeChange({ source, after }: PastFile): FileDiff['mode'] {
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
  // A unified diff places an empty side by the line above it.
  const range = (line: number, count: number) => `${count === 0 ? line - 1 : line},${count}`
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
      `@@ -${range(hunk.beforeLine, hunk.beforeCount)} +${range(hunk.afterLine, hunk.afterCount)} @@`,
    ),
    ...rows,
  ]
}
