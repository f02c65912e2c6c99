import { Command, CommanderError } from 'commander'
import manifest from '../../../package.json' with { type: 'json' }
import { explainError, systemCode } from '../../errors.ts'
import { EXIT, print, printJson, UsageError } from './terminal.ts'

/** What each file in `commands/` exports. */
export interface CommandModule {
  /** Adds the description, the arguments and the options. */
  define(command: Command): void
  /** Returns the exit code. */
  run(args: string[], options: never, name: string): Promise<number>
}

/** Loaded on use, so that a command pays for no other's start-up. */
const COMMANDS: Readonly<Record<string, () => Promise<CommandModule>>> = {
  read: () => import('./commands/read.ts'),
  grep: () => import('./commands/grep.ts'),
  patch: () => import('./commands/patch.ts'),
  run: () => import('./commands/run.ts'),
  log: () => import('./commands/log.ts'),
  diff: () => import('./commands/diff.ts'),
  show: () => import('./commands/show.ts'),
  undo: () => import('./commands/undo.ts'),
  redo: () => import('./commands/undo.ts'),
  review: () => import('./commands/review.ts'),
  backstory: () => import('./commands/backstory.ts'),
  share: () => import('./commands/share.ts'),
  forget: () => import('./commands/forget.ts'),
  gc: () => import('./commands/gc.ts'),
  doctor: () => import('./commands/doctor.ts'),
  call: () => import('./commands/call.ts'),
  mcp: () => import('./commands/mcp.ts'),
  setup: () => import('./commands/setup.ts'),
  hook: () => import('./commands/hook.ts'),
}

/** Returns the exit code. */
export async function main(args: string[]): Promise<number> {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', onOutputError)
  const program = new Command('linework')
    .description('Anchored, undoable file tools for coding agents.')
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
  let exitCode: number = EXIT.done
  const isKnown = Object.hasOwn(COMMANDS, args[0] ?? '')
  const others = args[0] === '--version' ? [] : Object.keys(COMMANDS)
  for (const name of isKnown ? [args[0]!] : others) {
    const module = await COMMANDS[name]!()
    const command = program.command(name)
    module.define(command)
    command.summary(command.description().split(/(?<=\.) /)[0]!).action(async () => {
      exitCode = await module.run(command.args, command.opts() as never, name)
    })
  }
  try {
    await program.parseAsync(args, { from: 'user' })
    return exitCode
  } catch (error) {
    const wantsJson = args
      .slice(0, args.includes('--') ? args.indexOf('--') : undefined)
      .includes('--json')
    return reportFailure(error, isKnown ? program.commands[0]! : program, wantsJson)
  }
}

function reportFailure(error: unknown, command: Command, wantsJson: boolean): number {
  // The help or the version has been printed.
  if (error instanceof CommanderError && /^commander\.(?:help|version)/.test(error.code))
    return error.exitCode === 0 ? EXIT.done : EXIT.usage
  const isUsage = error instanceof UsageError || error instanceof CommanderError
  const { code, message } = isUsage
    ? { code: 'BAD_ARGUMENTS', message: error.message }
    : explainError(error)
  if (wantsJson) printJson({ ok: false, code, text: message })
  if (isUsage) print(process.stderr, `${message}\n\n${command.helpInformation().trimEnd()}`)
  else if (!wantsJson) print(process.stderr, message)
  return isUsage ? EXIT.usage : EXIT.refused
}

/** A reader that has seen enough, such as `head`, is no failure. Neither case may cut a transaction short, so the process goes on. */
function onOutputError(this: NodeJS.WriteStream, error: Error): void {
  if (systemCode(error) === 'EPIPE') return
  process.once('exit', () => (process.exitCode = EXIT.refused))
  if (this === process.stdout)
    print(process.stderr, `The output could not be written: ${error.message}`)
}
