/** The meta that the host stores beside a tool's result. The model and code-mode programs never see it. */
import type { Excerpt } from '../../anchors/rows.ts'
import type { Plan } from '../../journal/plan.ts'
import type { CallOptions } from '../../session/call.ts'
import type { ToolValues } from '../../tools/catalog.ts'
import type { ToolResult } from '../../tools/run.ts'
import { diffCard } from './diff.ts'
import type { Card, CardClosing, CardOpening, DiffCard, Meta, Rows } from './types.ts'

/**
 * A value holds only what the model is shown, which is too little for a diff. So the diff is drawn from the call's plan, and
 * waits here under the call's arguments: the one object that the host gives both to `execute` and to `presentationMeta`.
 */
const diffs = new WeakMap<object, DiffCard>()

export async function withDiff(given: unknown, options: CallOptions, run: (options: CallOptions) => Promise<ToolResult>): Promise<ToolResult> {
  let plan: Plan | undefined
  const result = await run({ ...options, onPlan: (checked) => (plan = checked) })
  if (!result.ok || !plan || typeof given !== 'object' || !given) return result
  // The files have changed by now, so a failure costs the card and nothing more.
  await diffCard(options, plan, result.value.id !== undefined).then((card) => diffs.set(given, card), () => undefined)
  return result
}

const rowsOf = ({ offset, anchors, lines }: Excerpt): Rows => ({ offset, anchors: anchors.join(' '), text: lines.join('\n') })

function searchCard({ total, totalFiles, files }: ToolValues['grep']): Card {
  return { card: 'search', total, totalFiles, files: files.map(({ excerpts, ...file }) => Object.assign(file, { runs: excerpts.map(rowsOf) })) }
}

const CARDS: { [Name in keyof ToolValues]?: (value: ToolValues[Name]) => Card | undefined } = {
  read: (value) => ({ card: 'read', path: value.path, totalLines: value.totalLines, runs: value.lines.length > 0 ? [rowsOf(value)] : [] }),
  grep: searchCard,
}

/** Null where the card is the text. The value's own limits bound it. */
export function metaOf(tool: string, given: unknown, value: unknown): Meta | null {
  const card = diffs.get(given as object) ?? CARDS[tool as keyof ToolValues]?.(value as never)
  const { notes } = value as { notes?: string[] }
  return card ? { linework: 1, ...card, ...(notes && { notes }) } : null
}

const OPENING: CardOpening = '\n<!-- linework '
const CLOSING: CardClosing = ' -->'

/** A command's answer: its text for any UI, then its card. */
export function withCard(text: string, card: Card, notes: Iterable<string> = []): string {
  const meta: Meta = { linework: 1, ...card, notes: [...notes] }
  return [text, ...meta.notes!.map((note) => `Note: ${note}`)].join('\n') + OPENING + JSON.stringify(meta).replaceAll('>', '\\u003e') + CLOSING
}
