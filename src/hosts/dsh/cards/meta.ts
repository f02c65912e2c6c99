/** The meta that the host stores beside a tool's result. The model and code-mode programs never see it. */
import type { Excerpt } from '../../../anchors/rows.ts'
import type { Plan } from '../../../history/plan.ts'
import type { CallOptions } from '../../../engine/call.ts'
import type { ToolValues } from '../../../tools/catalog.ts'
import type { ToolResult } from '../../../engine/run-tool.ts'
import { backstoryCard } from './backstory.ts'
import { diffCard, MOST_FILES } from './diff.ts'
import type { Card, CardClosing, CardOpening, DiffCard, Meta, Rows, Skipped } from './types.ts'

/**
 * A value holds only what the model is shown, which is too little for a diff. So the diff is drawn from the call's plan, and
 * waits here under the call's arguments: the one object that the host gives both to `execute` and to `presentationMeta`.
 */
const diffs = new WeakMap<object, DiffCard>()

export async function withDiff(
  given: unknown,
  options: CallOptions,
  run: (options: CallOptions) => Promise<ToolResult>,
): Promise<ToolResult> {
  let plan: Plan | undefined
  const result = await run({ ...options, onPlan: (checked) => (plan = checked) })
  if (!result.ok || !plan || typeof given !== 'object' || !given) return result
  // The files have changed by now, so a failure costs the card and nothing more.
  await diffCard(options, plan, result.value.id !== undefined).then(
    (card) => diffs.set(given, card),
    () => undefined,
  )
  return result
}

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
    files: files.slice(0, MOST_FILES),
  }),
  patch_reverse: ({ patch }) => ({ card: 'patch', text: patch }),
  backstory: backstoryCard,
}

/** Null where the card is the text. Rows are bounded by the value's own limits. */
export function metaOf(tool: string, given: unknown, value: unknown): Meta | null {
  const card = diffs.get(given as object) ?? CARDS[tool as keyof ToolValues]?.(value as never)
  const { notes, skipped } = value as { notes?: string[]; skipped?: Skipped[] }
  return card
    ? {
        linework: 1,
        ...card,
        ...(notes && { notes }),
        ...(skipped?.length && { skipped: skipped.slice(0, MOST_FILES) }),
      }
    : null
}

const OPENING: CardOpening = '\n<!-- linework '
const CLOSING: CardClosing = ' -->'

/** A command's answer: its text for any UI, then its card. */
export function withCard(text: string, card: Card, notes: Iterable<string> = []): string {
  const meta: Meta = { linework: 1, ...card, notes: [...notes] }
  return (
    [text, ...meta.notes!.map((note) => `Note: ${note}`)].join('\n') +
    OPENING +
    JSON.stringify(meta).replaceAll('>', '\\u003e') +
    CLOSING
  )
}
