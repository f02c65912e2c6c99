import * as v from 'valibot'
import { excerptSchema, renderExcerpts } from '../../anchors/rows.ts'
import { Budget, type TextFile } from '../../anchors/show.ts'
import type { ChangeSet } from '../../change/change-set.ts'
import { changedHunks, pathOfChange } from '../../change/file-change.ts'
import { requireNoControlCharacters } from '../../edit/control-characters.ts'
import type { OpenFiles } from '../../engine/open-files.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described } from '../../engine/tool.ts'
import { LineworkError } from '../../errors.ts'
import { joinInclude } from '../../search/include.ts'
import { planRewrite } from '../../syntax/plan-rewrite.ts'
import { changed } from '../../system/files/swap.ts'
import { sizeOf } from '../../text/line-map.ts'
import { clip, count } from '../../text/words.ts'
import { AstSearch, patternSchema } from './ast-search.ts'
import { SEARCH_ALIASES } from './spellings.ts'

const MAX_FILES = 2000
const MAX_BYTES = 64 * 1024 * 1024
const MAX_PREVIEW_ROWS = 200
const MAX_PREVIEW_ROW_LENGTH = 500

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
    include: v.optional(v.string()),
    language: v.optional(v.string()),
    dry_run: v.optional(v.boolean()),
  }),
  aliases: { ...SEARCH_ALIASES, replacement: 'rewrite' },
  reshape: joinInclude,
  value: v.object({
    ...changeReportSchema.entries,
    matches: v.optional(v.number()),
    /** Present only in a dry run, where `files` says what would change. */
    preview: v.optional(v.array(previewSchema)),
  }),

  isDryRun: ({ dry_run }) => dry_run ?? false,

  async plan(parameters, call) {
    if (parameters.path.trim() === '')
      throw new LineworkError(
        'BAD_ARGUMENTS',
        '`path` is empty. Name a file or a folder; "." is the whole project.',
      )
    const search = await AstSearch.take(call, parameters, 0)
    const files = await readAll(search)
    for (const { document } of files)
      requireNoControlCharacters(
        parameters.rewrite,
        document.content,
        'If the raw character is meant, use edit.',
      )
    const { changes, matchCount, notes } = await planRewrite(
      files,
      search.query,
      parameters.rewrite,
      search.found.skipped,
    )
    search.noteSkipped()
    if (matchCount === 0)
      throw new LineworkError(
        'NO_MATCH',
        `No matches. ${await search.explainNoMatch()} Try it with ast_grep.`,
      )
    return async (openFiles) => {
      for (const note of notes) openFiles.note(note)
      return {
        changes,
        isParsed: true,
        value: {
          matches: matchCount,
          ...(parameters.dry_run && { preview: await showPreview(openFiles, changes) }),
        },
      }
    }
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

async function readAll(search: AstSearch): Promise<TextFile[]> {
  const paths = [...search.found.matches.keys(), ...search.found.undecoded].toSorted()
  const tooMuch = () =>
    new LineworkError(
      'TOO_LARGE',
      `One rewrite takes at most ${MAX_FILES} files and ${MAX_BYTES >> 20} MiB, and more match. Narrow \`path\` or \`include\`.`,
    )
  if (paths.length > MAX_FILES) throw tooMuch()
  const files: TextFile[] = []
  let bytes = 0
  for (const path of paths) {
    const file = await search.read(path)
    if (file) files.push(file)
    bytes += file?.snapshot.content.bytes.length ?? 0
    if (bytes > MAX_BYTES && paths.length > 1) throw tooMuch()
  }
  return files
}

async function showPreview(
  openFiles: OpenFiles,
  changes: ChangeSet,
): Promise<v.InferOutput<typeof previewSchema>[]> {
  const budget = new Budget({ rows: MAX_PREVIEW_ROWS, maxRowLength: MAX_PREVIEW_ROW_LENGTH })
  const preview: v.InferOutput<typeof previewSchema>[] = []
  for (const change of changes.files) {
    const file = await openFiles.openReal(pathOfChange(change))
    if (!file.document.content.equals(change.from!.content)) throw changed(file.path)
    const revised = file.document.withContent(change.to!.content)
    for (const { before, after } of changedHunks(change)) {
      if (budget.isSpent) return preview
      const rows = openFiles.show(file, [before], budget)[0]!
      const becomes: string[] = []
      while (becomes.length < sizeOf(after) && (becomes.length === 0 || !budget.isSpent)) {
        const line = clip(revised.line(after.from + becomes.length), MAX_PREVIEW_ROW_LENGTH)
        becomes.push(line)
        budget.bytes -= Buffer.byteLength(line)
        budget.rows--
      }
      budget.bytes -= file.document.name.length
      preview.push({ path: file.document.name, rows, becomes })
    }
  }
  return preview
}
