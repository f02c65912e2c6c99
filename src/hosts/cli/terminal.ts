/** What all commands share about the terminal. */

export const EXIT = { done: 0, refused: 1, usage: 2 } as const

/** The command line was wrong, as opposed to the work failing. */
export class UsageError extends Error {}

type Stream = NodeJS.WriteStream

// Also the marks that reorder text, with which one line can pass for another.
// oxlint-disable-next-line no-control-regex
const CONTROL_CHARACTERS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g

/** Spells out the characters that a terminal would act on. Tabs and line feeds stay. */
export function escapeControls(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (character) => {
    const code = character.charCodeAt(0).toString(16)
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`
  })
}

/** For a path, a name or a prompt inside a line of ours, which it must not break. Harmless in a pipe too. */
export function oneLine(text: string): string {
  return escapeControls(text).replaceAll('\n', '\\n').replaceAll('\t', '\\t')
}

const STYLES = {
  bold: 1,
  dim: 2,
  red: 31,
  green: 32,
  yellow: 33,
  blue: 34,
  magenta: 35,
  cyan: 36,
} as const
export type Style = keyof typeof STYLES

/** Colour is kept apart from text until it is printed, so that text can never bring escape codes of its own. */
export type Text = string | { readonly style: Style; readonly text: string } | readonly Text[]

export const paint = (style: Style, text: string): Text => ({ style, text })

/** The rows with a line feed between each two. */
export function lines(rows: readonly Text[]): Text {
  return rows.map((row, index) => (index === 0 ? row : ['\n', row]))
}

const isLive = (stream: Stream) => stream.isTTY && process.env.TERM !== 'dumb'

/** Prints `text` and a line feed. A terminal gets colour, unless `NO_COLOR` is set, and no control character. A pipe gets the text as it is. */
export function print(stream: Stream, text: Text): void {
  const hasColour = isLive(stream) && !process.env.NO_COLOR
  const safe = stream.isTTY ? escapeControls : (plain: string) => plain
  const render = (part: Text): string => {
    if (typeof part === 'string') return safe(part)
    if (!('style' in part)) return part.map(render).join('')
    return hasColour && part.text
      ? `\x1b[${STYLES[part.style]}m${safe(part.text)}\x1b[0m`
      : safe(part.text)
  }
  stream.write(`${render(text)}\n`)
}

/** One line of JSON on standard output. It is harmless on a terminal, and still JSON. */
export function printJson(value: unknown): void {
  process.stdout.write(
    `${JSON.stringify(value).replace(CONTROL_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`,
  )
}

const PROGRESS_DELAY_MS = 400
const PROGRESS_STEP_MS = 100
const CLEAR_LINE = '\r\x1b[K'

/** Once `work` has taken a moment, shows `label` and the time on standard error, if that is a terminal. `work` may change the label; it must not print. */
export async function withProgress<Result>(
  label: string,
  work: (relabel: (label: string) => void) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process
  if (!isLive(stderr)) return work(() => undefined)
  const start = performance.now()
  let isShown = false
  const draw = () => {
    const elapsed = performance.now() - start
    if (elapsed < PROGRESS_DELAY_MS) return
    isShown = true
    stderr.write(
      CLEAR_LINE +
        `${oneLine(label)} ${(elapsed / 1000).toFixed(1)} s`.slice(0, (stderr.columns || 80) - 1),
    )
  }
  const timer = setInterval(draw, PROGRESS_STEP_MS)
  try {
    return await work((next) => void (label = next))
  } finally {
    clearInterval(timer)
    if (isShown) stderr.write(CLEAR_LINE)
  }
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Runs `work` with a signal that Ctrl-C or a closed terminal aborts, so that a transaction ends wholly before or wholly after. */
export async function interruptible<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController()
  const abort = () => controller.abort()
  for (const name of STOP_SIGNALS) process.on(name, abort)
  try {
    return await work(controller.signal)
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, abort)
  }
}

/** Asks on standard error. Anything but a yes, Ctrl-C and Ctrl-D included, is a no. */
export async function confirm(question: string): Promise<boolean> {
  const reader = (await import('node:readline')).createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: `${question} [y/N] `,
  })
  reader.prompt()
  const answer = await new Promise<string>((resolve) =>
    reader.once('line', resolve).once('close', () => resolve('')),
  )
  reader.close()
  return /^y(?:es)?$/i.test(answer.trim())
}

export function byteSize(bytes: number): string {
  return bytes < 2 ** 20
    ? `${Math.ceil(bytes / 2 ** 10)} KiB`
    : `${(bytes / 2 ** 20).toFixed(1)} MiB`
}

/** A word of a command, as a person would type it. */
export const quoted = (word: string): string =>
  /^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
