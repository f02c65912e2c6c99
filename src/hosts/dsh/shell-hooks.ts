/** Records what the host's tools change behind Linework's back: shells, terminals, programs in code mode, and any plugin's or MCP server's tool. */
import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { ToolExecution } from '@deepseek-ai/dsh-tools'
import { warningsOf } from '../../engine/observe/observation.ts'
import { markIncomplete, Observer } from '../../engine/observe/observer.ts'
import { mayWrite } from '../../engine/tool.ts'
import { messageOf } from '../../errors.ts'
import { realPath } from '../../system/files/paths.ts'
import { enabledTools } from '../../tools/catalog.ts'
import type { HostCalls } from './calls.ts'
import { homeFolderOf, jobsOf, type Context } from './host.ts'
import type { LiveSettings } from './settings.ts'

/** The host's tools that write no file. Those that start agents are among them: each call of an agent passes through here itself. */
const NEVER_WRITES =
  /^(?:read|read_image|glob|grep|web_(?:fetch|search)|ask_user_question|todo_write|skill|exit_plan_mode|(?:create|get|update)_goal|schedule_\w+|cordis_inspect_\w+|job_list|subagent(?:_fork)?|(?:list|interrupt)_agents?|send_message|report|workflow|ralph)$/
const MAX_ARGUMENTS_LENGTH = 100_000

export function watchShell(ctx: Context, calls: HostCalls, settings: LiveSettings): void {
  const hostHome = realPath(resolve(process.env.DSH_HOME || join(homedir(), '.dsh')))
  const observer = new Observer({ isLongLived: true, excluded: [hostHome] })
  // Closing may record one last change, and so open a store again.
  ctx.effect(() => () => observer.close().then(() => calls.close()))
  /** What the model must be told with a call's result. */
  const warnings = new Map<symbol, string[]>()

  /** A subagent in the background is no job in this sense: its own calls pass through here. */
  const jobRanSince = ({ agent }: ToolExecution, time: number) =>
    ctx.agents
      .list()
      .filter((other) => homeFolderOf(other) === homeFolderOf(agent))
      .flatMap((other) => jobsOf(ctx, other))
      .some((job) => job.kind !== 'subagent' && (job.finishedAt ?? Infinity) >= time)

  /** Returns what to do once the call has ended. */
  const begin = async (exec: ToolExecution): Promise<(() => Promise<void>) | undefined> => {
    const started = Date.now()
    const own = enabledTools(settings.current).find(({ name }) => name === exec.name)
    if (
      own
        ? !mayWrite(own, exec.arguments) || !jobRanSince(exec, started)
        : NEVER_WRITES.test(exec.name)
    )
      return undefined
    const context = await calls.optionsFor(exec)
    if (own) return () => markIncomplete(context, 'job')
    if (!settings.current.observe || !context.files.isLocal)
      return () => markIncomplete(context, 'unrecorded')
    const command = { id: randomUUID(), tool: exec.name, text: textOf(exec) }
    await observer.begin(context, command)
    return async () => {
      const observation = await observer.end(context, {
        ...command,
        hasJob: jobRanSince(exec, started),
      })
      // A program's result is all that the model sees of the calls in it.
      const key = exec.parent ?? exec.token
      const lines = warningsOf(observation)
      if (lines.length > 0) warnings.set(key, [...(warnings.get(key) ?? []), ...lines])
    }
  }

  const warn = (error: unknown) =>
    void ctx.logger.warn(`Linework could not record a command: ${messageOf(error)}`)
  ctx.on('tools/execute', async (exec, next) => {
    const end = await begin(exec).catch(warn)
    try {
      return await next()
    } finally {
      await end?.().catch(warn)
    }
  })

  ctx.on('tools/post-execute', async (exec, result, next) => {
    const decision = await next()
    const text = warnings.get(exec.token)?.join('\n')
    if (!text || decision.kind !== 'accept' || 'value' in decision) return decision
    return {
      ...decision,
      content: [...(decision.content ?? result.content), { type: 'text', text: `\n${text}` }],
    }
  })
  ctx.on('tools/result', (exec) => void warnings.delete(exec.token))
}

function textOf({ name, arguments: given }: ToolExecution): string {
  const { command, code } = (given ?? {}) as Record<string, unknown>
  const text = [command, code].find((candidate) => typeof candidate === 'string')
  return text ?? `${name} ${JSON.stringify(given ?? {}).slice(0, MAX_ARGUMENTS_LENGTH)}`
}
