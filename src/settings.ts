import * as v from 'valibot'
import { LineworkError } from './errors.ts'
import { isEncodingName } from './text/encoding-names.ts'

export const MAX_FUZZ = 20

const flag = (initial: boolean, description: string) =>
  v.optional(v.pipe(v.boolean(), v.description(description)), initial)
const whole = (initial: number, most: number, description: string) =>
  v.optional(
    v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most), v.description(description)),
    initial,
  )

const words = v.array(v.pipe(v.string(), v.regex(/^[^\0]+$/, 'must not be empty')))
const encodingName = v.pipe(
  v.string(),
  v.check(isEncodingName, 'must name an encoding, such as "gbk", "shift_jis" or "windows-1252"'),
)
const languageServer = v.strictObject({
  command: v.optional(words),
  extensions: v.optional(
    v.array(v.pipe(v.string(), v.regex(/^\.?[\w+-]+$/, 'must be an extension, such as "rb"'))),
  ),
  markers: v.optional(words),
  options: v.optional(v.record(v.string(), v.unknown())),
})

/** Every setting, with its default. The dsh plugin derives its configuration form from this. */
export const settingsSchema = v.strictObject({
  separator: v.optional(
    v.pipe(
      v.string(),
      v.regex(
        /^[^\w\n\r$-][^\n\r]{0,2}$/,
        'must be one to three characters, and not start with a letter, a digit, _, - or $',
      ),
      v.description('What stands between an anchor and its text.'),
    ),
    '|',
  ),
  line_numbers: flag(false, 'Put the line number before each anchor.'),
  context_lines: whole(2, 20, 'Rows shown around a change or a refusal.'),
  require_line_content: flag(false, "An edit must quote each anchor with its row's text."),
  encodings: v.optional(
    v.pipe(
      v.record(v.pipe(v.string(), v.nonEmpty()), encodingName),
      v.description('Encodings of files that are not UTF-8, by glob.'),
    ),
    {},
  ),
  syntax_check: flag(true, 'Report a syntax error that a change introduces.'),
  observe: flag(true, 'Record what shell commands change, so that it can be undone.'),
  patch: v.optional(
    v.strictObject({
      fuzz: whole(2, MAX_FUZZ, 'Context lines that may differ at each end of a hunk.'),
      strict: flag(
        false,
        'Refuse a hunk whose header miscounts its lines, rather than recount it.',
      ),
    }),
    {},
  ),
  backstory: v.optional(
    v.strictObject({
      record: flag(true, 'Store the prompt behind each change, and show it.'),
      redact: v.optional(
        v.pipe(
          v.array(v.string()),
          v.description('More to take out of prompts: words or regular expressions.'),
        ),
        [],
      ),
      all_prompts: flag(false, 'Show a model the prompts that were typed to other agents too.'),
      mcp_prompts: flag(false, 'Show MCP clients the prompts written in other front ends.'),
      shell: flag(true, 'Credit a turn with the lines that its shell commands change.'),
    }),
    {},
  ),
  lsp: v.optional(
    v.strictObject({
      servers: v.optional(
        v.pipe(
          v.record(v.string(), languageServer),
          v.description('Language servers by name: command, extensions, markers and options.'),
        ),
        {},
      ),
      timeout: whole(30, 3600, 'Seconds that a call waits for a language server.'),
      diagnostics: flag(true, 'Report the new errors that a running server sees after a change.'),
      diagnostics_ms: whole(1500, 60_000, 'How long a change waits for those.'),
    }),
    {},
  ),
  tools: v.optional(
    v.strictObject({
      files: flag(true, 'read, write and edit.'),
      grep: flag(true, 'grep.'),
      undo: flag(true, 'undo_last_edit and changes.'),
      ast: flag(true, 'ast_grep and ast_edit.'),
      patch: flag(true, 'patch_apply, patch_dry_run, patch_reverse and patch_stat.'),
      lsp: flag(true, 'lsp.'),
      backstory: flag(true, 'backstory and backstory_remember.'),
    }),
    {},
  ),
})

export type Settings = v.InferOutput<typeof settingsSchema>
export type SettingsInput = v.InferInput<typeof settingsSchema>

/** `source` says where the settings came from, for the message. */
export function parseSettings(input: unknown, source: string): Settings {
  const result = v.safeParse(settingsSchema, input)
  if (result.success) return result.output
  const problems = result.issues.map(
    (issue) =>
      `${v.getDotPath(issue) ?? 'settings'}: ${issue.expected === 'never' ? 'no such setting' : issue.message}`,
  )
  throw new LineworkError('BAD_SETTINGS', `Fix ${source}. ${problems.join('; ')}.`)
}
