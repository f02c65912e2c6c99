/**
 * Records what commands change. This is all that a front end needs:
 *
 *     await observer.begin(context, command)      looks at the tree; what differs is a person's
 *     ...the command runs...
 *     await observer.end(context, command)        looks again; what differs becomes one journal entry
 *
 * The two may be called in different processes. Neither ever throws, since recording must not fail a command.
 */
import { randomUUID } from 'node:crypto'
import { explainError } from '../../errors.ts'
import { leadTurnOf } from '../../history/entries.ts'
import { History } from '../../history/history.ts'
import type { MissedReason } from '../../history/missed.ts'
import type { Look } from '../../history/observe/look.ts'
import {
  closeOpenCommand,
  isAbandoned,
  listOpenCommands,
} from '../../history/observe/open-commands.ts'
import { treeTopOf } from '../../history/observe/scope.ts'
import { isClearlyBefore } from '../../history/observe/stamp.ts'
import { WorkTree, type LookRequest } from '../../history/observe/work-tree.ts'
import type { CallContext } from '../call.ts'
import { accountFor, type Occasion } from './account.ts'
import type { Suspect } from './attribute.ts'
import { inStore, KnownCommand, type Command, type CommandWords, type Open } from './command.ts'
import type { Observation } from './observation.ts'

export interface ObserverOptions {
  /** The process will see many commands, so it watches the files. */
  readonly isLongLived?: boolean
  /** Real paths of folders that are no part of any project. */
  readonly excluded?: readonly string[]
}

/** The commands of a tree for whose ends only the watcher has vouched. Once all is quiet, a whole scan checks it. */
interface Audit {
  readonly ended: { readonly known: KnownCommand; readonly open: Open }[]
  timer?: NodeJS.Timeout
}

const AUDIT_DELAY_MS = 2000
const MAX_OPEN_TREES = 4

export class Observer {
  readonly #options: ObserverOptions
  /** By store and root, the one used last at the end. */
  readonly #trees = new Map<string, WorkTree>()
  readonly #known = new Map<string, KnownCommand>()
  readonly #audits = new Map<WorkTree, Audit>()
  /** Why `begin` failed, by the command's id. */
  readonly #failures = new Map<string, unknown>()

  constructor(options: ObserverOptions = {}) {
    this.#options = options
  }

  async begin(context: CallContext, command: Command): Promise<void> {
    try {
      await this.#look(
        context,
        { paths: command.paths, signal: context.signal },
        { begins: command },
      )
      if (command.timeoutMs !== undefined) return
      const known = new KnownCommand(context, command)
      this.#known.set(command.id, known)
      known.keepAlive()
    } catch (error) {
      this.#failures.set(command.id, error)
    }
  }

  /** A cancelled command has written too, so the context's signal does not stop this. */
  async end(context: CallContext, command: Command): Promise<Observation> {
    const { id, paths } = command
    try {
      if (this.#failures.has(id)) throw this.#failures.get(id)
      const known = this.#known.get(id) ?? new KnownCommand(context, command)
      this.#known.set(id, known)
      known.command = command
      known.end()
      const ended = await this.#look(context, { paths }, { ends: known })
      if (!ended) throw new Error('its beginning was not seen')
      this.#planAudit(context, known, ended.open)
      return ended.observation
    } catch (error) {
      await inStore(context, () => closeOpenCommand(context.store, id)).catch(() => undefined)
      await markIncomplete(context, 'failed')
      return { files: [], missed: [{ reason: 'failed' }], failure: explainError(error).message }
    } finally {
      this.#known.delete(id)
      this.#failures.delete(id)
    }
  }

  /** If `work` throws, so does this, once it has recorded the changes. */
  async around(
    context: CallContext,
    about: Omit<Command, 'id'>,
    work: () => unknown,
  ): Promise<Observation> {
    const command = { ...about, id: randomUUID() }
    await this.begin(context, command)
    try {
      await work()
    } catch (error) {
      await this.end(context, command)
      throw error
    }
    return this.end(context, command)
  }

  /**
   * Records what is still due: an audit, the commands whose end will never come, and all that `endsSession` has open.
   * If that fails, they stay due.
   */
  async settle(context: CallContext, endsSession?: string): Promise<void> {
    const { store, files } = context
    if (!files.isLocal || !(await store.hasHistory())) return
    const tree = this.#treeOf(context)
    const isDue = (open: Open) =>
      open.author.session === endsSession || isAbandoned(open, Date.now())
    const open = await inStore(context, () => listOpenCommands<CommandWords>(store, tree.top))
    if (this.#audits.has(tree) || open.some(isDue))
      await this.#look(context, { isThorough: true }, { endsSession })
  }

  async close(): Promise<void> {
    for (const known of this.#known.values()) known.end()
    for (const { ended, timer } of this.#audits.values()) {
      clearTimeout(timer)
      await this.#audit(ended[0]!.known.context)
    }
    await Promise.all(Array.from(this.#trees.values(), (tree) => tree.close()))
    this.#trees.clear()
  }

  #look(context: CallContext, request: LookRequest, occasion: Omit<Occasion, 'known' | 'late'>) {
    const tree = this.#treeOf(context)
    return tree.look(request, (look, wasReported) => {
      const audit = request.paths || tree.isUnverified ? undefined : this.#audits.get(tree)
      clearTimeout(audit?.timer)
      if (audit) this.#audits.delete(tree)
      const ended = audit?.ended ?? []
      const known = new Map([
        ...this.#known,
        ...ended.map((each) => [each.open.id, each.known] as const),
      ])
      const late = ended.flatMap((each) => lateSuspect(look, wasReported, each.known, each.open))
      return accountFor(context, look, { ...occasion, known, late })
    })
  }

  #planAudit(context: CallContext, known: KnownCommand, open: Open): void {
    const tree = this.#treeOf(context)
    if (!tree.isUnverified || known.command.paths) return
    const audit = this.#audits.get(tree) ?? { ended: [] }
    this.#audits.set(tree, audit)
    audit.ended.push({ known, open })
    clearTimeout(audit.timer)
    audit.timer = setTimeout(() => void this.#audit(context), AUDIT_DELAY_MS).unref()
  }

  /** Nobody waits for it. What a failure leaves undone, the next whole scan does. */
  #audit(context: CallContext): Promise<void> {
    return this.settle(context).catch(() => undefined)
  }

  #treeOf({ store, root }: CallContext): WorkTree {
    const key = `${store.folder}\0${root}`
    const { isLongLived = false, excluded = [] } = this.#options
    const tree = this.#trees.get(key) ?? new WorkTree(store, treeTopOf(root), isLongLived, excluded)
    this.#trees.delete(key)
    this.#trees.set(key, tree)
    for (const [oldKey, old] of this.#trees) {
      if (this.#trees.size <= MAX_OPEN_TREES || this.#known.size > 0 || this.#audits.has(old)) break
      this.#trees.delete(oldKey)
      void old.close()
    }
    return tree
  }
}

/** A command that has ended gets the files that were written while it ran, and that the watcher did not report. */
function lateSuspect(
  look: Look,
  wasReported: (name: string) => boolean,
  known: KnownCommand,
  open: Open,
): Suspect[] {
  const paths: string[] = []
  for (const [name, { status }] of look.differences) {
    const isWithin =
      status && !isClearlyBefore(status.ctimeMs, open.time) && status.ctimeMs < known.endedAt! + 1
    if (isWithin && !wasReported(name)) paths.push(look.scan.pathOf(name))
  }
  return paths.length > 0
    ? [{ open, text: known.command.text, paths, isAbandoned: false, isSure: false }]
    : []
}

/** Notes that the context's turn may have changed files without a record. It never throws. */
export async function markIncomplete(context: CallContext, reason: MissedReason): Promise<void> {
  const mark = () => {
    const turn = context.turn()
    const lead = leadTurnOf({
      session: context.session.id,
      turn: turn?.turn,
      lead: turn?.lead,
      tool: '',
    })
    if (lead) new History(context.store).addMissed(lead, [{ reason }])
  }
  await inStore(context, mark).catch(() => undefined)
}
