/** The meta that the host stores beside a tool's result. The model and code-mode programs never see it. */
import type { Excerpt } from '../../../anchors/rows.ts'
import type { ChangeReport } from '../../../engine/report.ts'
import { withNotes } from '../../../text/words.ts'
import type { ToolValues } from '../../../tools/catalog.ts'
import { backstoryCard } from './backstory.ts'
import { MAX_FILES } from './diff.ts'
import type { Card, CardClosing, CardOpening, DiffCard, Meta, Rows, Skipped } from './types.ts'

const rowsOf = ({ offset, anchors, lines }: Excerpt): Rows => ({
  offset,
  anchors: anchors.join(' '),
  text: lines.join('\n'),
})

function readCard({ path, totalLines, offset, anchors, lines, outline }: ToolValues['read']): Card {
  const runs = outline?.numbers.map((number, index) => ({
    offset: number,
    anchors: anchors[index]!,
    text: lines[index]!,
  }))
  return {
    card: 'read',
    path,
    totalLines,
    runs: runs ?? (lines.length > 0 ? [rowsOf({ offset, anchors, lines })] : []),
    ...(outline && { isOutline: true }),
  }
}

function searchCard(
  { total, files }: { total: number; files: NonNullable<ToolValues['lsp']['places']> },
  withLabels = false,
): Card {
  const searched = files.map(({ excerpts, labels, ...file }) =>
    Object.assign(file, { runs: excerpts.map(rowsOf) }, withLabels && labels && { labels }),
  )
  return { card: 'search', total, files: searched }
}

const CARDS: { [Name in keyof ToolValues]?: (value: ToolValues[Name]) => Card | undefined } = {
  read: (value) => (value.map ? undefined : readCard(value)),
  grep: searchCard,
  ast_grep: searchCard,
  lsp: ({ places, total = 0, operation }) =>
    places && searchCard({ total, files: places }, operation === 'diagnostics'),
  patch_stat: ({ files, added, removed }) => ({
    card: 'stat',
    totalFiles: files.length,
    added,
    removed,
    files: files.slice(0, MAX_FILES),
  }),
  patch_reverse: ({ patch }) => ({ card: 'patch', text: patch }),
  backstory: backstoryCard,
}

/** Null where the card is the text. Rows are bounded by the value's own limits. */
export function metaOf(tool: string, value: unknown, diff: DiffCard | undefined): Meta | null {
  const {
    notes = [],
    skipped = [],
    ...report
  } = value as ChangeReport & { notes?: string[]; skipped?: Skipped[] }
  const card = diff ? withReport(diff, report) : CARDS[tool as keyof ToolValues]?.(value as never)
  if (!card) return null
  const ownNotes = notes.filter((note) => !repeatsProblems(note, report))
  return {
    linework: 1,
    ...card,
    ...(ownNotes.length > 0 && { notes: ownNotes }),
    ...(skipped.length > 0 && {
      skipped: skipped.slice(0, MAX_FILES),
      totalSkipped: skipped.length,
    }),
  }
}

/** The host refuses a property that is undefined. */
function withReport(
  diff: DiffCard,
  { id, problems, totalProblems, unchecked }: ChangeReport,
): DiffCard {
  return {
    ...diff,
    ...(id !== undefined && { id }),
    ...(problems && { problems, totalProblems: totalProblems ?? problems.length }),
    ...(unchecked && { unchecked }),
  }
}

/** A model reads the problems as notes. The card has them under their lines. */
function repeatsProblems(note: string, { problems = [] }: ChangeReport): boolean {
  return problems.some(({ source, path }) =>
    source === 'server'
      ? note.startsWith('New since this change:')
      : /^(?:New syntax|Syntax) error/.test(note) && note.includes(path),
  )
}

const OPENING: CardOpening = '\n<!-- linework '
const CLOSING: CardClosing = ' -->'

/** A command's answer: its text for any UI, then its card. */
export function withCard<Data extends { readonly card: string }>(
  text: string,
  card: Data,
  notes: Iterable<string> = [],
): string {
  const meta = { linework: 1, ...card, notes: [...notes] }
  return (
    withNotes(text, meta.notes) +
    OPENING +
    JSON.stringify(meta).replaceAll('>', '\\u003e') +
    CLOSING
  )
}
