import * as v from 'valibot'
import { placesSchema, renderPlaces } from '../../engine/hits.ts'
import { changeReportSchema, renderChangeReport } from '../../engine/report.ts'
import { defineTool, described } from '../../engine/tool.ts'

const OPERATIONS = [
  'definition',
  'references',
  'implementation',
  'hover',
  'symbols',
  'diagnostics',
  'rename',
  'format',
  'status',
] as const

const parameters = v.object({
  operation: v.picklist(OPERATIONS),
  file_path: v.optional(v.string()),
  at: v.optional(described(v.string(), 'Anchor or line number')),
  symbol: v.optional(
    described(
      v.pipe(v.string(), v.maxLength(500), v.regex(/^[^\0\n\r]*$/, 'must be one name')),
      'A name on that line; x#2 is the second x',
    ),
  ),
  new_name: v.optional(v.string()),
})

const value = v.object({
  ...changeReportSchema.entries,
  operation: v.optional(v.picklist(OPERATIONS)),
  places: v.optional(v.array(placesSchema)),
  /** How many results there are, shown or not. */
  total: v.optional(v.number()),
  /** The answer to `hover` or `status`, or why there are no places. */
  text: v.optional(v.string()),
  /** Set where a syntax tree stood in for a server. */
  fromSyntax: v.optional(v.boolean()),
})

export type LspParameters = v.InferOutput<typeof parameters>
export type LspValue = v.InferOutput<typeof value>

export const lsp = defineTool({
  name: 'lsp',
  group: 'lsp',
  writes: true,
  onlyReads: (given) =>
    !isWriting((given as { operation?: unknown } | null | undefined)?.operation),
  describe: () =>
    'Ask a language server about `symbol` on line `at` of a file. ' +
    'symbols, diagnostics and format need only the file; symbols with only `symbol` searches the project. rename changes all files at once.',
  guide: () => 'For the uses of a symbol, or to rename it, prefer lsp to text search.',
  parameters,
  aliases: { line: 'at', anchor: 'at', query: 'symbol', newName: 'new_name' },
  value,

  /** Models fill what an operation does not need with empty strings. */
  reshape: (given) => Object.fromEntries(Object.entries(given).filter(([, field]) => field !== '')),

  query: async (given, call) => ({
    operation: given.operation,
    ...(await (await import('./operations.ts')).queryServer(given, call)),
  }),
  plan: async (given, call) => (await import('./operations.ts')).planServerEdit(given, call),

  render(result, settings) {
    const { operation, places, total = 0, text } = result
    if (text !== undefined) return text
    if (!places) return renderChangeReport(result, settings)
    return total === 0
      ? `No ${operation === 'diagnostics' ? 'errors or warnings' : operation}.`
      : renderPlaces(places, total, settings, operation === 'diagnostics')
  },
})

function isWriting(operation: unknown): boolean {
  return operation === 'rename' || operation === 'format'
}
