import { isUtf8 } from 'node:buffer'
import { createReadStream, readFileSync, statSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { LineworkError } from '../../../errors.ts'
import { expectedRows, type Conflict } from '../../../patch/conflicts.ts'
import { MAX_PATCH_BYTES, patchTooLarge } from '../../../patch/parse/parse.ts'
import { renderFile, renderStat } from '../../../patch/stat.ts'
import { MAX_FUZZ } from '../../../settings.ts'
import { DEFAULT_UNDO_FILE } from '../../../tools/patch/checkout.ts'
import { headline } from '../../../tools/patch/plan.ts'
import {
  applyPatchText,
  applyUndo,
  reversePatchText,
  type ApplyOptions,
  type PatchReport,
} from '../../library/patch.ts'
import { statPatch } from '../../library/patch-text.ts'
import { parseCount } from '../options.ts'
import {
  escapeControls,
  EXIT,
  interruptible,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  UsageError,
  withProgress,
  type Text,
} from '../terminal.ts'

const EXIT_SKIPPED = 3

const SUBCOMMANDS = ['apply', 'dry-run', 'reverse', 'stat', 'undo']

interface PatchOptions extends Pick<
  ApplyOptions,
  'root' | 'dryRun' | 'fuzz' | 'recount' | 'strictSha' | 'strip' | 'reverse' | 'undoFile'
> {
  readonly json?: boolean
  readonly out?: string
  /** False for `--no-undo`. */
  readonly undo: boolean
}

export function define(command: Command): void {
  command
    .description(
      'Apply a patch whole or not at all, or take it back. The same as dsh-patch. It exits with 0 when done, 1 when not applied, 2 on wrong usage, and 3 when files were skipped.',
    )
    .addArgument(command.createArgument('<command>').choices(SUBCOMMANDS))
    .argument('[file]', 'The patch, or - for standard input. For undo, the undo file.')
    .option('--dry-run', 'Check everything, and write nothing.')
    .option(
      '--fuzz <n>',
      'Context lines that may differ at each end of a hunk. Default: 2.',
      parseCount,
    )
    .option('--recount', "Trust a hunk's body where its header miscounts it.")
    .option('--strict-sha', 'Refuse a file that does not match its index line.')
    .option(
      '-p, --strip <n>',
      'Drop N leading folders from each name. Default: work the prefixes out.',
      parseCount,
    )
    .option('-R, --reverse', 'Apply the patch backwards.')
    .option('--out <file>', 'Where reverse writes. Default: standard output.')
    .option(
      '--undo-file <file>',
      `Where apply writes its undo file. Default: ${DEFAULT_UNDO_FILE} in the root.`,
    )
    .option('--no-undo', 'Write no undo file.')
    .option('--root <dir>', "Where the patch's paths start.", '.')
    .option('--json', 'Print the report as one line of JSON.')
}

export async function run([command = '', file]: string[], values: PatchOptions): Promise<number> {
  if (file === undefined && command !== 'undo')
    throw new UsageError('Name one patch file, or - for standard input.')
  if (values.out !== undefined && command !== 'reverse')
    throw new UsageError('--out goes with reverse only.')
  if (values.reverse && !['apply', 'dry-run'].includes(command))
    throw new UsageError('-R goes with apply and dry-run only.')
  if (!values.undo && values.undoFile !== undefined)
    throw new UsageError('Give --undo-file or --no-undo, not both.')
  if ((values.fuzz ?? 0) > MAX_FUZZ) throw new UsageError(`--fuzz is at most ${MAX_FUZZ}.`)
  const dryRun = command === 'dry-run' || values.dryRun
  const options: ApplyOptions = { ...values, dryRun, undoFile: undefined }
  const undoFile = values.undoFile === undefined ? DEFAULT_UNDO_FILE : resolve(values.undoFile)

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
            undoFile: values.undo ? undoFile : undefined,
          })
        : applyUndo(file === undefined ? undoFile : resolve(file), { ...options, signal }),
    ),
  )
  const opening = patch ? 'Patched' : 'Restored'
  if (values.json) printJson(report)
  else
    print(
      report.ok ? process.stdout : process.stderr,
      describe(report, dryRun ? 'Dry run: nothing was written. It would change' : opening),
    )
  if (!report.ok) return EXIT.refused
  return report.skipped.length > 0 ? EXIT_SKIPPED : EXIT.done
}

async function readInput(file: string): Promise<Buffer> {
  if (file !== '-') {
    const status = statSync(file, { throwIfNoEntry: false })
    if (!status || status.isDirectory())
      throw new LineworkError(
        'NOT_FOUND',
        `There is no patch file ${file}. Name one, or - for standard input.`,
      )
    if (status.size > MAX_PATCH_BYTES) throw patchTooLarge()
    if (status.isFile()) return readFileSync(file)
  }
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
    chunks.push(chunk as Buffer)
    size += chunks.at(-1)!.length
    if (size > MAX_PATCH_BYTES) throw patchTooLarge()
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
      process.stdout.write(process.stdout.isTTY ? escapeControls(bytes.toString()) : bytes)
    for (const row of [
      ...skipped.map(({ path, reason }) => oneLine(`SKIPPED ${path} (${reason})`)),
      ...noteRows(notes),
    ])
      print(process.stderr, row)
  }
  return skipped.length > 0 ? EXIT_SKIPPED : EXIT.done
}

function describe({ ok, files, conflicts, skipped, notes }: PatchReport, opening: string): Text {
  if (ok) {
    const first = paint(
      skipped.length > 0 ? 'yellow' : 'bold',
      oneLine(headline(opening, files.length, skipped)),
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
