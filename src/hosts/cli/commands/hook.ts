import type { Command } from 'commander'
import { AGENT_NAMES } from '../../hooks/agents.ts'

export { main as run } from '../../hooks/main.ts'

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
