import { executeForPerson } from '../../engine/execute.ts'
import { withLock } from '../../engine/lock.ts'
import { messageOf } from '../../errors.ts'
import { HostCalls } from './calls.ts'
import { registerCommands } from './commands/register.ts'
import { forkedAt, type Agent, type Context } from './host.ts'
import { Installer } from './installer.ts'
import { registerReview } from './review/register.ts'
import { watchSettings } from './settings.ts'
import { watchShell } from './shell-hooks.ts'
import { stepAside } from './step-aside.ts'
import { requireHost } from './support.ts'

export { Config } from './settings.ts'

type Configuration = Readonly<Record<string, unknown>>

export function apply(ctx: Context, config: Configuration = {}): void {
  try {
    requireHost(ctx)
    start(ctx, config)
  } catch (error) {
    stepAside(error)
  }
}

/** The tools come last, so that a failure before them leaves the built-ins in place. */
function start(ctx: Context, config: Configuration): void {
  let installer: Installer | undefined
  const settings = watchSettings(ctx, config, () => installer?.refresh())
  const calls = new HostCalls(ctx, settings)
  registerCommands(ctx, calls)
  registerReview(ctx, calls)
  watchShell(ctx, calls, settings)

  // Synchronous, because not every host awaits it before the first request.
  ctx.on('agent/created', ({ agent }) => {
    installer?.installFor(agent)
    registerFork(calls, agent).catch((error: unknown) =>
      ctx.logger.warn(`Linework could not prepare a fork: ${messageOf(error)}`),
    )
  })
  ctx.on('agent/disposed', ({ agent }) => installer?.uninstallFor(agent))
  ctx.on('agent-preset/selected', (sessionId) => {
    const agent = ctx.agents.get(sessionId)
    if (agent) installer?.installFor(agent)
  })
  ctx.effect(() => () => {
    installer?.uninstall()
    installer = undefined
    return calls.close()
  })
  installer = new Installer(ctx, calls, settings)
  installer.refresh()
}

/** Done at once, before the parent looks at more files. */
async function registerFork(calls: HostCalls, agent: Agent): Promise<void> {
  if (forkedAt(agent) === undefined) return
  await executeForPerson(
    await calls.optionsFor({ agent }),
    { name: 'fork', query: (_, call) => withLock(call, async () => ({})) },
    undefined,
  )
}
