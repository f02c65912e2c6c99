import { Argument, type Command } from 'commander'
import { findProgram } from '../../../system/process/start.ts'
import { AGENT_NAMES, agentNamed } from '../../hooks/agents.ts'
import { partsOf } from '../../hooks/parts.ts'
import { applySetup, planSetup } from '../../hooks/setup.ts'
import { isTooWide } from '../../library/project.ts'
import { historyRoot } from '../journal.ts'
import { addHistoryOptions, type CommonOptions } from '../options.ts'
import { EXIT, lines, oneLine, print, printJson, UsageError } from '../terminal.ts'

export const NOT_ON_PATH =
  'The agent will not find `linework`, which is not on your PATH. Install it with `npm install -g`.'

export function define(command: Command): void {
  command
    .description(
      "Add the MCP server and the hooks to another agent's settings. By default, to those of this project.",
    )
    .addArgument(new Argument('<agent>').choices(AGENT_NAMES))
    .option('--user', 'Use your own settings, which hold for every project.')
    .option('--remove', 'Take them out again.')
  addHistoryOptions(command)
}

export async function run(
  [name]: string[],
  { user, remove, root, json }: CommonOptions & { user?: true; remove?: true },
): Promise<number> {
  const agent = agentNamed(name)!
  if (user && root !== undefined) throw new UsageError('Give --user or --root, not both.')
  const project = user ? undefined : historyRoot(root)
  if (project !== undefined && isTooWide(project))
    throw new UsageError(
      `${project} is no project. Run this in one, or add --user for all of them.`,
    )
  const files = await planSetup(partsOf(agent, project), remove ? 'remove' : 'add')
  const changes = files.filter((file) => file.parts.length > 0)
  await applySetup(changes)

  const notes = remove
    ? files.flatMap(({ path, present }) =>
        present.map((part) =>
          oneLine(
            `Left ${part} in ${path}, which setup did not write that way. Take it out by hand if you want it gone.`,
          ),
        ),
      )
    : [
        ...(findProgram('linework') ? [] : [NOT_ON_PATH]),
        ...(changes.length > 0 ? [agent.nextStep] : []),
      ]
  const rows = changes.map(({ path, parts, after }) => {
    const what = parts.join(' and ')
    return oneLine(
      remove
        ? `Removed ${what} from ${path}${after ? '' : ', and the file, which held nothing else'}`
        : `Added ${what} to ${path}`,
    )
  })
  const where = user ? 'in your own settings' : `in ${oneLine(project!)}`
  if (rows.length === 0 && !(remove && notes.length > 0))
    rows.push(
      `Nothing was changed. ${agent.title} is ${remove ? 'not' : 'already'} set up ${where}.`,
    )
  if (json)
    printJson({ ok: true, changes: changes.map(({ path, parts }) => ({ path, parts })), notes })
  else print(process.stdout, lines([...rows, ...notes]))
  return EXIT.done
}
