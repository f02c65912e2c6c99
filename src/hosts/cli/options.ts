/** The options that many commands share. */
import { InvalidArgumentError, type Command } from 'commander'

export interface CommonOptions {
  readonly root?: string | undefined
  readonly session?: string | undefined
  readonly json?: boolean | undefined
}

const JSON_HELP = 'Print the result as one line of JSON.'

/** For a command that runs a tool. */
export function addToolOptions(command: Command): Command {
  return command
    .option(
      '--root <dir>',
      'Relative paths start here, and writes stay inside. Default: the current folder.',
    )
    .option(
      '--session <id>',
      'Whose anchors and undo history to use. Default: one lasting session for each repository.',
    )
    .option('--json', JSON_HELP)
}

/** For a command that looks at history. */
export function addHistoryOptions(command: Command): Command {
  return command
    .option(
      '--root <dir>',
      'The folder whose history to use. Default: the top of the repository, else the current folder.',
    )
    .option('--json', JSON_HELP)
}

export function parseCount(given: string): number {
  if (!/^\d{1,15}$/.test(given)) throw new InvalidArgumentError('It takes a whole number.')
  return Number(given)
}

/** A change's number, as `log` prints it or bare. */
export function parseChangeId(given: string): number {
  if (!/^#?[1-9]\d{0,14}$/.test(given))
    throw new InvalidArgumentError('It is the number of one change. `linework log` lists them.')
  return Number(given.replace('#', ''))
}
