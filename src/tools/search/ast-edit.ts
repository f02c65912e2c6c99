import * as v from 'valibot'
import { excerptSchema, renderExcerpts } from '../../anchors/rows.ts'
import { Budget, type SeenFile } from '../../anchors/show.ts'
import { LineworkError } from '../../errors.ts'
import type { Plan } from '../../history/plan.ts'
import { checkPlan } from '../../history/transaction.ts'
import { atDesk } from '../../engine/lock.ts'
import { commitPlan, summarize } from '../../engine/commit.ts'
import type { Desk } from '../../engine/open-files.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { hunksOf, sizeOf } from '../../text/line-map.ts'
import { clip, count } from '../../text/words.ts'
import { defineTool, described } from '../../engine/tool.ts'
import { AST_ALIASES, patternSchema, Survey } from './ast-search.ts'

const MOST_FILES = 2000
const MOST_BYTES = 64 * 1024 * 1024
const MOST_PREVIEW_ROWS = 200
const LONGEST_PREVIEW_ROW = 500

/** The rows as they are, which may be none, and the lines that would take their place. */
const previewSchema = v.object({
  path: v.string(),
  rows: excerptSchema,
  becomes: v.array(v.string()),
})

export const astEdit = defineTool({
  name: 'ast_edit',
  group: 'ast',
  writes: true,
  describe: () =>
    'Rewrite every match of an ast_grep pattern, all or nothing. Refuses a result that does not parse.',
  parameters: v.object({
    pattern: patternSchema,
    rewrite: described(v.string(), 'May use the captures'),
    path: described(v.string(), 'File or folder'),
    language: v.optional(v.string()),
    dry_run: v.optional(v.boolean()),
  }),
  aliases: { ...AST_ALIASES, replacement: 'rewrite', dryRun: 'dry_run' },
  value: v.object({
    ...changeReportSchema.entries,
    matches: v.optional(v.number()),
    /** Present only in a dry run, where `files` says what would change. */
    preview: v.optional(v.array(previewSchema)),
  }),

  async run(parameters, call) {
    if (parameters.path.trim() === '')
      throw new LineworkError(
        'BAD_ARGUMENTS',
        '`path` is empty. Name a file or a folder; "." is the whole project.',
      )
    const dryRun = parameters.dry_run ?? false
    const survey = await Survey.take(call, parameters, 0)
    const { planRewrite } = await import('../../syntax/plan-rewrite.ts')
    const work = async (desk: Desk) => {
      const { plan, matchCount, notes } = await planRewrite(
        await openAll(desk, survey),
        survey.query,
        parameters.rewrite,
      )
      notes.forEach((note) => desk.note(note))
      if (!dryRun)
        return { ...(await commitPlan(desk, plan, { checkSyntax: false })), matches: matchCount }
      await checkPlan(call, plan)
      return {
        files: [...summarize(desk, plan).values()],
        matches: matchCount,
        preview: await showPreview(desk, plan),
      }
    }
    const report = await atDesk(call, work, { dryRun }).finally(() => survey.noteSkipped())
    if (report.matches === 0)
      throw new LineworkError(
        'NO_MATCH',
        `No matches. ${await survey.explainNoMatch()} Try it with ast_grep.`,
      )
    return report
  },

  render(value, settings) {
    const { files, matches, preview } = value
    if (matches === undefined) return renderChangeReport(value, settings)
    const found = `${matches} ${matches === 1 ? 'match' : 'matches'}`
    if (files.length === 0) return `Nothing changed: the rewrite of ${found} gives the same text.`
    if (!preview)
      return `Rewrote ${found} in ${count(files.length, 'file')}.\n${renderChangeReport(value, settings)}`
    const sections = preview.flatMap(({ path, rows, becomes }) => [
      rows.lines.length > 0
        ? renderExcerpts(path, [rows], settings)
        : `${path}: above line ${rows.offset}`,
      ...(becomes.length > 0
        ? becomes.map((line) => `+${settings.separator}${line}`)
        : ['(removed)']),
    ])
    const left =
      files.reduce((sum, file) => sum + file.added + file.removed, 0) -
      preview.reduce((sum, place) => sum + place.rows.lines.length + place.becomes.length, 0)
    const more = left > 0 ? [`(${count(left, 'more line')} not shown)`] : []
    return [
      `Dry run, nothing written. Would rewrite ${found} in ${count(files.length, 'file')}.`,
      ...sections,
      ...more,
    ].join('\n')
  },
})

async function openAll(desk: Desk, survey: Survey): Promise<SeenFile[]> {
  const paths = [...survey.found.matches.keys(), ...survey.found.undecoded].toSorted()
  const tooMuch = () =>
    new LineworkError(
      'TOO_LARGE',
      `One rewrite takes at most ${MOST_FILES} files and ${MOST_BYTES >> 20} MiB, and more match. Narrow \`path\`.`,
    )
  if (paths.length > MOST_FILES) throw tooMuch()
  const files: SeenFile[] = []
  let bytes = 0
  for (const path of paths) {
    const file = await survey.open(desk, path)
    if (file) files.push(file)
    if ((bytes += file?.snapshot.content.bytes.length ?? 0) > MOST_BYTES && paths.length > 1)
      throw tooMuch()
  }
  return files
}

async function showPreview(desk: Desk, plan: Plan): Promise<v.InferOutput<typeof previewSchema>[]> {
  const budget = new Budget({ rows: MOST_PREVIEW_ROWS, longestRow: LONGEST_PREVIEW_ROW })
  const preview: v.InferOutput<typeof previewSchema>[] = []
  for (const change of plan.changes) {
    const file = await desk.openReal(change.path)
    const revised = file.document.withContent(change.after!.content)
    for (const { before, after } of hunksOf(
      change.kept,
      file.document.lineCount,
      revised.lineCount,
    )) {
      if (budget.isSpent) return preview
      const rows = desk.show(file, [before], budget)[0]!
      const becomes: string[] = []
      for (
        ;
        becomes.length < sizeOf(after) && (becomes.length === 0 || !budget.isSpent);
        budget.rows--
      ) {
        becomes.push(clip(revised.line(after.from + becomes.length), LONGEST_PREVIEW_ROW))
        budget.bytes -= Buffer.byteLength(becomes.at(-1)!)
      }
      budget.bytes -= file.document.name.length
      preview.push({ path: file.document.name, rows, becomes })
    }
  }
  return preview
}
