/** What all commands share about the terminal. */

export const EXIT = { done: 0, refused: 1, usage: 2 } as const

/** The command line was wrong, as opposed to the work failing. */
export class UsageError extends Error {}

// oxlint-disable-next-line no-control-regex
const CONTROL_CHARACTERS = /[\0-\x08\x0b-\x1f\x7f-\x9f]/g

/** On a terminal, control characters from a file must not act. A pipe gets the text as it is. */
export function print(stream: NodeJS.WriteStream, text: string): void {
  stream.write(`${stream.isTTY ? text.replace(CONTROL_CHARACTERS, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`) : text}\n`)
}

/** Runs `work` with a signal that Ctrl-C aborts, so that a transaction ends wholly before or wholly after. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController()
  const abort = () => controller.abort()
  process.on('SIGINT', abort).on('SIGTERM', abort)
  try {
    return await work(controller.signal)
  } finally {
    process.off('SIGINT', abort).off('SIGTERM', abort)
  }
}
