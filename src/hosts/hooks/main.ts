/** `linework hook AGENT`. An agent takes output for text to show its model, and exit code 2 for a veto, so there is neither. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { explainError } from '../../errors.ts'
import { defaultStateDirectory } from '../library/state-folder.ts'
import { AGENT_NAMES, agentNamed, type Agent } from './agents.ts'
import { readEvent } from './event.ts'
import { recordEvent } from './record.ts'

/** The first look at a large project takes seconds. Stopping is as safe as a kill. */
const MAX_RUN_MS = 30_000

/** Holds why the agent's hook last failed, for `doctor`. */
export const failureFileOf = (agent: Agent): string =>
  join(defaultStateDirectory(), `hook-${agent.name}.failure`)

/** `words` are those after `hook`. Returns the exit code. It has a bundle of its own, which starts sooner than the other commands'. */
export async function main([name]: string[]): Promise<number> {
  const agent = agentNamed(name)
  if (!agent || process.stdin.isTTY) {
    console.error(
      `linework hook takes one of ${AGENT_NAMES.join(', ')}, and an event on standard input.`,
    )
    return 1
  }
  await runHook(agent)
  return 0
}

async function runHook(agent: Agent): Promise<void> {
  const timer = setTimeout(() => {
    noteFailure(agent, `It was stopped after ${MAX_RUN_MS / 1000} s.`)
    process.exit(0)
  }, MAX_RUN_MS)
  try {
    // The decoder drops the BOM that PowerShell sends.
    const json = new TextDecoder().decode(Buffer.concat(await process.stdin.toArray()))
    const event = readEvent(agent, json)
    if (event) await recordEvent(agent, event)
  } catch (error) {
    // A parser's message would quote the event, which is private.
    noteFailure(
      agent,
      error instanceof SyntaxError ? 'The event was not JSON.' : explainError(error).message,
    )
  }
  clearTimeout(timer)
}

function noteFailure(agent: Agent, message: string): void {
  const path = failureFileOf(agent)
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(path, message, { mode: 0o600 })
  } catch {
    // The state folder itself is broken, which `doctor` finds without this.
  }
}
