import manifest from '../../../package.json' with { type: 'json' }
import { explainError, messageOf, systemCode } from '../../errors.ts'
import { EXIT, print, printJson, UsageError } from './terminal.ts'

interface Command {
  readonly usage: string
  /** Its first sentence stands in the list of commands. */
  readonly summary: string
  /** What the command's own options do. `--root`, `--session` and `--json` are explained for it, if its usage has them. */
  readonly options?: Readonly<Record<string, string>>
  /** Loaded on use, so that a command pays for no other's start-up. */
  load(): Promise<{ run(words: string[]): Promise<number> }>
}

const HISTORY_ROOT = {
  '--root DIR':
    'The folder whose history to use. Default: the top of the repository, else the current folder.',
}

const COMMANDS: Readonly<Record<string, Command>> = {
  read: {
    usage:
      'read FILE [--offset N] [--limit N] [--outline] [--encoding NAME] [--root DIR] [--session ID] [--json]',
    summary: 'Show a file as anchored rows.',
    options: {
      '--offset N': 'The first line, from 1.',
      '--limit N': 'How many lines.',
      '--outline': 'Only the declarations.',
      '--encoding NAME': 'For a file that is not UTF-8, such as gbk.',
    },
    load: () => import('./commands/read.ts'),
  },
  grep: {
    usage: 'grep PATTERN [PATH] [-i] [-F] [-C N] [-g GLOB] [--root DIR] [--session ID] [--json]',
    summary:
      'Search files with a ripgrep regex. It exits with 1 if nothing matches. Put -- before a pattern that starts with a dash.',
    options: {
      '-i, --ignore-case': 'Match upper and lower case alike.',
      '-F, --literal': 'The pattern is plain text.',
      '-C, --context N': 'Lines around each hit.',
      '-g, --include GLOB': 'Only files that match, such as "*.ts".',
    },
    load: () => import('./commands/grep.ts'),
  },
  patch: {
    usage: 'patch apply|dry-run|reverse|stat PATCH, or undo [FILE] [OPTIONS] [--root DIR] [--json]',
    summary:
      'Apply a patch whole or not at all, or take it back. The same as dsh-patch. With - as PATCH, it comes from standard input. ' +
      'It exits with 0 when done, 1 when not applied, 2 on wrong usage, and 3 when files were skipped.',
    options: {
      '--dry-run': 'Check everything, and write nothing.',
      '--fuzz N': 'Context lines that may differ at each end of a hunk. Default: 2.',
      '--recount': "Trust a hunk's body where its header miscounts it.",
      '--strict-sha': 'Refuse a file that does not match its index line.',
      '-p, --strip N': 'Drop N leading folders from each name. Default: work the prefixes out.',
      '-R, --reverse': 'Apply the patch backwards.',
      '--out FILE': 'Where reverse writes. Default: standard output.',
      '--undo-file FILE':
        'Where apply writes its undo file. Default: .dsh-patch-undo.json in the root.',
      '--no-undo': 'Write no undo file.',
    },
    load: () => import('./commands/patch.ts'),
  },
  log: {
    usage: 'log [PATH] [-n N] [--before ID] [--session ID] [--root DIR] [--json]',
    summary:
      'List recorded changes: when, who, the prompt and the files. The newest comes first. With PATH, only those of that file or folder.',
    options: {
      '-n, --limit N': 'How many. Default: 20.',
      '--before ID': 'Start below that change.',
      '--session ID': "Only that session's changes.",
      ...HISTORY_ROOT,
    },
    load: () => import('./commands/log.ts'),
  },
  show: {
    usage: 'show [ID] [-U N] [--encoding NAME] [--root DIR] [--json]',
    summary: "Show a change's diff. Without ID, the newest.",
    options: {
      '-U, --context N': 'Lines around each change. Default: 3.',
      '--encoding NAME': 'For files that are not UTF-8, such as gbk.',
      ...HISTORY_ROOT,
    },
    load: () => import('./commands/show.ts'),
  },
  undo: {
    usage: 'undo [ID] [--session ID] [--root DIR] [--json]',
    summary:
      "Take back a change, keeping later work. Without ID, the newest one in effect; if that is an agent's, only after asking.",
    options: {
      '--session ID': 'Act as that session: without ID, take back its last change.',
      ...HISTORY_ROOT,
    },
    load: async () => (await import('./commands/undo.ts')).commandFor('undo'),
  },
  redo: {
    usage: 'redo [ID] [--session ID] [--root DIR] [--json]',
    summary:
      'Bring back a change that was undone. Without ID, the one undone last; if an agent undid it, only after asking.',
    options: {
      '--session ID': 'Act as that session: without ID, take back its last undo.',
      ...HISTORY_ROOT,
    },
    load: async () => (await import('./commands/undo.ts')).commandFor('redo'),
  },
  backstory: {
    usage: 'backstory FILE[:LINE[-LINE]] [--history] [--root DIR] [--json]',
    summary:
      "Say why lines are there: their commit, and an agent's turn and prompt. It shows at most 400 lines at a time.",
    options: { '--history': 'Also list the earlier commits that changed them.', ...HISTORY_ROOT },
    load: () => import('./commands/backstory.ts'),
  },
  forget: {
    usage:
      'forget (--all | [--session ID] [--older-than AGE]) [--origins] [--everywhere] [--root DIR] [--json]',
    summary:
      "Erase stored prompts and explanations. They go from the store's bytes too, and cannot be brought back.",
    options: {
      '--all': 'All of them.',
      '--session ID': 'Those of that session and its subagents.',
      '--older-than AGE': 'Those older than, say, 12h, 30d or 8w.',
      '--origins': 'Also which turn wrote which line.',
      '--everywhere': 'In the stores of all projects.',
      ...HISTORY_ROOT,
    },
    load: () => import('./commands/forget.ts'),
  },
  gc: {
    usage: 'gc [--days N] [--root DIR] [--json]',
    summary: 'Drop old anchors and undo copies from the store. The log and the provenance stay.',
    options: {
      '--days N':
        'Keep what was used in the last N days. Default: 30. Older changes can no longer be shown or undone.',
      ...HISTORY_ROOT,
    },
    load: () => import('./commands/gc.ts'),
  },
  doctor: {
    usage: 'doctor [--root DIR] [--json]',
    summary:
      'Check Node, git, ripgrep, grammars, language servers and the store. It exits with 1 if something is broken.',
    options: HISTORY_ROOT,
    load: () => import('./commands/doctor.ts'),
  },
  call: {
    usage: "call TOOL 'JSON' [--root DIR] [--session ID] [--json]",
    summary: 'Run any tool. With - in place of JSON, the arguments come from standard input.',
    load: () => import('./commands/call.ts'),
  },
  mcp: {
    usage: 'mcp [--root DIR] [--session ID]',
    summary:
      'Serve the tools to another agent over MCP. It uses standard input and output, and neither reads nor writes outside the root.',
    options: {
      '--session ID':
        "Use this session. Default: one lasting session for each client's name and root.",
    },
    load: () => import('./commands/mcp.ts'),
  },
}

const COMMON_OPTIONS = {
  '--root DIR': 'Relative paths start here, and writes stay inside. Default: the current folder.',
  '--session ID':
    'Whose anchors and undo history to use. Default: one lasting session for each repository.',
  '--json': 'Print the result as one line of JSON.',
}

function columns(rows: readonly (readonly [string, string])[]): string[] {
  const width = Math.max(...rows.map(([name]) => name.length))
  return rows.map(([name, text]) => `  ${name.padEnd(width)}  ${text}`)
}

function overview(): string {
  const commands = columns(
    Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary.split(/(?<=\.) /)[0]!]),
  )
  const footer =
    '`linework COMMAND --help` gives its options, and `linework --version` the version.'
  return [
    'Usage: linework COMMAND [OPTIONS]',
    '',
    'Anchored, undoable file tools for coding agents.',
    '',
    ...commands,
    '',
    footer,
  ].join('\n')
}

function helpFor({ usage, summary, options = {} }: Command): string {
  const common = Object.entries(COMMON_OPTIONS).filter(
    ([name]) => usage.includes(name) && !(name in options),
  )
  return [
    `Usage: linework ${usage}`,
    '',
    summary,
    '',
    ...columns([...Object.entries(options), ...common]),
  ]
    .join('\n')
    .trimEnd()
}

/** Returns the exit code. */
export async function main([name = '', ...words]: string[]): Promise<number> {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', onOutputError)
  if (name === '--version' || name === '-V') return say(manifest.version)
  if (name === 'help') return main([...words.slice(0, 1), '--help'])
  if (name === '--help' || name === '-h') return say(overview())
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined
  const flags = words.includes('--') ? words.slice(0, words.indexOf('--')) : words
  if (!command) {
    const text = name ? `There is no command "${name}".` : 'Name a command.'
    if (flags.includes('--json')) printJson({ ok: false, code: 'BAD_ARGUMENTS', text })
    print(process.stderr, `${text}\n\n${overview()}`)
    return EXIT.usage
  }
  if (flags.includes('--help') || flags.includes('-h')) return say(helpFor(command))
  try {
    return await (await command.load()).run(words)
  } catch (error) {
    const isUsage = error instanceof UsageError || systemCode(error)?.startsWith('ERR_PARSE_ARGS')
    const { code, message } = isUsage
      ? { code: 'BAD_ARGUMENTS', message: messageOf(error) }
      : explainError(error)
    if (flags.includes('--json')) printJson({ ok: false, code, text: message })
    if (isUsage || !flags.includes('--json'))
      print(process.stderr, isUsage ? `${message}\n\nUsage: linework ${command.usage}` : message)
    return isUsage ? EXIT.usage : EXIT.refused
  }
}

/** A reader that has seen enough, such as `head`, is no failure. Neither case may cut a transaction short, so the process goes on. */
function onOutputError(this: NodeJS.WriteStream, error: Error): void {
  if (systemCode(error) === 'EPIPE') return
  process.once('exit', () => (process.exitCode = EXIT.refused))
  if (this === process.stdout)
    print(process.stderr, `The output could not be written: ${error.message}`)
}

function say(text: string): number {
  print(process.stdout, text)
  return EXIT.done
}
