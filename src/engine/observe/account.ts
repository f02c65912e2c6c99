/**
 * Gives the changes that one look has found to the commands that were open. With none open, they are a person's.
 *
 *     lock -> Linework's own changes, open commands -> unlock -> versions, HEAD, evidence -> lock -> journal -> unlock
 */
import type { ChangeSet } from '../../change/change-set.ts'
import { isPending, leadTurnOf } from '../../history/entries.ts'
import { expireIfDue } from '../../history/expiry.ts'
import { History } from '../../history/history.ts'
import { ignoreTextsBefore } from '../../history/ignore-rules.ts'
import type { Missed } from '../../history/missed.ts'
import { detaches, TOO_SOON_TO_TYPE_MS } from '../../history/observe/evidence.ts'
import { findHeadMove } from '../../history/observe/git-state.ts'
import { onlyUncommittedWork } from '../../history/observe/head-move.ts'
import type { Look } from '../../history/observe/look.ts'
import { withoutNestedMoves } from '../../history/observe/nested-moves.ts'
import {
  closeOpenCommand,
  isAbandoned,
  listOpenCommands,
  saveOpenCommand,
} from '../../history/observe/open-commands.ts'
import { withoutOwnChanges } from '../../history/observe/own-changes.ts'
import { Scope } from '../../history/observe/scope.ts'
import { hasChanged, loadVersions } from '../../history/observe/versions.ts'
import type { CallContext } from '../call.ts'
import { shareOut, type Suspect } from './attribute.ts'
import {
  GRACE_MS,
  inStore,
  type Command,
  type CommandWords,
  type KnownCommand,
  type Open,
} from './command.ts'
import { describeCommand, type Observation } from './observation.ts'
import { destroyedWork, draftEntry, storeDraft, type Draft } from './record.ts'

/** What a look is for. */
export interface Occasion {
  readonly begins?: Command | undefined
  readonly ends?: KnownCommand | undefined
  /** Ends every open command of this session. */
  readonly endsSession?: string | undefined
  /** The commands that this process knows more of than the store does, by id. */
  readonly known: ReadonlyMap<string, KnownCommand>
  /** Commands that have ended, for what the watcher did not hear of. */
  readonly late: readonly Suspect[]
}

/** Returns what is known of the command that ends, unless it was not open. */
export async function accountFor(
  context: CallContext,
  look: Look,
  occasion: Occasion,
): Promise<{ observation: Observation; open: Open } | undefined> {
  const { store } = context
  const { begins, ends, known } = occasion
  const { steps, suspects } = await inStore(context, async () => ({
    steps: await takeOwnChanges(context, look),
    suspects: listSuspects(context, look.top, occasion),
  }))
  const drafts = await draftEntries(context, look, steps, [...occasion.late, ...suspects])
  const words = await Promise.all(
    drafts.map(({ suspect: { open }, changes }) =>
      changes.isEmpty ? undefined : (open.words ?? known.get(open.id)?.words()),
    ),
  )
  // A look at a few paths has not seen all that an abandoned command wrote.
  const staying = suspects.filter(
    ({ open, isAbandoned: isOver }) => open.id !== ends?.command.id && !(isOver && look.isWhole),
  )

  const record = async () => {
    const history = new History(store)
    const own = drafts.find(({ suspect }) => suspect.open.id === ends?.command.id)
    const destroyed = own ? destroyedWork(context, own) : []
    const entries = new Map(suspects.map(({ open }) => [open.id, [...open.entries]]))
    for (const [index, draft] of drafts.entries()) {
      const id = await storeDraft(context, draft, words[index])
      if (id !== undefined) entries.get(draft.suspect.open.id)?.push(id)
    }
    if (begins) saveOpenCommand(store, look.top, openOf(context, begins, staying))

    let ended: { observation: Observation; open: Open } | undefined
    for (const suspect of suspects) {
      const open = { ...suspect.open, entries: entries.get(suspect.open.id)! }
      if (staying.includes(suspect)) {
        const hasOverlapped = open.hasOverlapped || (begins && overlaps(context, open))
        saveOpenCommand(store, look.top, { ...open, hasOverlapped })
        continue
      }
      closeOpenCommand(store, open.id)
      const missed = missedBy(look, suspect, known.get(open.id)?.command)
      const lead = leadTurnOf(open.author)
      if (lead) history.addMissed(lead, missed)
      if (open.id !== ends?.command.id) continue
      const all = [...(own?.missed ?? []), ...missed]
      ended = {
        open,
        observation: describeCommand(context, open.entries, own?.changes, all, destroyed),
      }
    }
    return ended
  }
  return inStore(context, async () => {
    const ended = await store.longTransaction(record)
    if (drafts.length > 0) expireIfDue(store, Date.now())
    return ended
  })
}

/** A program's own calls are open beside it, and hide nothing from its turn. */
const overlaps = ({ session }: CallContext, other: Open) => other.author.session !== session.id

function openOf(
  context: CallContext,
  { id, tool, paths, timeoutMs }: Command,
  others: readonly Suspect[],
): Open {
  const turn = context.turn()
  const time = Date.now()
  return {
    id,
    time,
    author: { session: context.session.id, turn: turn?.turn, lead: turn?.lead, tool },
    pid: timeoutMs === undefined ? process.pid : undefined,
    processStart: performance.timeOrigin,
    until: time + (timeoutMs ?? GRACE_MS),
    paths,
    entries: [],
    hasOverlapped: others.some(({ open }) => !open.paths && overlaps(context, open)),
  }
}

/** The one that ends comes first, and then the newest. The caller holds the store's lock. */
function listSuspects(
  { store }: CallContext,
  top: string,
  { ends, endsSession, known }: Occasion,
): Suspect[] {
  const suspects = listOpenCommands<CommandWords>(store, top).map((open): Suspect => {
    const isEnding = open.id === ends?.command.id
    const wasAlone = isEnding && !open.hasOverlapped && !ends.command.hasJob
    return {
      open,
      text: known.get(open.id)?.command.text ?? open.words?.command ?? '',
      paths: open.paths,
      edit: isEnding ? ends.command.edit : undefined,
      isAbandoned:
        !isEnding && (open.author.session === endsSession || isAbandoned(open, Date.now())),
      isSure:
        (isEnding && open.paths !== undefined) ||
        (wasAlone && ends.endedAt! - open.time < TOO_SOON_TO_TYPE_MS),
    }
  })
  const rank = ({ open, isAbandoned: isOver }: Suspect) =>
    open.id === ends?.command.id ? -1 : Number(isOver)
  return suspects.toReversed().toSorted((left, right) => rank(left) - rank(right))
}

/** What may have gone unrecorded, apart from the files that the look could not take in. */
function missedBy(look: Look, { open, text }: Suspect, command: Command | undefined): Missed[] {
  const missed: Missed[] = []
  if (command?.hasJob || detaches(text)) missed.push({ reason: 'job' })
  if (open.hasOverlapped) missed.push({ reason: 'concurrent' })
  // The baseline was lost while it ran.
  if (look.isFirst) missed.push({ reason: 'failed' })
  for (const path of open.paths ?? []) {
    const [name] = look.namesOf([path])
    const reason = name === undefined ? 'outside' : look.reasonAbove(name)
    if (reason) missed.push({ path, reason })
  }
  return missed
}

/**
 * The changes that Linework's tools have made since the last look. One may have come during this look, so their files are
 * looked at again. The caller holds the store's lock.
 */
async function takeOwnChanges({ store }: CallContext, look: Look): Promise<ChangeSet[]> {
  const history = new History(store)
  const { state } = look.baseline
  const sinceId = state.lastEntry + 1
  state.lastEntry = history.lastId()
  if (look.isFirst || state.lastEntry < sinceId) return []
  const steps = history
    .list({ sinceId })
    .filter((entry) => !entry.observed && !isPending(entry))
    .map((entry) => history.changesOf(entry))
  if (steps.length > 0) await look.atNames(look.namesOf(steps.flatMap((step) => step.paths)))
  return steps.toReversed()
}

/** One for each suspect that has a share. */
async function draftEntries(
  context: CallContext,
  look: Look,
  steps: readonly ChangeSet[],
  suspects: readonly Suspect[],
): Promise<Draft[]> {
  if (suspects.length === 0) return []
  look.include(look.namesOf(steps.flatMap((step) => step.paths)))
  look.include(look.baseline.namesMissedFor('too-many'))
  if (look.differences.size === 0) return []
  const loaded = await loadVersions(look)
  let found =
    steps.length > 0 ? await inStore(context, () => withoutOwnChanges(loaded, steps)) : loaded
  found = { ...found, changes: found.changes.filter(hasChanged) }

  const { top, gitBefore, gitAfter } = look
  const texts = suspects.map(({ text }) => text).join('\n')
  const move = await findHeadMove(top, gitBefore?.head.commit, gitAfter?.head.commit, texts)
  const own = move && (await onlyUncommittedWork(top, found, move))
  const began = Math.min(...suspects.map(({ open }) => open.time))
  const nested = await withoutNestedMoves(look, own ?? found, began)
  const hasMoved = Boolean(own ?? nested)
  // `found` still has the `.gitignore` files that a move of HEAD changed, which no entry will have.
  const ignoreTexts = ignoreTextsBefore(found.changes)
  const scopeBefore = ignoreTexts.size > 0 ? new Scope(top, ignoreTexts) : undefined

  const drafts: Draft[] = []
  for (const [suspect, share] of shareOut(nested ?? own ?? found, suspects)) {
    if (share.changes.length + share.missed.length > 0)
      drafts.push(await draftEntry(context, look, suspect, share, hasMoved, scopeBefore))
  }
  return drafts
}
