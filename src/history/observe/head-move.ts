/**
 * Where a command has moved HEAD, the difference between the two commits is not its work, and no undo may take that back.
 * What is recorded is the loss of uncommitted work: from the new commit's file with that work in it, to the file as it is.
 */
import { isDeepStrictEqual } from 'node:util'
import { ChangeSet } from '../../change/change-set.ts'
import { changedHunks, inferChange, type FileVersion } from '../../change/file-change.ts'
import { sameState } from '../../system/files/port.ts'
import { EXECUTABLE_MODE, gitModeOf, hasBlobId, LINK_MODE } from '../../system/git/objects.ts'
import { Content } from '../../text/content.ts'
import { firstIndex, type Hunk } from '../../text/line-map.ts'
import type { Missed } from '../missed.ts'
import {
  committedFiles,
  isPointerTo,
  readObjects,
  type CommittedFile,
  type HeadMove,
} from './git-state.ts'
import { applyOver } from './own-changes.ts'
import type { Found, PathChange } from './versions.ts'

/** Undefined if no file shows that the move was checked out, as after `git reset --soft`. Then the changes are ordinary ones. */
export async function onlyUncommittedWork(
  top: string,
  found: Found,
  move: HeadMove,
): Promise<Found | undefined> {
  const [old, now, ...made] = await Promise.all(
    [move.from, move.to, ...move.commits].map((commit) => committedFiles(top, commit)),
  )
  const followed = move.targets && (await findCheckedOut(top, found.changes, old!, move.targets))
  if (followed?.size === 0) return undefined
  const unsure = found.changes.flatMap(({ name, from, to }) =>
    isExactly(from, old!.get(name)) && isExactly(to, now!.get(name))
      ? []
      : [old!, now!, ...made].flatMap((files) => files.get(name)?.blob ?? []),
  )
  const blobs = await readObjects(top, unsure)

  const changes: PathChange[] = []
  const missed: Missed[] = [...found.missed]
  for (const change of found.changes) {
    const { name, path, from, to } = change
    const versionIn = (files: typeof old, like: FileVersion | undefined) =>
      checkedOut(files!.get(name), blobs, path, like)
    const differsIn = (files: typeof old) => files!.get(name)?.blob !== old!.get(name)?.blob
    const { work, isMissed } =
      followed && !followed.has(change)
        ? { work: change, isMissed: false }
        : findWork(change, {
            base: versionIn(old, from),
            next: versionIn(now, to),
            differs: differsIn(now),
            made: made.map((files, index) => ({
              version: versionIn(files, from),
              differs: differsIn(files),
              isDropped: move.dropped.has(move.commits[index]!),
            })),
          })
    if (work && !sameState(work.from, to)) changes.push(work)
    if (isMissed) missed.push({ path, reason: 'head-moved' })
  }
  return { changes, missed }
}

/** One file in the old commit, in the new one, and in those that the command made. `differs` compares with the old one. */
interface Committed {
  readonly base: FileVersion | undefined
  readonly next: FileVersion | undefined
  readonly differs: boolean
  readonly made: readonly {
    version: FileVersion | undefined
    differs: boolean
    isDropped: boolean
  }[]
}

/** The change that loses the file's uncommitted work, if it had any, and whether the command wrote something else there. */
function findWork(
  change: PathChange,
  { base, next, differs, made }: Committed,
): { work?: PathChange; isMissed: boolean } {
  const { from, to } = change
  const isWritten = !sameState(to, next)
  if (sameState(from, base)) return { isMissed: isWritten || made.some((commit) => commit.differs) }
  // A rebase drops a commit too, but takes its lines along.
  const isSaved = made.some(
    ({ version, isDropped }) =>
      sameState(from, version) && (!isDropped || hasAllWork(to, base, from)),
  )
  if (isSaved) return { isMissed: isWritten }
  // A conflict that git leaves is for the user to resolve, so it stays.
  if (gainsConflict(next, to) && !gainsConflict(base, from)) {
    if (hasAllWork(to, base, from)) return { isMissed: true }
    return { work: { ...change, ...carryWork(base, from, to) }, isMissed: true }
  }
  return { work: differs ? { ...change, ...carryWork(base, from, next) } : change, isMissed: false }
}

function gainsConflict(
  committed: FileVersion | undefined,
  version: FileVersion | undefined,
): boolean {
  const hasMarker = (each: typeof version) =>
    /^<{7} /m.test(each?.content.bytes.toString('latin1') ?? '')
  return hasMarker(version) && !hasMarker(committed)
}

/** Whether `version` has each line that `work` adds to `base`. */
function hasAllWork(
  version: FileVersion | undefined,
  base: FileVersion | undefined,
  work: FileVersion | undefined,
): boolean {
  const known = new Set([version, base].flatMap((each) => [...(each?.content.fingerprints ?? [])]))
  return work?.content.fingerprints.every((line) => known.has(line)) ?? true
}

/** `next` with the work that made `work` of `base`. Where both changed the same lines, the work's stand. A file in conflict comes back as it was. */
function carryWork(
  base: FileVersion | undefined,
  work: FileVersion | undefined,
  next: FileVersion | undefined,
): Pick<PathChange, 'from' | 'isMisfit'> {
  const asItWas = { from: work, isMisfit: true }
  if (gainsConflict(base, work)) return asItWas
  const whole = applyOver(base, work, next)
  if (whole !== 'overlap') return { from: whole }
  if (!base || !work || !next) return asItWas
  const own = changedHunks(inferChange(base, work))
  const isApart = ({ before }: Hunk) => {
    const near = own[firstIndex(own.length, (index) => own[index]!.before.to >= before.from)]
    return !near || near.before.from > before.to
  }
  const [rest] = new ChangeSet([inferChange(base, next)]).filter(isApart).files
  const merged = rest && applyOver(base, work, rest.to)
  return merged && merged !== 'overlap' ? { ...asItWas, from: merged } : asItWas
}

/** The files that have become what one of `targets` has for them, where the `old` commit has something else. */
async function findCheckedOut(
  top: string,
  changes: readonly PathChange[],
  old: ReadonlyMap<string, CommittedFile>,
  targets: readonly string[],
): Promise<Set<PathChange>> {
  const followed = new Set<PathChange>()
  for (const commit of new Set(targets)) {
    const files = await committedFiles(top, commit)
    const differing = changes.filter(
      ({ name }) => !isDeepStrictEqual(old.get(name), files.get(name)),
    )
    const wanted = differing.flatMap(({ name, to }) =>
      isExactly(to, files.get(name)) ? [] : (files.get(name)?.blob ?? []),
    )
    const blobs = await readObjects(top, wanted)
    for (const change of differing) {
      const { name, path, to } = change
      if (sameState(to, checkedOut(files.get(name), blobs, path, to))) followed.add(change)
    }
  }
  return followed
}

/** `blobs` has the file's bytes, unless `like` is exactly that file. */
function checkedOut(
  file: CommittedFile | undefined,
  blobs: ReadonlyMap<string, Buffer>,
  path: string,
  like: FileVersion | undefined,
): FileVersion | undefined {
  if (isExactly(like, file)) return like
  const bytes = file && blobs.get(file.blob)
  return bytes && asOnDisk(path, bytes, file.mode, like)
}

export function isExactly(
  version: FileVersion | undefined,
  file: CommittedFile | undefined,
): boolean {
  if (!version || !file) return !version && !file
  return gitModeOf(version) === file.mode && hasBlobId(version.content.bytes, file.blob)
}

/** A committed file as git would check it out. No filter is run: line endings and LFS are told from `like`, a real version of it. */
function asOnDisk(
  path: string,
  bytes: Buffer,
  gitMode: string,
  like: FileVersion | undefined,
): FileVersion {
  if (gitMode === LINK_MODE) return { path, kind: 'symlink', mode: 0, content: new Content(bytes) }
  const usual = gitMode === EXECUTABLE_MODE ? 0o755 : 0o644
  const keepsMode =
    like?.kind === 'file' && (process.platform === 'win32' || gitModeOf(like) === gitMode)
  return {
    path,
    kind: 'file',
    mode: keepsMode ? like.mode : usual,
    content: contentOnDisk(bytes, like?.content),
  }
}

function contentOnDisk(bytes: Buffer, like: Content | undefined): Content {
  const text = bytes.toString('latin1')
  if (!like) return new Content(bytes)
  if (isPointerTo(bytes, like)) return like
  const isConverted = like.endingNear(0) === '\r\n' && !/[\r\0]/.test(text)
  return new Content(isConverted ? Buffer.from(text.replaceAll('\n', '\r\n'), 'latin1') : bytes)
}
