/** Puts the evidence about some lines together. The caller holds the store's lock. */
import { join } from 'node:path'
import type { Excerpt } from '../anchors/rows.ts'
import { History } from '../history/history.ts'
import { mainTopOf } from '../system/git/repository.ts'
import type { Store } from '../system/store/store.ts'
import type { Content } from '../text/content.ts'
import { rangesOfLines } from '../text/line-map.ts'
import { findExplanations } from './explanations.ts'
import type { GitStory } from './git/blame-lines.ts'
import { isTrackable, originOf } from './lines/line-hashes.ts'
import { findFile, type NamedFile } from './lines/names.ts'
import { lineIdsOf } from './lines/trace.ts'
import { memoize } from './memoize.ts'
import { entryOfOrigin, loadOrigin, showOrigin, type Asker } from './prompts/origins.ts'
import { commandsRunning } from './shell/commands.ts'
import { numbered, uniqueCommits, type Origin, type Story, type StoryLine } from './story.ts'

export function formerNamesOf(
  { name, repository }: NamedFile,
  { formerPaths }: GitStory,
): string[] {
  return formerPaths
    .map((path) => join(mainTopOf(repository!), path))
    .filter((former) => former !== name)
}

export function buildStory(
  asker: Asker,
  named: NamedFile & { readonly path: string },
  content: Content,
  rows: Excerpt,
  fromGit: GitStory,
): Omit<Story, 'path' | 'totalLines'> {
  const { store } = asker
  const range = { from: rows.offset - 1, to: rows.offset - 1 + rows.lines.length }
  const missing = [...fromGit.missing]
  const formerNames = formerNamesOf(named, fromGit)
  const lineIds = isTrackable(content) ? lineIdsOf(store, named, content, formerNames) : undefined
  if (!lineIds) missing.push('The file is too large for origins to be recorded.')
  const originAt = memoize((id: number) => loadOrigin(asker, id))
  const showShared = memoize((origin: Origin) => showOrigin(asker, origin))
  const isUndone = memoize((id: number) => isStillUndone(store, id))

  const running = commandsRunning(asker, named.path, content)

  const files = [...formerNames, named.name].flatMap((name) => findFile(store, name) ?? [])
  const explanations = files.flatMap((file) =>
    findExplanations(asker, file, content.fingerprints, range),
  )
  // The narrowest explanation of a line says the most about it.
  const widestFirst = explanations.toSorted(
    (left, right) => right.to - right.from - (left.to - left.from),
  )
  const lines = rows.lines.map((text, offset): StoryLine => {
    const index = range.from + offset
    const line: StoryLine = { number: index + 1, text, anchor: rows.anchors[offset]! }
    const commit = fromGit.commits.get(index)
    if (commit)
      line.commit = {
        sha: commit.sha,
        author: commit.author,
        date: commit.date,
        subject: commit.subject,
      }
    else if (fromGit.isCommitUnknown?.(index)) line.commitUnknown = true
    const id = originOf(lineIds?.[index] ?? 0)
    // A line that was undone comes back through git. If it is in no commit, someone has typed it again.
    const origin =
      id === 0 || (!commit && !line.commitUnknown && isUndone(id)) ? undefined : originAt(id)
    const shared = fromGit.sharedOrigins?.get(index)
    if (origin) line.origin = origin
    else if (shared) line.origin = showShared(shared)
    else if (running.has(index)) line.during = running.get(index)!
    const explanation = widestFirst.findLast(({ from, to }) => from <= index && index < to)
    if (explanation) line.explanation = explanation.text
    return line
  })

  const shown = lines.flatMap((line) => fromGit.commits.get(line.number - 1) ?? [])
  const unexplained = lines
    .filter((line) => line.explanation === undefined)
    .map(({ number }) => number - 1)
  return {
    lines,
    commits: structuredClone(uniqueCommits(shown)),
    ...(fromGit.history && { history: structuredClone(fromGit.history) }),
    explanations: explanations
      .toSorted((left, right) => left.from - right.from)
      .map((found) => ({ ...numbered(found), explanation: found.text })),
    unexplained: rangesOfLines(unexplained)
      .filter(({ from, to }) =>
        rows.lines.slice(from - range.from, to - range.from).some((text) => text.trim() !== ''),
      )
      .map(numbered),
    missing,
  }
}

function isStillUndone(store: Store, origin: number): boolean {
  const history = new History(store)
  const entry = history.get(entryOfOrigin(store, origin) ?? 0)
  return entry?.state === 'reverted' && !history.isInEffect(entry)
}
