import manifest from '../../package.json' with { type: 'json' }
import { explainError, messageOf, systemCode } from '../errors.ts'
import { EXIT, print, UsageError } from './terminal.ts'

interface Command {
  readonly usage: string
  readonly summary: string
  /** Loaded on use, so that a command pays for no other's start-up. */
  load(): Promise<{ run(words: string[]): Promise<number> }>
}

const COMMANDS: Readonly<Record<string, Command>> = {
  call: {
    usage: "call TOOL 'JSON' [--root DIR] [--session ID] [--json]",
    summary: 'Run any tool. With - in place of JSON, the arguments come from standard input.',
    load: () => import('./call.ts'),
  },
}

const helpFor = (commands: readonly Command[]) => commands.map(({ usage, summary }) => `linework ${usage}\n    ${summary}`).join('\n')

/** Returns the exit code. */
export async function main([name = '', ...words]: string[]): Promise<number> {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on('error', (error) => {
    if (systemCode(error) !== 'EPIPE') throw error
  })
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined
  const help = helpFor(command ? [command] : Object.values(COMMANDS))
  if (name === '--version') return say(manifest.version)
  if (['--help', '-h'].includes((command ? words[0] : name) ?? '')) return say(help)
  try {
    if (!command) throw new UsageError(name ? `There is no command "${name}".` : 'Name a command.')
    return await (await command.load()).run(words)
  } catch (error) {
    const isUsage = error instanceof UsageError || systemCode(error)?.startsWith('ERR_PARSE_ARGS')
    print(process.stderr, isUsage ? `${messageOf(error)}\n\n${help}` : explainError(error).message)
    return isUsage ? EXIT.usage : EXIT.refused
  }
}

function say(text: string): number {
  print(process.stdout, text)
  return EXIT.done
}
