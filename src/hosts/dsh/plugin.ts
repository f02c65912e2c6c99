import { executeForPerson } from '../../engine/execute.ts'
import { withLock } from '../../engine/lock.ts'
import { messageOf } from '../../errors.ts'
import { HostCalls } from './calls.ts'
import { registerCommands } from './commands/register.ts'
import { forkedAt, type Agent, type Context } from './host.ts'
import { Installer } from './installer.ts'
import { watchSettings } from './settings.ts'
import { watchShell } from './shell-hooks.ts'

export { Config } from './settings.ts'

export function apply(ctx: Context, config: Readonly<Record<string, unknown>> = {}): void {
  let installer: Installer | undefined
  const settings = watchSettings(ctx, config, () => installer?.refresh())
  const calls = new HostCalls(ctx, settings)
  installer = new Installer(ctx, calls, settings)
  installer.refresh()
  registerCommands(ctx, calls)
  watchShell(ctx, calls, settings)

  // Synchronous, because not every host awaits it before the first request.
  ctx.on('agent/created', ({ agent }) => {
    installer?.equip(agent)
    if (forkedAt(agent) !== undefined)
      registerFork(calls, agent).catch((error: unknown) =>
        ctx.logger.warn(`Linework could not prepare a fork: ${messageOf(error)}`),
      )
  })
  ctx.on('agent/disposed', ({ agent }) => installer?.release(agent))
  ctx.on('agent-preset/selected', (sessionId) => {
    const agent = ctx.agents.get(sessionId)
    if (agent) installer?.equip(agent)
  })
  ctx.effect(() => () => {
    installer?.uninstall()
    installer = undefined
    return calls.close()
  })
}

/** Done at once, before the parent looks at more files. */
async function registerFork(calls: HostCalls, agent: Agent): Promise<void> {
  await executeForPerson(
    await calls.optionsFor({ agent }),
    { name: 'fork', query: (_, call) => withLock(call, async () => ({})) },
    undefined,
  )
}
