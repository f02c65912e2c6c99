import * as v from 'valibot'
import { readPatch } from '../../patch/parse/parse.ts'
import { renderStat, statOf } from '../../patch/stat.ts'
import { atDesk } from '../../engine/lock.ts'
import type { Call } from '../../engine/call.ts'
import { commitPlan } from '../../engine/commit.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import type { Settings } from '../../settings.ts'
import { defineTool, described } from '../../engine/tool.ts'
import { headline, pathsAt, planAt, rehearse, reverseAt } from './plan.ts'

/** A reverse patch that was cut would not apply, so a longer one is in the value only. */
const MOST_REVERSE_BYTES = 40_000
const MOST_FILES_STATED = 200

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

function run(dryRun: boolean) {
  return ({ patch: text, cwd }: { patch: string; cwd?: string | undefined }, call: Call) => {
    const patch = read(text, call)
    return atDesk(
      call,
      async (desk) => {
        const { plan, skipped, notes } = await planAt(desk, patch, await pathsAt(desk, cwd))
        for (const note of notes) desk.note(note)
        try {
          return {
            ...(dryRun ? { files: await rehearse(desk, plan) } : await commitPlan(desk, plan)),
            skipped,
          }
        } finally {
          // Should the rows fail after the write, this is what the caller is told.
          if (call.written) Object.assign(call.written, { skipped })
        }
      },
      { dryRun },
    )
  }
}

function render(verdict: string) {
  return (
    { skipped = [], ...report }: v.InferOutput<typeof patchReportSchema>,
    settings: Settings,
  ) =>
    [
      headline(verdict, report.files.length, skipped),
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
  run: run(false),
  render: render('Patched'),
})

export const patchDryRun = defineTool({
  ...shared,
  name: 'patch_dry_run',
  describe: () => 'Check that patch_apply would succeed. Writes nothing.',
  value: patchReportSchema,
  run: run(true),
  render: render('Dry run: nothing was written. It would patch'),
})

export const patchReverse = defineTool({
  ...shared,
  name: 'patch_reverse',
  describe: () =>
    'Print the git patch that takes a patch back, before or after it is applied. Writes nothing.',
  value: v.object({ patch: v.string(), skipped: skippedSchema }),

  run({ patch: text, cwd }, call) {
    const patch = read(text, call)
    return atDesk(
      call,
      async (desk) => {
        const { bytes, skipped, notes } = await reverseAt(desk, patch, await pathsAt(desk, cwd))
        for (const note of notes) desk.note(note)
        return { patch: bytes.toString(), skipped }
      },
      { dryRun: true },
    )
  },

  render({ patch, skipped = [] }) {
    const text =
      Buffer.byteLength(patch) > MOST_REVERSE_BYTES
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
  run: async ({ patch }, call) => statOf(read(patch, call)),
  render: (stat) => renderStat(stat, MOST_FILES_STATED).join('\n'),
})
