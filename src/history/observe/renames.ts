/** Makes a `ChangeSet` of changed paths, in which a file that moved is one record. */
import type { Stats } from 'node:fs'
import { ChangeSet } from '../../change/change-set.ts'
import { inferChange, isText, type FileChange } from '../../change/file-change.ts'
import { yieldIfBusy } from '../../event-loop.ts'
import type { Content } from '../../text/content.ts'
import type { Missed } from '../missed.ts'
import type { Look } from './look.ts'
import { isClearlyBefore } from './stamp.ts'
import type { PathChange } from './versions.ts'

/** With more pairs than this, texts are not compared. */
const MAX_COMPARED_PAIRS = 400

/**
 * `since` is when the command began. Deleting a new file would lose it if it came from somewhere unseen. That is one that is
 * older, or is named after a file that has gone without a copy, as `gzip` names its output.
 */
export async function pairRenames(
  changes: readonly PathChange[],
  since: number,
  { differences }: Look,
): Promise<{ changes: ChangeSet; missed: Missed[] }> {
  const gone = new Set(changes.filter(({ to }) => !to))
  const created = new Set(changes.filter(({ from }) => !from))
  const sources = new Map<PathChange, PathChange>()
  const pair = (source: PathChange | undefined, target: PathChange) => {
    if (!source || source.from!.kind !== target.to!.kind || !gone.delete(source)) return
    sources.set(target, source)
    created.delete(target)
  }
  // The system reuses inodes, so an equal one counts only for a file that is older than the command.
  const byInode = new Map(changes.map((change) => [change.before?.inode, change]))
  const moved = [...created].filter(({ status }) => isOlder(status, since))
  for (const target of moved) pair(byInode.get(target.after!.inode), target)
  const byDigest = Map.groupBy(created.size > 0 ? gone : [], ({ from }) => from!.content.digest)
  for (const target of created) pair(byDigest.get(target.to!.content.digest)?.pop(), target)
  for (const target of gone.size * created.size <= MAX_COMPARED_PAIRS ? created : []) {
    const isSource = ({ from }: PathChange) =>
      isText(from) && isSimilar(from!.content, target.to!.content)
    pair(gone.values().find(isSource), target)
  }

  const knownInodes = new Set<unknown>()
  const lostStems = new Set<string>()
  for (const [name, { before, after }] of created.size > 0 ? differences : []) {
    if (!before?.reason) knownInodes.add(before?.inode)
    else if (!after) lostStems.add(stemOf(name))
  }
  const unseen = new Set([
    ...moved.filter((target) => created.has(target) && !knownInodes.has(target.after!.inode)),
    ...created.values().filter(({ name }) => lostStems.has(stemOf(name))),
  ])
  const files: FileChange[] = []
  for (const change of changes) {
    await yieldIfBusy()
    if (change.to ? !unseen.has(change) : gone.has(change))
      files.push(inferChange((sources.get(change) ?? change).from, change.to))
  }
  return {
    changes: new ChangeSet(files),
    missed: Array.from(unseen, ({ path }) => ({ path, reason: 'moved-in' })),
  }
}

/** `logs/app` of `logs/app.log.gz`. */
const stemOf = (name: string) => name.replace(/(?<=[^/])\.[^/]*$/, '')

/** A program can set a birth time on some systems, but on Linux none can. A file with a second name is not lost with this one. */
function isOlder(status: Stats | undefined, time: number): boolean {
  return status?.nlink === 1 && status.birthtimeMs > 0 && isClearlyBefore(status.birthtimeMs, time)
}

function isSimilar(old: Content, now: Content): boolean {
  const lines = new Set(old.fingerprints)
  const shared = now.fingerprints.filter((line) => lines.has(line)).length
  return shared > 0 && 2 * shared >= Math.max(old.lineCount, now.lineCount)
}
