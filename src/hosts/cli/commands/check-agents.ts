/** `doctor`'s check of what `setup` has made. */
import { existsSync, readFileSync, statSync } from 'node:fs'
import { messageOf } from '../../../errors.ts'
import { DAY_MS } from '../../../history/expiry.ts'
import { findProgram } from '../../../system/process/start.ts'
import { AGENTS, type Agent } from '../../hooks/agents.ts'
import { failureFileOf } from '../../hooks/main.ts'
import { partsOf } from '../../hooks/parts.ts'
import { planSetup, type SettingsChange, type SetupAction } from '../../hooks/setup.ts'
import { NOT_ON_PATH } from './setup.ts'

export async function checkAgents(
  root: string,
): Promise<{ status: 'ok' | 'warn'; detail: string }> {
  const ready: string[] = []
  const problems: string[] = []
  for (const agent of AGENTS) {
    try {
      const state = await stateOf(agent, root)
      if (state === 'whole') ready.push(agent.name)
      else if (state !== 'absent')
        problems.push(
          `${agent.title} lacks ${state.missing}. Run \`linework setup ${agent.name}\`.`,
        )
    } catch (error) {
      problems.push(messageOf(error))
    }
    problems.push(...recentFailure(agent))
  }
  if (ready.length > 0 && !findProgram('linework')) problems.push(NOT_ON_PATH)
  const summary =
    ready.length > 0
      ? `Set up: ${ready.join(', ')}.`
      : 'None is set up. `linework setup` connects another agent.'
  return { status: problems.length > 0 ? 'warn' : 'ok', detail: [summary, ...problems].join(' ') }
}

/** A part may be in the project's settings, or in the user's. */
async function stateOf(
  agent: Agent,
  root: string,
): Promise<'absent' | 'whole' | { missing: string }> {
  const places = [partsOf(agent, root), partsOf(agent, undefined)]
  const planned = (action: SetupAction) =>
    Promise.all(places.map((parts) => planSetup(parts, action)))
  const isUsed = ({ parts, present }: SettingsChange) => parts.length + present.length > 0
  if (!(await planned('remove')).flat().some(isUsed)) return 'absent'
  const [inProject, forUser] = (await planned('add')).map((files) =>
    files.flatMap((file) => file.parts),
  )
  const missing = inProject!.filter((name) => forUser!.includes(name))
  return missing.length === 0 ? 'whole' : { missing: missing.join(' and ') }
}

function recentFailure(agent: Agent): string[] {
  const path = failureFileOf(agent)
  const time = existsSync(path) ? statSync(path).mtime : undefined
  if (!time || Date.now() - time.getTime() > DAY_MS) return []
  return [`A hook of ${agent.title} failed at ${time.toISOString()}: ${readFileSync(path, 'utf8')}`]
}
