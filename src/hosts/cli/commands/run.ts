/** `run`: any command, recorded as one change. It gets the terminal and the signals, and its exit status is ours. */
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import { isatty } from 'node:tty'
import type { Command } from 'commander'
import { renderObservation, type Observation } from '../../../engine/observe/observation.ts'
import { Observer } from '../../../engine/observe/observer.ts'
import { explainError, messageOf, systemCode } from '../../../errors.ts'
import { startInTerminal } from '../../../system/process/start.ts'
import { closeContext, terminalContext } from '../../library/context.ts'
import { historyRoot } from '../journal.ts'
import { oneLine, print, quoted } from '../terminal.ts'

interface RunOptions {
  readonly root?: string
  readonly session?: string
  readonly quiet?: boolean
}

/** As a shell reports them. */
const EXIT = { cannotRun: 126, notFound: 127, signalBase: 128 }
const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such program',
  EACCES: 'not a program, or no permission to run it',
}
const PASSED_ON: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT']
/** A terminal sends these to the command too, and a second Ctrl-C makes many programs quit without cleaning up. */
const FROM_KEYBOARD: ReadonlySet<string> = new Set(['SIGINT', 'SIGQUIT'])

export function define(command: Command): void {
  command
    .description(
      'Run a command, and record what it changes, so that `linework undo` can take it back.',
    )
    .usage('[options] -- <command> [arguments...]')
    .argument('<command...>', 'The program and its arguments. No shell reads them.')
    .option(
      '--root <dir>',
      'The folder to record. Default: the top of the repository, else the current folder.',
    )
    .option('--session <id>', 'Record it for that session.')
    .option('-q, --quiet', 'Say nothing unless something could not be recorded.')
    .passThroughOptions()
}

export async function run(argv: string[], { root, session, quiet }: RunOptions): Promise<number> {
  let context
  try {
    context = terminalContext({ root: historyRoot(root), frontEnd: 'cli' }, session)
  } catch (error) {
    if (root !== undefined || session === '') throw error
    print(process.stderr, `linework: This command is not recorded. ${explainError(error).message}`)
    return exitAs(await runInTerminal(argv))
  }
  const observer = new Observer()
  let ending: Ending
  const command = { tool: 'run', text: argv.map(quoted).join(' ') }
  const observation = await observer.around(
    context,
    command,
    async () => (ending = await runInTerminal(argv)),
  )
  await observer.close()
  await closeContext(context)
  if (observation.missed.length > 0 || (observation.id && !quiet)) report(observation)
  if (observation.id && !quiet && !existsSync(context.root))
    print(
      process.stderr,
      `linework: ${oneLine(context.root)} is gone. To undo that, make the folder again, go into it while it is empty, and run \`linework undo ${observation.id}\`.`,
    )
  return exitAs(ending!)
}

function report(observation: Observation): void {
  const text = renderObservation(observation, `\`linework undo ${observation.id}\``)
  for (const line of text.split('\n')) print(process.stderr, `linework: ${oneLine(line)}`)
}

/** An exit code, or the signal that ended it. */
type Ending = number | NodeJS.Signals

/** The handlers stay, so that a signal cannot cut the recording short afterwards. */
async function runInTerminal(argv: string[]): Promise<Ending> {
  try {
    const child = startInTerminal(argv)
    // Not `process.stdin`: to use that makes the shared pipe non-blocking, and the command's reads then fail.
    const hasTerminal = isatty(0) || isatty(2)
    for (const name of PASSED_ON)
      process.on(name, () => (hasTerminal && FROM_KEYBOARD.has(name)) || child.kill(name))
    const [code, signal] = await once(child, 'exit')
    return code ?? signal
  } catch (error) {
    const code = systemCode(error)
    const cause = CAUSES[code ?? ''] ?? messageOf(error)
    print(process.stderr, `linework: ${oneLine(argv[0]!)}: ${cause}`)
    return code === 'ENOENT' ? EXIT.notFound : EXIT.cannotRun
  }
}

/** A shell stops a loop only if its command died of Ctrl-C, so this process dies of the same signal. */
function exitAs(ending: Ending): number {
  if (typeof ending === 'number') return ending
  if (PASSED_ON.includes(ending) || ending === 'SIGKILL') {
    process.removeAllListeners(ending)
    process.kill(process.pid, ending)
  }
  return EXIT.signalBase + constants.signals[ending]
}
