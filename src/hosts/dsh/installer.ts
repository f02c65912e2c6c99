import type { Tool } from '../../engine/tool.ts'
import { messageOf } from '../../errors.ts'
import { enabledTools } from '../../tools/catalog.ts'
import { patchApply } from '../../tools/patch/patch.ts'
import type { HostCalls } from './calls.ts'
import { toDefinition } from './definition.ts'
import {
  addToolSection,
  fileSystemOf,
  hasTool,
  isStockLocal,
  type Agent,
  type Context,
} from './host.ts'
import type { LiveSettings } from './settings.ts'
import { stepAside } from './step-aside.ts'
import { requireAgent } from './support.ts'

type Dispose = () => unknown

/** These take a built-in's place, which only a registration on the agent can do. */
const REPLACEMENTS: ReadonlySet<string> = new Set(['read', 'write', 'edit', 'grep', 'apply_patch'])
/**
 * An optional host plugin has this name too, and would fail the boot if we held it first. So it is only claimed for all agents
 * once there is one, and is then replaced on each like a built-in.
 */
const OPTIONAL_HOST_TOOLS: ReadonlySet<string> = new Set(['lsp'])
/** A second way to edit, which would go round the journal. */
const OTHER_EDITOR = 'str_replace_editor'
/** Newer hosts have a patch tool, and tell the model to prefer it. Ours takes its name and its prompt section. */
const APPLY_PATCH: Tool = {
  ...patchApply,
  name: 'apply_patch',
  guide: () => 'apply_patch is all or nothing.',
}

/**
 * Puts the tools where each agent should have them, and takes them away again. New names are registered once for all
 * agents, so that a tool filter can name them, and hidden from agents that may not use them.
 */
export class Installer {
  readonly #ctx: Context
  readonly #calls: HostCalls
  readonly #settings: LiveSettings
  readonly #agents = new Map<Agent, Dispose[]>()
  readonly #shared = new Map<string, Dispose>()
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
      if (!REPLACEMENTS.has(tool.name) && !OPTIONAL_HOST_TOOLS.has(tool.name)) this.#share(tool)
    }
    for (const agent of this.#ctx.agents.list()) this.installFor(agent)
  }

  /** Decides afresh, and never throws: that would fail the session. */
  installFor(agent: Agent): void {
    this.uninstallFor(agent)
    try {
      requireAgent(agent)
      this.#installFor(agent)
    } catch (error) {
      this.uninstallFor(agent)
      for (const name of this.#shared.keys()) this.#hide(agent, name)
      stepAside(error, ' in this session')
    }
  }

  /** A registration on an agent ignores its restrictions, so each waits on the built-in being visible. */
  #installFor(agent: Agent): void {
    const ctx = this.#ctx
    const settings = this.#settings.current
    const tools = [...enabledTools(settings), ...(settings.tools.patch ? [APPLY_PATCH] : [])]
    for (const tool of tools)
      if (
        OPTIONAL_HOST_TOOLS.has(tool.name) &&
        !this.#shared.has(tool.name) &&
        !hasTool(ctx, tool.name)
      )
        this.#share(tool)
    if ([...this.#shared.keys()].some((name) => !hasTool(ctx, name)))
      throw new Error('this dsh does not say which tools an agent may use')

    const has = (name: string) => hasTool(ctx, name, agent)
    const canRead = has('read')
    const canWrite = has('edit') && has('write')
    for (const tool of tools) {
      const { name } = tool
      const alwaysWrites = tool.writes && !tool.onlyReads
      if (!REPLACEMENTS.has(name) && !(alwaysWrites ? canWrite : canRead)) {
        if (this.#shared.has(name) || has(name)) this.#hide(agent, name)
        continue
      }
      // Our ripgrep and our servers run on this machine; the host's run where the files are.
      const needsLocalFiles = name === 'grep' || name === 'lsp'
      if (!has(name) || (needsLocalFiles && !isStockLocal(fileSystemOf(ctx, agent)))) continue

      const isPerAgent =
        REPLACEMENTS.has(name) || OPTIONAL_HOST_TOOLS.has(name) || tool.onlyReads !== undefined
      const register = () =>
        agent.ctx.tools.register(this.#define(tool, agent, canWrite || !tool.onlyReads))
      if (isPerAgent && !this.#add(agent, register)) continue
      if (name === 'edit' && has(OTHER_EDITOR)) this.#hide(agent, OTHER_EDITOR)
      const guide = tool.guide?.(settings)
      if (guide) this.#add(agent, () => addToolSection(agent, name, guide))
    }
  }

  #hide(agent: Agent, name: string): void {
    this.#add(agent, () => agent.ctx.tools.restrict({ deny: [name] }))
  }

  /** Says whether it worked. */
  #add(agent: Agent, register: () => Dispose): boolean {
    const dispose = this.#attempt(register)
    if (dispose) this.#agents.set(agent, [...(this.#agents.get(agent) ?? []), dispose])
    return dispose !== undefined
  }

  uninstallFor(agent: Agent): void {
    for (const dispose of this.#agents.get(agent) ?? []) dispose()
    this.#agents.delete(agent)
  }

  /** Registrations on agents would outlive the plugin. */
  uninstall(): void {
    for (const agent of this.#agents.keys()) this.uninstallFor(agent)
    for (const dispose of this.#shared.values()) dispose()
    this.#shared.clear()
    this.#installedAs = undefined
  }

  #share(tool: Tool): void {
    const dispose = this.#attempt(() =>
      this.#ctx.tools.register(this.#define(tool, undefined, true)),
    )
    if (dispose) this.#shared.set(tool.name, dispose)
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
  #attempt(register: () => Dispose): Dispose | undefined {
    try {
      return register()
    } catch (error) {
      this.#ctx.logger.warn(`Linework could not register a tool: ${messageOf(error)}`)
      return undefined
    }
  }
}
