/** Brackets the agent's shell commands, to infer which lines they wrote. Nothing that goes wrong here reaches the command. */
import type { ToolExecution } from '@deepseek-ai/dsh-tools'
import { messageOf } from '../../errors.ts'
import { findRepository } from '../../system/git/repository.ts'
import { enabledTools } from '../../tools/catalog.ts'
import type { HostCalls } from './calls.ts'
import { homeFolderOf, type Context } from './host.ts'
import type { LiveSettings } from './settings.ts'
import type { ShellWatcher } from './shell-watcher.ts'

const SHELLS: ReadonlySet<string> = new Set(['bash', 'pwsh'])
const HOST_WRITERS: ReadonlySet<string> = new Set([
  'edit',
  'write',
  'str_replace_editor',
  'apply_patch',
])

/** A call under way that may write. If two overlap in one tree, neither's changes can be told from the other's. */
interface Writer {
  readonly folder: string
  overlaps: boolean
}

export function watchShell(ctx: Context, calls: HostCalls, settings: LiveSettings): void {
  const writers = new Set<Writer>()
  let watcher: Promise<ShellWatcher> | undefined
  const warn = (error: unknown) =>
    void ctx.logger.warn(`Linework could not watch a shell command: ${messageOf(error)}`)
  const writes = (name: string) =>
    SHELLS.has(name) ||
    HOST_WRITERS.has(name) ||
    enabledTools(settings.current).some((tool) => tool.writes && tool.name === name)

  const enter = ({ agent }: ToolExecution): Writer => {
    const writer = { folder: homeFolderOf(agent), overlaps: false }
    for (const other of writers)
      if (treeOf(other) === treeOf(writer)) other.overlaps = writer.overlaps = true
    writers.add(writer)
    return writer
  }
  const treeOf = ({ folder }: Writer) => {
    try {
      return findRepository(folder)?.top ?? folder
    } catch (error) {
      warn(error)
      return folder
    }
  }
  const begin = async (exec: ToolExecution, writer: Writer) => {
    watcher ??= import('./shell-watcher.ts').then((module) => new module.ShellWatcher(ctx))
    return (await watcher).begin(await calls.optionsFor(exec), exec, () => writer.overlaps)
  }

  ctx.on('tools/execute', async (exec, next) => {
    if (!settings.current.backstory.shell || !writes(exec.name)) return next()
    const writer = enter(exec)
    try {
      const finish = SHELLS.has(exec.name) ? await begin(exec, writer).catch(warn) : undefined
      const result = await next()
      await finish?.().catch(warn)
      return result
    } finally {
      writers.delete(writer)
    }
  })
}
