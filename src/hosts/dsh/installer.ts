import type { Tool } from '../../engine/tool.ts'
import { messageOf } from '../../errors.ts'
import { enabledTools } from '../../tools/catalog.ts'
import type { HostCalls } from './calls.ts'
import { toDefinition } from './definition.ts'
import { addToolSection, fileSystemOf, isStockLocal, type Agent, type Context } from './host.ts'
import type { LiveSettings } from './settings.ts'

type Dispose = () => unknown

/** These take a built-in's place, which only a registration on the agent can do. */
const REPLACEMENTS: ReadonlySet<string> = new Set(['read', 'write', 'edit', 'grep'])
/**
 * An optional host plugin has this name too, and would fail the boot if we held it first. So it is only claimed for all agents
 * once there is one, and is then replaced on each like a built-in.
 */
const CONTESTED: ReadonlySet<string> = new Set(['lsp'])
/** A second way to edit, which would go round the journal. */
const RIVAL_EDITOR = 'str_replace_editor'

/**
 * Puts the tools where each agent should have them, and takes them away again. New names are registered once for all
 * agents, so that a tool filter can name them, and hidden from agents that may not use them.
 */
export class Installer {
  readonly #ctx: Context
  readonly #calls: HostCalls
  readonly #settings: LiveSettings
  readonly #agents = new Map<Agent, Dispose[]>()
  readonly #shared: Dispose[] = []
  #installedAs: string | undefined

  constructor(ctx: Context, calls: HostCalls, settings: LiveSettings) {
    this.#ctx = ctx
    this.#calls = calls
    this.#settings = settings
  }

  /** Registers anew only if what a model is told has changed: on newer hosts that fails the calls under way. */
  refresh(): void {
    const settings = this.#settings.current
    const tools = enabledTools(settings)
    const signature = JSON.stringify(
      tools.map((tool) => [tool.name, tool.describe(settings), tool.guide?.(settings)]),
    )
    if (signature === this.#installedAs) return
    this.uninstall()
    this.#installedAs = signature
    for (const tool of tools) {
      if (!REPLACEMENTS.has(tool.name) && !CONTESTED.has(tool.name)) this.#share(tool)
    }
    for (const agent of this.#ctx.agents.list()) this.equip(agent)
  }

  /** Decides afresh. A registration on an agent ignores its restrictions, so each waits on the built-in being visible. */
  equip(agent: Agent): void {
    this.release(agent)
    const disposers: Dispose[] = []
    this.#agents.set(agent, disposers)
    const settings = this.#settings.current
    const has = (name: string) => this.#ctx.tools.get(name, agent) !== undefined
    const hide = (name: string) =>
      this.#attempt(disposers, () => agent.ctx.tools.restrict({ deny: [name] }))
    const [canRead, canWrite] = [has('read'), has('edit') && has('write')]
    const tools = enabledTools(settings)
    for (const tool of tools)
      if (CONTESTED.has(tool.name) && !this.#ctx.tools.get(tool.name)) this.#share(tool)

    for (const tool of tools.filter(({ name }) => has(name))) {
      if (!REPLACEMENTS.has(tool.name) && !(tool.writes && !tool.onlyReads ? canWrite : canRead)) {
        hide(tool.name)
        continue
      }
      // Our ripgrep and our servers run on this machine; the host's run where the files are.
      if (
        (tool.name === 'grep' || tool.name === 'lsp') &&
        !isStockLocal(fileSystemOf(this.#ctx, agent))
      )
        continue
      const isOwn =
        REPLACEMENTS.has(tool.name) || CONTESTED.has(tool.name) || tool.onlyReads !== undefined
      if (
        isOwn &&
        !this.#attempt(disposers, () =>
          agent.ctx.tools.register(this.#define(tool, agent, canWrite || !tool.onlyReads)),
        )
      )
        continue
      if (tool.name === 'edit' && has(RIVAL_EDITOR)) hide(RIVAL_EDITOR)
      const guide = tool.guide?.(settings)
      if (guide) this.#attempt(disposers, () => addToolSection(agent, tool.name, guide))
    }
  }

  release(agent: Agent): void {
    for (const dispose of this.#agents.get(agent) ?? []) dispose()
    this.#agents.delete(agent)
  }

  /** Registrations on agents would outlive the plugin. */
  uninstall(): void {
    for (const agent of this.#agents.keys()) this.release(agent)
    for (const dispose of this.#shared.splice(0)) dispose()
    this.#installedAs = undefined
  }

  #share(tool: Tool): void {
    this.#attempt(this.#shared, () => this.#ctx.tools.register(this.#define(tool, undefined, true)))
  }

  #define(tool: Tool, agent: Agent | undefined, canWrite: boolean) {
    return toDefinition(
      tool,
      this.#calls,
      this.#settings,
      fileSystemOf(this.#ctx, agent).sandboxMode !== undefined,
      canWrite,
    )
  }

  /** A throw would stop the host from booting, or fail the session. The usual cause is another plugin that has taken the name. */
  #attempt(disposers: Dispose[], register: () => Dispose): boolean {
    try {
      disposers.push(register())
      return true
    } catch (error) {
      this.#ctx.logger.warn(`Linework could not register a tool: ${messageOf(error)}`)
      return false
    }
  }
}
