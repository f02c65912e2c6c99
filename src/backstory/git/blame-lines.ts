/** What git knows of some lines. It blames a commit, never the work tree, and maps today's lines to that commit's itself. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { displayPath } from '../../system/files/paths.ts'
import { versionAt } from '../../system/files/version.ts'
import { headStamp } from '../../system/git/head.ts'
import { mainTopOf, type Repository } from '../../system/git/repository.ts'
import { git, GitError, ObjectReader, type GitPlace } from '../../system/git/run.ts'
import { align } from '../../text/align.ts'
import { Content } from '../../text/content.ts'
import { differsOnlyInLayout } from '../../text/formatting.ts'
import {
  identityMap,
  mapValues,
  rangesOfLines,
  type LineRange,
  type MatchedRun,
} from '../../text/line-map.ts'
import { count } from '../../text/words.ts'
import { hashLines } from '../lines/line-hashes.ts'
import { linesIn, type LineSources, type Move } from '../lines/moved-lines.ts'
import { pairedGroup, pairedOldLines, pairLines } from '../lines/pairing.ts'
import { memoize } from '../memoize.ts'
import { findSharedOrigins, NOTES_REFS, openNotes } from '../share/find.ts'
import { uniqueCommits, type Commit, type Origin } from '../story.ts'
import { blame, type Blame, type BlamedLine, type BlameTarget } from './blame.ts'
import { readCommit, withoutParents, type ParsedCommit } from './commits.ts'
import { findCommitted } from './find-committed.ts'
import { listChanges } from './history.ts'
import { blameFetched, isNotFetched, PARTIAL_CLONE } from './partial-clone.ts'
import { blameSkippingFormatting, IGNORE_FILE } from './skip-formatting.ts'

const MAX_HISTORY = 50
const MAX_REMEMBERED_ANSWERS = 64
const MAX_MERGES_CHECKED = 8
const SHALLOW =
  'This is a shallow clone: lines may be older than its oldest commit. `git fetch --unshallow` brings the rest.'
const UNTRACKED = 'The file is untracked or newly added, so it has no commits.'

export interface GitQuestion {
  readonly repository: Repository
  /** The real path. */
  readonly path: string
  readonly content: Content
  readonly range: LineRange
  readonly history: boolean
  /** The lines that are known to have come from other files. */
  readonly moves?: readonly Move[]
}

export interface GitStory {
  /** By zero-based line. A line that is not committed has none. */
  readonly commits: ReadonlyMap<number, Commit>
  readonly blamedLines?: ReadonlyMap<number, BlamedLine | undefined>
  /** Whether git could not say which commit a line is from. Such a line must not be called uncommitted. */
  isCommitUnknown?(line: number): boolean
  /** From git notes, by zero-based line, with their words as they were shared. */
  readonly sharedOrigins?: ReadonlyMap<number, Origin>
  readonly history?: Commit[]
  /** The paths, from the top of the work tree, that the lines had before. */
  readonly formerPaths: readonly string[]
  readonly missing: readonly string[]
  /** Set if staging could change the answer. */
  readonly dependsOnIndex?: boolean
}

export const withoutGit = (reason: string): GitStory => ({
  commits: new Map(),
  formerPaths: [],
  missing: [reason],
  dependsOnIndex: true,
})

export const withoutAnswer = (reason: string): GitStory => ({
  ...withoutGit(reason),
  isCommitUnknown: () => true,
})

/** Recent answers, for each store that asked. One holds until HEAD, the notes or the file change. */
const answers = new WeakMap<object, Map<string, GitStory>>()

export async function blameLines(
  owner: object,
  question: GitQuestion,
  signal: AbortSignal | undefined,
): Promise<GitStory> {
  const { repository, path, content, range, history, moves } = question
  const known = answers.get(owner) ?? new Map<string, GitStory>()
  answers.set(owner, known)
  const keyNow = () =>
    [
      headStamp(repository),
      versionAt(join(repository.top, IGNORE_FILE)),
      ...[...NOTES_REFS, 'objects/pack'].map((name) =>
        versionAt(join(repository.commonDirectory, name)),
      ),
      path,
      content.digest,
      range.from,
      range.to,
      history,
      moves?.map(({ version }) => version),
      '',
    ].join('\0')
  const key = keyNow()
  const keyWithIndex = `${key}index ${versionAt(join(repository.gitDirectory, 'index'))}`
  const answer = known.get(key) ?? known.get(keyWithIndex)
  if (answer) return answer

  // Aborted at the end too, so that no git outlives the answer.
  const finished = new AbortController()
  const place = {
    top: repository.top,
    signal: signal ? AbortSignal.any([signal, finished.signal]) : finished.signal,
  }
  const objects = new ObjectReader({ top: repository.top, signal })
  try {
    const story = moves
      ? await followMoves(
          place,
          objects,
          question,
          await blameLines(owner, { repository, path, content, range, history }, signal),
        )
      : await askGit(place, objects, question)
    if (known.size >= MAX_REMEMBERED_ANSWERS) known.delete(known.keys().next().value!)
    if (keyNow() === key) known.set(story.dependsOnIndex ? keyWithIndex : key, story)
    return story
  } catch (error) {
    if (error instanceof GitError)
      return withoutAnswer(`${error.message}, so no commits are known.`)
    throw error
  } finally {
    objects.close()
    finished.abort()
  }
}

async function askGit(
  place: GitPlace,
  objects: ObjectReader,
  { repository, path: realPath, content, range, history }: GitQuestion,
): Promise<GitStory> {
  const head = (await objects.read('HEAD'))?.sha
  if (!head) return withoutGit('The repository has no commits yet.')
  const ownPath = displayPath(repository.top, realPath)
  const committed = await findCommitted(place, objects, head, ownPath)
  if (!committed) return withoutGit(UNTRACKED)
  const sources = sourceLines(new Content(committed.blob.bytes), content, range)
  const dependsOnIndex = committed.path !== ownPath
  if (sources.size === 0)
    return {
      commits: new Map(),
      formerPaths: [committed.path],
      missing: [],
      dependsOnIndex,
      ...(history && { history: [] }),
    }

  const missing: string[] = []
  const [{ blamedLines, commits, changes }, notes] = await Promise.all([
    blameSources(place, objects, { head, path: committed.path, sources, history }, missing),
    openNotes(objects, { path: committed.path, content }),
  ])
  const blamed = [...blamedLines].flatMap(([line, at]) => (at ? [{ ...at, line }] : []))
  const lines = new Map(blamed.map(({ line, sha }) => [line, commits.get(sha)!]))
  const formerPaths = [...new Set([committed.path, ...blamed.map(({ path }) => path)])]
  const file = { content, paths: formerPaths, lines: blamedLines, commits }
  const sharedOrigins = await findSharedOrigins(notes, file, missing)
  return {
    commits: lines,
    blamedLines,
    isCommitUnknown: (line) => sources.has(line) && !lines.has(line),
    sharedOrigins,
    formerPaths,
    missing: [...missing, ...shallowNote(repository, [...commits.values(), ...(changes ?? [])])],
    ...(changes && { history: changes }),
    dependsOnIndex,
  }
}

/** Blames each moved line in the file that it left: at `HEAD` while it is uncommitted, and later at the parent of the commit that has the move. */
async function followMoves(
  place: GitPlace,
  objects: ObjectReader,
  { repository, history, moves = [] }: GitQuestion,
  story: GitStory,
): Promise<GitStory> {
  const top = mainTopOf(repository)
  const [commits, blamedLines] = [new Map(story.commits), new Map(story.blamedLines)]
  const unknown = new Set<number>()
  const earlier = [...(story.history ?? [])]
  const missing: string[] = []
  const laterPaths = new Set<string>()
  for (const move of moves) {
    const [path, to] = [displayPath(top, move.from), displayPath(top, move.to)]
    laterPaths.add(to)
    // Where blame names an earlier path, it has followed the line by itself.
    const open = [...move.lines].filter(
      ([line]) =>
        !story.isCommitUnknown?.(line) && laterPaths.has(blamedLines.get(line)?.path ?? to),
    )
    for (const [sha, lines] of Map.groupBy(open, ([line]) => blamedLines.get(line)?.sha)) {
      const head = (await objects.read(sha ? `${sha}^` : 'HEAD'))?.sha
      const blob = head && (await objects.read(`${head}:${path}`))
      if (!blob) continue
      const sources = linesIn(hashLines(new Content(blob.bytes)), {
        ...move,
        lines: new Map(lines),
      })
      if (sources.size === 0) continue
      const found = await blameSources(place, objects, { head, path, sources, history }, missing)
      for (const [line, at] of found.blamedLines) {
        blamedLines.set(line, at)
        if (at) commits.set(line, found.commits.get(at.sha)!)
        else if (commits.delete(line) || !sha) unknown.add(line)
      }
      earlier.push(...(found.changes ?? []))
    }
  }
  const notes = [...story.missing, ...missing, ...shallowNote(repository, [...commits.values()])]
  return {
    ...story,
    commits,
    isCommitUnknown: (line) => unknown.has(line) || (story.isCommitUnknown?.(line) ?? false),
    missing: [...new Set(notes)].filter((note) => note !== UNTRACKED || commits.size === 0),
    ...(earlier.length > 0 && { history: newestFirst(uniqueCommits(earlier)) }),
  }
}

/** Blames the lines `sources` of a committed file. The answer is by today's lines. */
async function blameSources(
  place: GitPlace,
  objects: ObjectReader,
  {
    head,
    path,
    sources,
    history,
  }: { head: string; path: string; sources: LineSources; history: boolean },
  missing: string[],
) {
  const target = { head, path, ranges: rangesOfLines(sources.values()) }
  const blaming = blameSkippingFormatting(place, objects, target, missing).catch(async (error) => {
    if (!isNotFetched(error)) throw error
    missing.push(PARTIAL_CLONE)
    return { ...(await blameFetched(place, target)), skips: false }
  })
  // Along first parents, blame names the merge that brought each line in. It runs beside the other.
  const mainline = blame(place, target, ['--first-parent', '-M', '--no-ignore-revs-file']).catch(
    () => undefined,
  )
  const blamed = await blaming
  const read = memoize((sha: string) => readCommit(objects, sha))

  const commits = new Map<string, Commit>()
  for (const commit of await Promise.all([...blamed.commits.keys()].map(read))) {
    // Blame's author has been through the mailmap.
    commits.set(commit.sha, {
      ...withoutParents(commit),
      author: blamed.commits.get(commit.sha)!.author ?? commit.author,
    })
  }
  // A squashed pull request has its number in its subject, and no merge.
  if (![...commits.values()].every(({ subject }) => /\(#\d+\)$/.test(subject)))
    await addMerges(place, commits, blamed, await mainline, read)

  const readOnce = async (sha: string) => commits.get(sha) ?? withoutParents(await read(sha))
  const changes = history
    ? await earlierChanges(place, target, blamed, readOnce, missing).catch((error) => {
        if (!isNotFetched(error)) throw error
        if (!missing.includes(PARTIAL_CLONE)) missing.push(PARTIAL_CLONE)
        return undefined
      })
    : undefined
  const blamedLines = new Map(
    [...sources].map(([line, source]) => [line, blamed.lines.get(source)]),
  )
  return { blamedLines, commits, changes }
}

function shallowNote({ commonDirectory }: Repository, commits: readonly Commit[]): string[] {
  const shallow = join(commonDirectory, 'shallow')
  const cutOff = existsSync(shallow) ? readFileSync(shallow, 'utf8') : ''
  return commits.some(({ sha }) => cutOff.includes(sha)) ? [SHALLOW] : []
}

/** For each line of `range` that is committed, its line in the commit. Among equal lines it chooses as a diff would. */
function sourceLines(
  committed: Content,
  content: Content,
  { from, to }: LineRange,
): Map<number, number> {
  const whole = identityMap(content.lineCount)
  const { certain, likely } = committed.equals(content)
    ? { certain: whole, likely: whole }
    : align(committed.fingerprints, content.fingerprints)
  const linesBy = (runs: readonly MatchedRun[]) =>
    mapValues(Int32Array.from(committed.fingerprints.keys()), runs, content.lineCount, -1).subarray(
      from,
      to,
    )
  let sources = linesBy(certain)
  if (sources.includes(-1)) {
    const pairing = pairLines(hashLines(committed), hashLines(content))
    const isTaken = pairedOldLines(pairing, committed.lineCount)
    sources = linesBy(likely).map((source, offset) =>
      pairing.first[from + offset] === -1 && !isTaken[source]
        ? source
        : pairing.first[from + offset]!,
    )
    // Equal hashes overlook a comma, or a blank in a string. With both texts at hand, such an edit can be told from formatting.
    for (const [offset, source] of sources.entries()) {
      const line = from + offset
      if (source < 0 || committed.fingerprints[source] === content.fingerprints[line]) continue
      if (!differsOnlyInLayout(committed, content, pairedGroup(pairing, line))) sources[offset] = -1
    }
  }
  return new Map(
    Array.from(sources, (source, offset) => [from + offset, source] as const).filter(
      ([, source]) => source >= 0,
    ),
  )
}

/** Adds to each commit the merge that brought it in, where that names a pull request or an issue. */
async function addMerges(
  place: GitPlace,
  commits: Map<string, Commit>,
  blamed: Blame & { skips: boolean },
  mainline: Blame | undefined,
  read: (sha: string) => Promise<ParsedCommit>,
): Promise<void> {
  const merges = new Map<string, Set<string>>()
  for (const [line, { sha }] of blamed.lines)
    merges.set(
      sha,
      (merges.get(sha) ?? new Set<string>()).add(mainline?.lines.get(line)?.sha ?? sha),
    )
  let checks = 0
  await Promise.all(
    Array.from(merges, async ([sha, candidates]) => {
      // If its lines came by different merges, the earliest brought the commit.
      const [merge] = (await Promise.all([...candidates].map(read))).toSorted(
        (left, right) => Date.parse(left.date) - Date.parse(right.date),
      )
      if (!merge?.references || merge.sha === sha || merge.parents.length < 2) return
      // Where commits are skipped, the merge may only have brought the reformatting.
      if (
        blamed.skips &&
        (checks++ >= MAX_MERGES_CHECKED ||
          !(await git(place, ['rev-list', '-1', sha, `^${merge.parents[0]}`, '--'])))
      )
        return
      const commit = commits.get(sha)!
      commits.set(sha, {
        ...commit,
        references: [...new Set([...merge.references, ...(commit.references ?? [])])],
        merge: { sha: merge.sha, subject: merge.subject },
      })
    }),
  )
}

async function earlierChanges(
  place: GitPlace,
  target: BlameTarget,
  blamed: Blame,
  read: (sha: string) => Promise<Commit>,
  missing: string[],
): Promise<Commit[]> {
  const shas = await listChanges(place, target, blamed)
  // The newest and the oldest say the most.
  const omitted = shas.splice(MAX_HISTORY / 2, Math.max(0, shas.length - MAX_HISTORY)).length
  if (omitted > 0)
    missing.push(
      `The history leaves out ${count(omitted, 'commit')} in its middle. Ask about fewer lines.`,
    )
  return newestFirst(await Promise.all(shas.map(read)))
}

const newestFirst = (commits: readonly Commit[]) =>
  commits.toSorted((left, right) => Date.parse(right.date) - Date.parse(left.date))
