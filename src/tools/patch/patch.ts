import * as v from 'valibot'
import type { Call } from '../../engine/call.ts'
import { withLock } from '../../engine/lock.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described, type PlanStep } from '../../engine/tool.ts'
import { readPatch } from '../../patch/parse/parse.ts'
import { renderStat, statOf } from '../../patch/stat.ts'
import type { Settings } from '../../settings.ts'
import { headline, pathsAt, planAt, reverseAt } from './plan.ts'

/** A reverse patch that was cut would not apply, so a longer one is in the value only. */
const MAX_REVERSE_BYTES = 40_000
const MAX_FILES_STATED = 200

const skippedSchema = v.optional(v.array(v.object({ path: v.string(), reason: v.string() })))
const patchReportSchema = v.object({ ...changeReportSchema.entries, skipped: skippedSchema })
const shared = {
  group: 'patch',
  writes: false,
  aliases: { input: 'patch', diff: 'patch' },
  parameters: v.object({ patch: v.string(), cwd: v.optional(v.string()) }),
} as const

function read(text: string, { settings, notes }: Call) {
  const patch = readPatch(text, { recount: !settings.patch.strict })
  for (const note of patch.notes) notes.add(note)
  return patch
}

function plan(
  { patch: text, cwd }: { patch: string; cwd?: string | undefined },
  call: Call,
): PlanStep<v.InferOutput<typeof patchReportSchema>> {
  const patch = read(text, call)
  return async (openFiles) => {
    const {
      plan: planned,
      skipped,
      notes,
    } = await planAt(openFiles, patch, await pathsAt(openFiles, cwd))
    for (const note of notes) openFiles.note(note)
    return { ...planned, choosesNames: patch.format === 'begin-patch', value: { skipped } }
  }
}

function render(opening: string) {
  return (
    { skipped = [], ...report }: v.InferOutput<typeof patchReportSchema>,
    settings: Settings,
  ) =>
    [
      headline(opening, report.files.length, skipped),
      ...(report.files.length > 0 ? [renderChangeReport(report, settings)] : []),
    ].join('\n')
}

export const patchApply = defineTool({
  ...shared,
  name: 'patch_apply',
  writes: true,
  describe: () =>
    'Apply a unified diff, git patch or "*** Begin Patch" block, all or nothing. It can create, delete and rename files. Bare @@ headers work.',
  parameters: v.object({
    patch: v.string(),
    cwd: v.optional(described(v.string(), "Where the patch's paths start")),
  }),
  value: patchReportSchema,
  plan,
  render: render('Patched'),
})

export const patchDryRun = defineTool({
  ...shared,
  name: 'patch_dry_run',
  describe: () => 'Check that patch_apply would succeed. Writes nothing.',
  value: patchReportSchema,
  plan,
  isDryRun: () => true,
  render: render('Dry run: nothing was written. It would patch'),
})

export const patchReverse = defineTool({
  ...shared,
  name: 'patch_reverse',
  describe: () =>
    'Print the git patch that takes a patch back, before or after it is applied. Writes nothing.',
  value: v.object({ patch: v.string(), skipped: skippedSchema }),

  query({ patch: text, cwd }, call) {
    const patch = read(text, call)
    return withLock(
      call,
      async (openFiles) => {
        const { bytes, skipped, notes } = await reverseAt(
          openFiles,
          patch,
          await pathsAt(openFiles, cwd),
        )
        for (const note of notes) openFiles.note(note)
        return { patch: bytes.toString(), skipped }
      },
      { recovers: false },
    )
  },

  render({ patch, skipped = [] }) {
    const text =
      Buffer.byteLength(patch) > MAX_REVERSE_BYTES
        ? 'The reverse patch is too long to show. Use undo_last_edit, or dsh-patch reverse with --out.'
        : patch
    return skipped.length > 0
      ? `${headline('Reversed', patch.match(/^diff --git /gm)?.length ?? 0, skipped)}\n${text}`
      : text
  },
})

export const patchStat = defineTool({
  ...shared,
  name: 'patch_stat',
  describe: () => "Count a patch's files and lines. Reads no file.",
  value: v.object({
    files: v.array(
      v.object({
        path: v.string(),
        action: v.picklist(['edited', 'created', 'deleted', 'renamed', 'copied']),
        from: v.optional(v.string()),
        added: v.number(),
        removed: v.number(),
        hunks: v.number(),
        binary: v.boolean(),
      }),
    ),
    added: v.number(),
    removed: v.number(),
  }),
  query: async ({ patch }, call) => statOf(read(patch, call)),
  render: (stat) => renderStat(stat, MAX_FILES_STATED).join('\n'),
})
