/** The meta that the host stores beside a tool's result. The model and code-mode programs never see it. */
import type { Excerpt } from '../../../anchors/rows.ts'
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
  read: readCard,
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
  const card = diff ?? CARDS[tool as keyof ToolValues]?.(value as never)
  const { notes, skipped } = value as { notes?: string[]; skipped?: Skipped[] }
  return card
    ? {
        linework: 1,
        ...card,
        ...(notes && { notes }),
        ...(skipped?.length && { skipped: skipped.slice(0, MAX_FILES) }),
      }
    : null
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
