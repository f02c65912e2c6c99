import { join } from 'node:path'
import type { ToolExecution } from '@deepseek-ai/dsh-tools'
import { redactTurn } from '../../backstory/prompts/origins.ts'
import { isOwnWork, stagesFiles } from '../../backstory/shell/command.ts'
import { recordInferred } from '../../backstory/shell/infer.ts'
import { changesSince, lookAtTree, type Tree, type TreeState } from '../../backstory/shell/tree.ts'
import type { CallContext } from '../../engine/call.ts'
import { findRepository } from '../../system/git/repository.ts'
import type { Context } from './host.ts'

/** A tree that takes longer to look at is left alone for a while. */
const MAX_LOOK_MS = 3000
const REST_MS = 10 * 60_000

/** Compares the tree before and after one shell command, at the cost of two `git status`. */
export class ShellWatcher {
  readonly #ctx: Context
  readonly #restingUntil = new Map<string, number>()
  /** Only the last look is kept, since it holds copies of files. */
  #last: TreeState | undefined

  constructor(ctx: Context) {
    this.#ctx = ctx
  }

  /** Returns what to do once the command has ended, unless nothing can be inferred from it. */
  async begin(
    call: CallContext,
    exec: ToolExecution,
    overlaps: () => boolean,
  ): Promise<(() => Promise<void>) | undefined> {
    const { command, run_in_background, sandbox_permissions } = (exec.arguments ?? {}) as Record<
      string,
      unknown
    >
    const started = Date.now()
    const isUnclear = () => overlaps() || this.#jobRanSince(started)
    if (
      !call.files.isLocal ||
      typeof command !== 'string' ||
      run_in_background ||
      !isOwnWork(command) ||
      isUnclear()
    )
      return undefined
    const repository = findRepository(call.root)
    const top = repository?.top ?? call.root
    const isReadOnly =
      !sandbox_permissions && call.access.denial(join(call.root, 'file')) !== undefined
    if (isReadOnly || started < (this.#restingUntil.get(top) ?? 0)) return undefined

    const treeNow = (): Tree => ({
      top,
      repository,
      confine: call.confine,
      signal: AbortSignal.timeout(MAX_LOOK_MS),
    })
    const before = (this.#last = await lookAtTree(treeNow(), this.#last).catch((error: unknown) => {
      if (Date.now() - started >= MAX_LOOK_MS) this.#restingUntil.set(top, Date.now() + REST_MS)
      throw error
    }))
    if (!before) return undefined
    return async () => {
      const changes = isUnclear() ? [] : await changesSince(treeNow(), before, stagesFiles(command))
      if (changes.length === 0 || isUnclear()) return
      const turn = call.turn()
      const author = {
        session: call.session.id,
        tool: exec.name,
        turn: turn && (await redactTurn(call, turn)),
      }
      await call.store.exclusive(
        () => recordInferred(call, author, changes),
        (note) => this.#ctx.logger.warn(note),
        AbortSignal.timeout(MAX_LOOK_MS),
      )
    }
  }

  /** A subagent in the background is no obstacle: its own calls pass through the hooks. */
  #jobRanSince(time: number): boolean {
    const jobs = this.#ctx.get('jobs')
    const all = jobs ? this.#ctx.agents.list().flatMap((agent) => jobs.list(agent)) : []
    return all.some((job) => job.kind !== 'subagent' && (job.finishedAt ?? Infinity) >= time)
  }
}
