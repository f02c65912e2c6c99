import { isUtf8 } from 'node:buffer'
import { createReadStream, readFileSync, statSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { LineworkError } from '../../../errors.ts'
import { expectedRows, type Conflict } from '../../../patch/conflicts.ts'
import { MOST_PATCH_BYTES, patchTooLarge } from '../../../patch/parse/parse.ts'
import { renderFile, renderStat } from '../../../patch/stat.ts'
import { MOST_FUZZ } from '../../../settings.ts'
import { headline } from '../../../tools/patch/plan.ts'
import {
  applyPatchText,
  applyUndo,
  reversePatchText,
  statPatch,
  type ApplyOptions,
  type PatchReport,
} from '../../library/patch.ts'
import {
  EXIT,
  harmless,
  interruptible,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  UsageError,
  wholeNumber,
  withProgress,
  type Text,
} from '../terminal.ts'

const DEFAULT_UNDO_FILE = '.dsh-patch-undo.json'
const EXIT_SKIPPED = 3

const OPTIONS = {
  root: { type: 'string', default: '.' },
  json: { type: 'boolean' },
  'dry-run': { type: 'boolean' },
  fuzz: { type: 'string' },
  recount: { type: 'boolean' },
  'strict-sha': { type: 'boolean' },
  strip: { type: 'string', short: 'p' },
  reverse: { type: 'boolean', short: 'R' },
  out: { type: 'string' },
  'undo-file': { type: 'string' },
  'no-undo': { type: 'boolean' },
} as const

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: OPTIONS,
  })
  const [command = '', file, ...extra] = positionals
  if (!['apply', 'dry-run', 'reverse', 'stat', 'undo'].includes(command)) {
    throw new UsageError(
      `${command ? `There is no patch command "${command}". ` : ''}Name apply, dry-run, reverse, stat or undo.`,
    )
  }
  if (extra.length > 0 || (file === undefined && command !== 'undo'))
    throw new UsageError('Name one patch file, or - for standard input.')
  if (values.out !== undefined && command !== 'reverse')
    throw new UsageError('--out goes with reverse only.')
  if (values.reverse && !['apply', 'dry-run'].includes(command))
    throw new UsageError('-R goes with apply and dry-run only.')
  if (values['no-undo'] && values['undo-file'] !== undefined)
    throw new UsageError('Give --undo-file or --no-undo, not both.')
  const fuzz = wholeNumber('--fuzz', values.fuzz)
  if ((fuzz ?? 0) > MOST_FUZZ) throw new UsageError(`--fuzz is at most ${MOST_FUZZ}.`)
  const dryRun = command === 'dry-run' || values['dry-run']
  const options: ApplyOptions = {
    root: values.root,
    dryRun,
    fuzz,
    recount: values.recount,
    strictSha: values['strict-sha'],
    strip: wholeNumber('-p', values.strip),
    reverse: values.reverse,
  }
  const undoFile =
    values['undo-file'] === undefined ? DEFAULT_UNDO_FILE : resolve(values['undo-file'])

  if (command === 'stat') return stat(await readInput(file!), options, values.json)
  if (command === 'reverse')
    return reverse(await readInput(file!), options, dryRun ? undefined : values.out, values.json)
  const patch = command === 'undo' ? undefined : await readInput(file!)
  const report = await interruptible((signal) =>
    withProgress(patch ? 'Patching' : 'Undoing', () =>
      patch
        ? applyPatchText(patch, {
            ...options,
            signal,
            undoFile: values['no-undo'] ? undefined : undoFile,
          })
        : applyUndo(file === undefined ? undoFile : resolve(file), { ...options, signal }),
    ),
  )
  if (values.json) printJson(report)
  else
    print(
      report.ok ? process.stdout : process.stderr,
      describe(
        report,
        dryRun ? 'Dry run: nothing was written. It would change' : patch ? 'Patched' : 'Restored',
      ),
    )
  return !report.ok ? EXIT.refused : report.skipped.length > 0 ? EXIT_SKIPPED : EXIT.done
}

async function readInput(file: string): Promise<Buffer> {
  if (file !== '-') {
    const status = statSync(file, { throwIfNoEntry: false })
    if (!status || status.isDirectory())
      throw new LineworkError(
        'NOT_FOUND',
        `There is no patch file ${file}. Name one, or - for standard input.`,
      )
    if (status.size > MOST_PATCH_BYTES) throw patchTooLarge()
    if (status.isFile()) return readFileSync(file)
  }
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
    chunks.push(chunk as Buffer)
    if ((size += chunks.at(-1)!.length) > MOST_PATCH_BYTES) throw patchTooLarge()
  }
  return Buffer.concat(chunks)
}

function stat(patch: Buffer, options: ApplyOptions, json: boolean | undefined): number {
  const result = statPatch(patch, options)
  if (json) printJson({ ok: true, ...result })
  else print(process.stdout, lines([...renderStat(result).map(oneLine), ...noteRows(result.notes)]))
  return EXIT.done
}

/** Standard output carries the patch and nothing else. */
async function reverse(
  patch: Buffer,
  options: ApplyOptions,
  out: string | undefined,
  json: boolean | undefined,
): Promise<number> {
  const { bytes, skipped, notes } = await reversePatchText(patch, options)
  if (json && out === undefined && !isUtf8(bytes))
    throw new LineworkError(
      'ENCODING',
      'The reverse patch is not UTF-8, so JSON cannot hold it. Add --out FILE.',
    )
  if (out !== undefined) writeFileSync(out, bytes)
  if (json)
    printJson({
      ok: true,
      ...(out === undefined && { reversePatch: bytes.toString() }),
      skipped,
      notes,
    })
  else {
    if (out === undefined)
      process.stdout.write(process.stdout.isTTY ? harmless(bytes.toString()) : bytes)
    for (const row of [
      ...skipped.map(({ path, reason }) => oneLine(`SKIPPED ${path} (${reason})`)),
      ...noteRows(notes),
    ])
      print(process.stderr, row)
  }
  return skipped.length > 0 ? EXIT_SKIPPED : EXIT.done
}

function describe({ ok, files, conflicts, skipped, notes }: PatchReport, verdict: string): Text {
  if (ok) {
    const first = paint(
      skipped.length > 0 ? 'yellow' : 'bold',
      oneLine(headline(verdict, files.length, skipped)),
    )
    return lines([first, ...files.map((file) => oneLine(renderFile(file))), ...noteRows(notes)])
  }
  const heading = conflicts[0]?.code === 'INTERRUPTED' ? [] : [paint('red', 'Nothing was written.')]
  return lines([...heading, ...conflicts.flatMap(conflictRows), ...noteRows(notes)])
}

function conflictRows(conflict: Conflict): string[] {
  const found =
    conflict.actual?.flatMap(({ line, lines: rows }) => [
      `Found at line ${line}:`,
      ...rows.map((row) => `  ${row}`),
    ]) ?? []
  return [conflict.message, ...expectedRows(conflict), ...found]
}

const noteRows = (notes: readonly string[]): Text[] =>
  notes.map((note) => paint('dim', `Note: ${oneLine(note)}`))
