/** Makes one command's share of a look into a journal entry. */
import { dirname } from 'node:path'
import { saveOrigin } from '../../backstory/prompts/origins.ts'
import { saveCommand } from '../../backstory/shell/commands.ts'
import { creditLines } from '../../backstory/shell/infer.ts'
import { ChangeSet } from '../../change/change-set.ts'
import { pathOfChange, type FileChange } from '../../change/file-change.ts'
import { ignoreRefusal } from '../../errors.ts'
import { repositoryOf } from '../../history/committed.ts'
import { leadTurnOf, type EntryDetails } from '../../history/entries.ts'
import { History } from '../../history/history.ts'
import type { Missed } from '../../history/missed.ts'
import { checksOut } from '../../history/observe/evidence.ts'
import { isLargeRewrite, isRewrittenOften } from '../../history/observe/generated.ts'
import type { Look } from '../../history/observe/look.ts'
import {
  findLosses,
  notWrittenIn,
  withoutCommitted,
  type Loss,
} from '../../history/observe/lost-work.ts'
import { withoutMovedRepositories } from '../../history/observe/moved-repositories.ts'
import { ownPartOf } from '../../history/observe/own-part.ts'
import { pairRenames } from '../../history/observe/renames.ts'
import type { Scan } from '../../history/observe/scan.ts'
import type { Scope } from '../../history/observe/scope.ts'
import type { Found } from '../../history/observe/versions.ts'
import { ancestorsOf } from '../../system/files/paths.ts'
import { readHead } from '../../system/git/head.ts'
import type { CallContext } from '../call.ts'
import { evidenceOf, type Suspect } from './attribute.ts'
import { inStore, type CommandWords } from './command.ts'

/** An entry that is ready to be stored. */
export interface Draft {
  readonly suspect: Suspect
  readonly changes: ChangeSet
  readonly missed: readonly Missed[]
  readonly details: EntryDetails
  /** The files whose new lines get the turn as their origin. */
  readonly credited: readonly FileChange[]
  readonly ignored: readonly string[]
  readonly losses: readonly Loss[]
}

const MAX_OWN_ENTRIES = 200

/** This is the slow part, so call it outside the store's lock. `scopeBefore` has the earlier ignore rules, if they have changed. */
export async function draftEntry(
  context: CallContext,
  look: Look,
  suspect: Suspect,
  found: Found,
  hasMoved: boolean,
  scopeBefore: Scope | undefined,
): Promise<Draft> {
  const { top, gitBefore, gitAfter, scan } = look
  const paired = await pairRenames(found.changes, suspect.open.time, look)
  const inPlace = withoutMovedRepositories(look, paired.changes)
  const generated = await findGenerated(context, inPlace.changes)
  const recorded = inPlace.changes.filterFiles((file) => !generated.includes(file))
  const { changes, mixed } = await withoutEarlierSaves(recorded, suspect)
  const missed = [
    ...found.missed,
    ...paired.missed,
    ...inPlace.missed,
    ...generated.map((file): Missed => ({ path: pathOfChange(file), reason: 'generated' })),
  ]
  // A script that runs git shows only in the repository.
  const ranHiddenGit =
    gitBefore?.index !== gitAfter?.index &&
    gitBefore?.headStamp === gitAfter?.headStamp &&
    !/\bgit\b/.test(suspect.text)
  const isCheckout =
    hasMoved ||
    checksOut(suspect.text) ||
    ranHiddenGit ||
    gitBefore?.operations !== gitAfter?.operations
  const losses = await findLosses(
    top,
    (hasMoved ? gitAfter : gitBefore)?.head.commit,
    changes,
    isCheckout,
  )
  const wiped = new Set(isCheckout ? losses.map((loss) => loss.file) : [])
  const hasEvidence = evidenceOf(suspect, top)
  const sure = new Set(
    changes.files.filter((file) => wiped.has(file) || (!mixed.has(file) && hasEvidence(file))),
  )

  const ignored: string[] = []
  for (const path of changes.paths) if (await look.scope.isIgnored(path, 'file')) ignored.push(path)
  for (const { from } of changes.files)
    if (from && (await scopeBefore?.isIgnored(from.path, 'file'))) ignored.push(from.path)
  const misfits = found.changes.filter(({ isMisfit }) => isMisfit).map(({ path }) => ({ path }))
  const repository = repositoryOf(changes)
  const ownHead = (hasMoved ? gitAfter : (gitBefore ?? gitAfter))?.head
  const details = {
    head: repository?.top === top || !repository ? ownHead : readHead(repository),
    ...foldersOf(scan, changes),
    observed: {
      began: suspect.open.time,
      unsure: changes.files
        .filter((file) => !sure.has(file))
        .map((file) => ({ path: pathOfChange(file) })),
      missed,
      misfits: misfits.length > 0 ? misfits : undefined,
      movedFrom: hasMoved ? (gitBefore?.head ?? {}) : undefined,
    },
  }
  return {
    suspect,
    changes,
    missed,
    details,
    credited: isCheckout ? [] : [...sure],
    ignored,
    // A commit rewrites the index, so most commands need not ask git.
    losses:
      gitBefore?.index === gitAfter?.index
        ? losses
        : await withoutCommitted(top, losses, suspect.open.time),
  }
}

/** `mixed` are the files that hold someone else's save too. */
async function withoutEarlierSaves(
  changes: ChangeSet,
  { edit }: Suspect,
): Promise<{ changes: ChangeSet; mixed: Set<FileChange> }> {
  const mixed = new Set<FileChange>()
  if (!edit) return { changes, mixed }
  const files: FileChange[] = []
  for (const file of changes.files) {
    const own = await ownPartOf(file, edit)
    if (!own) mixed.add(file)
    files.push(own ?? file)
  }
  return { changes: new ChangeSet(files).withoutNoOps(), mixed }
}

async function findGenerated(context: CallContext, changes: ChangeSet): Promise<FileChange[]> {
  const large = changes.files.filter(isLargeRewrite)
  if (large.length === 0) return []
  return inStore(context, () =>
    large.filter((file) => isRewrittenOften(new History(context.store), file)),
  )
}

/** The folders that came and went with the files. An undo removes the first kind, and gives the second their modes back. */
function foldersOf(
  scan: Scan,
  changes: ChangeSet,
): Pick<EntryDetails, 'makeFolders' | 'pruneFolders'> {
  const holding = new Set<string>()
  for (const folder of new Set(changes.paths.map((path) => dirname(path))))
    for (const path of [folder, ...ancestorsOf(folder)]) holding.add(path)
  const made = new Set<string>()
  for (const path of scan.newFolders.map((name) => scan.pathOf(name)))
    if (holding.has(path) || made.has(dirname(path))) made.add(path)
  const gone = Array.from(scan.goneFolders, ([name, mode]) => ({ path: scan.pathOf(name), mode }))
  return {
    makeFolders: Array.from(made, (path) => ({ path })),
    pruneFolders: gone.filter(({ path }) => holding.has(path)),
  }
}

/** Returns the entry's number, unless only something missed was stored. The caller holds the store's lock, and has begun a transaction. */
export async function storeDraft(
  context: CallContext,
  { suspect, changes, missed, details, credited, ignored }: Draft,
  words: CommandWords | undefined,
): Promise<number | undefined> {
  const { author } = suspect.open
  const history = new History(context.store)
  const lead = leadTurnOf(author)
  if (lead) history.addMissed(lead, missed)
  if (changes.isEmpty) return undefined
  const id = await history.addObserved(author, changes, details)
  context.store.followProject(suspect.open.time)
  for (const path of ignored) history.markIgnored(path)
  const asker = { ...context, frontEnd: words?.frontEnd, agent: words?.agent }
  const turn = { ...words?.turn, turn: author.turn, lead: author.lead }
  const origin = saveOrigin(asker, { ...author, turn }, id)
  if (words?.command) saveCommand(asker, id, author, words.command)
  if (context.settings.backstory.shell) await creditLines(context, origin, credited)
  return id
}

/** The real paths in which work was lost that the session did not write. Call it under the store's lock, before the draft is stored. */
export function destroyedWork({ store }: CallContext, { suspect, losses }: Draft): string[] {
  if (losses.length === 0) return []
  const history = new History(store)
  const { author } = suspect.open
  const own = history
    .list({ family: (author.lead ?? author).session, limit: MAX_OWN_ENTRIES })
    .filter((entry) => entry.kind === 'change' && entry.reverts.length === 0)
    .map((entry) => {
      const unsure = new Set(entry.observed?.unsure.map((file) => file.path))
      return history.changesOf(entry).filterFiles((file) => !unsure.has(pathOfChange(file)))
    })
  try {
    return notWrittenIn(own, losses)
  } catch (error) {
    // The copies have expired, so the agent cannot remember writing it either.
    return ignoreRefusal(error) ?? notWrittenIn([], losses)
  }
}
