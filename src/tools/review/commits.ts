/** What was committed needs no review. Each entry says where HEAD stood, so a commit has its place between two entries. */
import { join } from 'node:path'
import type { ChangeSet } from '../../change/change-set.ts'
import { inferChange } from '../../change/file-change.ts'
import { holdsRemoval, repositoryOf } from '../../history/committed.ts'
import type { Entry } from '../../history/entries.ts'
import { readHead } from '../../system/git/head.ts'
import { git, ignoreGitError, ObjectReader } from '../../system/git/run.ts'
import { Content } from '../../text/content.ts'
import { findIntact, sizeOf } from '../../text/line-map.ts'
import { pendingOf, type PendingHunk } from './pending.ts'
import type { Trail } from './trail.ts'

/** By the entry after which HEAD moved, and then by real path, the files that the move changed. A deleted one is undefined. */
type Commits = ReadonlyMap<number, ReadonlyMap<string, Content | undefined>>

export interface JournalEntry {
  readonly entry: Entry
  readonly changes: ChangeSet
}

/** `entries` are oldest first. It runs git, so call it outside the store's lock. Where git fails, the hunks stay in the list. */
export async function readCommits(
  entries: readonly JournalEntry[],
  signal: AbortSignal | undefined,
): Promise<Commits> {
  const commits = new Map<number, Map<string, Content | undefined>>()
  const paths = new Set(entries.flatMap(({ changes }) => changes.paths))
  const located = entries.map(({ entry, changes }) => ({
    entry,
    repository: repositoryOf(changes),
  }))
  for (const [top, own] of Map.groupBy(located, ({ repository }) => repository?.top)) {
    if (top === undefined) continue
    const heads = [
      ...own.map(({ entry }) => entry.head?.commit),
      readHead(own[0]!.repository!).commit,
    ]
    for (const [index, { entry }] of own.entries()) {
      const [old, commit] = heads.slice(index, index + 2)
      if (commit === undefined || commit === old) continue
      const files = await readChanged({ top, signal }, old, commit, paths).catch(ignoreGitError)
      if (files) commits.set(entry.id, files)
    }
  }
  return commits
}

async function readChanged(
  place: { top: string; signal: AbortSignal | undefined },
  old: string | undefined,
  commit: string,
  paths: ReadonlySet<string>,
): Promise<Map<string, Content | undefined>> {
  const words = old
    ? ['diff-tree', '-r', '-z', '--name-only', old, commit]
    : ['ls-tree', '-r', '-z', '--name-only', commit]
  const names = (await git(place, words))
    .split('\0')
    .filter((name) => paths.has(join(place.top, name)))
  const objects = new ObjectReader(place)
  const read = async (name: string) => {
    const object = await objects.read(`${commit}:${name}`)
    return [join(place.top, name), object && new Content(object.bytes)] as const
  }
  return new Map(await Promise.all(names.map(read)).finally(() => objects.close()))
}

/** Settles what the commit holds of the file as it is now. */
export function settleCommitted(trail: Trail, committed: Content | undefined): void {
  trail.committed = committed
  const pending = pendingOf(trail)
  const { now } = trail
  if (!pending || !now !== !committed) return
  const isSame = !now || now.content.equals(committed!)
  const lines = isSame ? [] : inferChange(now, { ...now, content: committed! }).lines
  const isHeld = ({ after }: PendingHunk) =>
    sizeOf(after) > 0
      ? findIntact(lines, after) !== undefined
      : holdsRemoval(lines, after, now!.content.lineCount, committed!)
  const held = isSame
    ? pending.marks
    : [
        ...pending.marks.filter(
          (mark) =>
            mark.side === 'file' &&
            trail.events.some(
              (event) => event.mark === mark && event.from?.path !== event.to?.path,
            ),
        ),
        ...pending.hunks.filter(isHeld).flatMap((hunk) => hunk.marks),
      ]
  for (const mark of held) mark.isSettled = true
}
