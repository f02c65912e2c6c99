import { isatty } from 'node:tty'
import type { Command } from 'commander'
import { agentNamed, AGENT_NAMES } from '../../hooks/agents.ts'
import { runHook } from '../../hooks/main.ts'
import { EXIT, print } from '../terminal.ts'

/** It takes any words, because the exit code for wrong usage would stop the agent's tool. */
export function define(command: Command): void {
  command
    .description(
      "Record one of another agent's hook events, from standard input. `linework setup` has the agent run it.",
    )
    .argument('[agent]', `One of ${AGENT_NAMES.join(', ')}.`)
    .allowUnknownOption()
    .allowExcessArguments()
}

export async function run([name]: string[]): Promise<number> {
  const agent = agentNamed(name)
  if (!agent || isatty(0)) {
    print(
      process.stderr,
      `linework hook takes one of ${AGENT_NAMES.join(', ')}, and an event on standard input.`,
    )
    return EXIT.refused
  }
  await runHook(agent)
  return EXIT.done
}
