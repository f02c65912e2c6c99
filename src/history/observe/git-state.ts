/** What observing asks of git. No filter, hook or lock is involved, and nothing is written. */
import { join } from 'node:path'
import { versionAt } from '../../system/files/version.ts'
import { headStamp, readHead, type Head } from '../../system/git/head.ts'
import type { Repository } from '../../system/git/repository.ts'
import { git, ignoreGitError, ObjectReader } from '../../system/git/run.ts'
import type { Content } from '../../text/content.ts'
import { resetsHard } from './evidence.ts'

/** Where a repository stands, read from its files. All but `head` are stamps, which are only compared. */
export interface GitState {
  readonly head: Head
  readonly headStamp: string
  /** A merge, a reset or a stash changes this, even if HEAD stays. */
  readonly operations: string
  readonly index: string | undefined
  readonly excludes: string | undefined
}

export function readGitState(repository: Repository, last: GitState | undefined): GitState {
  const own = (name: string) => versionAt(join(repository.gitDirectory, name))
  const shared = (name: string) => versionAt(join(repository.commonDirectory, name))
  const stamp = headStamp(repository)
  const operations = ['ORIG_HEAD', 'MERGE_HEAD', 'MERGE_MSG', 'SQUASH_MSG'].map(own)
  return {
    head: last?.headStamp === stamp ? last.head : readHead(repository),
    headStamp: stamp,
    operations: [...operations, shared('logs/refs/stash')].join('\n'),
    index: own('index'),
    excludes: shared('info/exclude'),
  }
}

export interface CommittedFile {
  readonly blob: string
  /** As git spells it: 100644, 100755, or 120000 for a link. */
  readonly mode: string
}

/** By name from the top. Empty where there is no commit, or git cannot tell. */
export async function committedFiles(
  top: string,
  commit: string | undefined,
): Promise<Map<string, CommittedFile>> {
  const output =
    commit && (await git({ top }, ['ls-tree', '-r', '-z', commit]).catch(ignoreGitError))
  // oxlint-disable-next-line no-control-regex
  const rows = (output ?? '').matchAll(/(\d+) blob (\w+)\t([^\0]+)\0/g)
  return new Map(rows.map(([, mode, blob, name]) => [name!, { blob: blob!, mode: mode! }]))
}

/** The names that differ between two commits. Undefined if git cannot tell. */
export async function namesBetween(
  top: string,
  from: string | undefined,
  to: string | undefined,
): Promise<string[] | undefined> {
  if (!from || !to) return undefined
  const words = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to, '--']
  return (await git({ top }, words).catch(ignoreGitError))?.split('\0').slice(0, -1)
}

const MAX_POINTER_BYTES = 1024

/** Whether the committed `bytes` are Git LFS's pointer to this content. */
export function isPointerTo(bytes: Buffer, content: Content): boolean {
  const text = bytes.toString('latin1', 0, MAX_POINTER_BYTES)
  const oid = () => `\noid sha256:${Buffer.from(content.digest, 'base64url').toString('hex')}\n`
  return text.startsWith('version https://git-lfs') && text.includes(oid())
}

/** The bytes for each name, such as a blob's or `COMMIT:path`. Those that git cannot give are left out. */
export async function readObjects(
  top: string,
  names: Iterable<string>,
): Promise<Map<string, Buffer>> {
  const wanted = [...new Set(names)]
  const found = new Map<string, Buffer>()
  if (wanted.length === 0) return found
  const objects = new ObjectReader({ top })
  const read = async (name: string) => {
    const object = await objects.read(name).catch(ignoreGitError)
    if (object?.type === 'blob') found.set(name, object.bytes)
  }
  await Promise.all(wanted.map(read)).finally(() => objects.close())
  return found
}

export const MAX_REFLOG_ROWS = 100
const PLAIN_COMMIT = /^commit(?: \((?:amend|initial)\))?: /

/** The other ways to move HEAD, such as `reset` and `update-ref`, may leave the files as they are. */
const ALWAYS_CHECKS_OUT = /^(?:checkout|pull|merge|rebase|cherry-pick|revert|am)\b/

/** How HEAD came from one commit to another. */
export interface HeadMove {
  readonly from: string | undefined
  readonly to: string | undefined
  /** Those that were made on the way. */
  readonly commits: readonly string[]
  /** Those of them that no branch, tag or stash has any more. */
  readonly dropped: ReadonlySet<string>
  /** Given unless the last move surely checked its files out: the commits that HEAD was moved to. */
  readonly targets?: readonly string[]
}

/** Undefined if HEAD has stayed, or nothing but commits have moved it. `command` is the text of what ran, if known. */
export async function findHeadMove(
  top: string,
  from: string | undefined,
  to: string | undefined,
  command = '',
): Promise<HeadMove | undefined> {
  if (from === to || to === undefined) return undefined
  const words = ['log', '--walk-reflogs', `-${MAX_REFLOG_ROWS}`, '--format=%H %gs', 'HEAD', '--']
  const output = (await git({ top }, words).catch(ignoreGitError)) ?? ''
  const rows = Array.from(output.matchAll(/^(\w+) (.*)$/gm), ([, commit, action]) => ({
    commit: commit!,
    action: action!,
  }))
  const start = from === undefined ? rows.length : rows.findIndex((row) => row.commit === from)
  if (start <= 0) return { from, to, commits: [], dropped: new Set(), targets: [to] }
  const steps = rows.slice(0, start)
  const made = steps.filter(({ action }) => PLAIN_COMMIT.test(action))
  const moves = steps.filter(
    (step, index) => !made.includes(step) && step.commit !== rows[index + 1]?.commit,
  )
  if (moves.length === 0) return undefined
  const commits = made.map(({ commit }) => commit)
  const listing = ['rev-list', ...commits, '--not', '--all', '--']
  const unreachable = commits.length > 0 ? await git({ top }, listing).catch(ignoreGitError) : ''
  const move = { from, to, commits, dropped: new Set(unreachable?.split('\n') ?? commits) }
  const { action } = moves[0]!
  if (ALWAYS_CHECKS_OUT.test(action) || (action.startsWith('reset') && resetsHard(command)))
    return move
  return { ...move, targets: moves.map(({ commit }) => commit) }
}
