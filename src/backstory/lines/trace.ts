/**
 * Gives each line of a file its id after changes that nobody recorded: a person's edits, git, a formatter.
 * No record is tied to a commit. The file is compared with the versions that it may stem from, and the best evidence wins.
 */
import type { Store } from '../../system/store/store.ts'
import type { Content } from '../../text/content.ts'
import { addRun, firstIndex, type MatchedRun } from '../../text/line-map.ts'
import { attributeLines, DECISIVE, type Attribution } from './attribution.ts'
import { findSimilar, findVersions, indexSimilarity } from './indexes.ts'
import {
  hasDistinctiveWords,
  hashLines,
  originOf,
  type CurrentHashes,
  type TracedHashes,
} from './line-hashes.ts'
import { fileId, findFile, type NamedFile } from './names.ts'
import { lengthOf } from './normalized-hash.ts'
import { pairLines, type Pairing } from './pairing.ts'
import {
  headOf,
  loadHashes,
  saveVersion,
  setHead,
  versionById,
  versionWith,
  type Version,
} from './versions.ts'

const MAX_COMPARISONS = 32
/** Bounds the lines compared in all, for a large file. */
const MAX_COMPARED_LINES = 500_000
const MAX_LINES_LOOKED_UP = 2000
const MAX_FORMER_FILES = 4

interface Match {
  readonly version: Version
  readonly old: TracedHashes
  readonly pairing: Pairing
  /** Paired lines that are more than blanks and punctuation. */
  readonly shared: number
  /** Higher for a version that fewer changes lead here from. */
  readonly closeness: number
}

interface Comparison extends Match {
  readonly attribution: Attribution
  /** Whether the claims were made as those of the closest version. */
  readonly isClosestSoFar: boolean
}

export interface Trace {
  readonly now: CurrentHashes
  readonly lineIds: Float64Array
  readonly closest: Comparison | undefined
}

/** The stored version for this content, made now if there is none. */
export function observe(store: Store, named: NamedFile, content: Content): Version {
  const known = knownVersion(store, named, content)
  if (known) return known
  // A file that is new to the store gets its id afterwards, which spares the search for its versions.
  const traced = trace(store, named, content)
  return saveTrace(store, fileId(store, named.name), traced)
}

function knownVersion(store: Store, { name }: NamedFile, { digest }: Content): Version | undefined {
  const file = findFile(store, name)
  return file === undefined ? undefined : versionWith(store, file, digest)
}

/** The id of each line. What is found is kept, so that the next question starts from here. `formerNames` are those that git knows. */
export function lineIdsOf(
  store: Store,
  named: NamedFile,
  content: Content,
  formerNames: readonly string[],
): Float64Array {
  const known = knownVersion(store, named, content)
  if (known) {
    setHead(store, known)
    return loadHashes(store, known).lineIds
  }
  const traced = trace(store, named, content, formerNames)
  if (traced.lineIds.some(Boolean))
    store.transaction(() => saveTrace(store, fileId(store, named.name), traced))
  return traced.lineIds
}

/** As `lineIdsOf`, for content that is not the file's present one. Nothing is stored. */
export function lineIdsOfPast(store: Store, named: NamedFile, content: Content): Float64Array {
  const known = knownVersion(store, named, content)
  return (known ? loadHashes(store, known) : trace(store, named, content)).lineIds
}

export function saveTrace(store: Store, file: number, { now, lineIds, closest }: Trace): Version {
  const kept: MatchedRun[] = []
  if (closest) {
    for (let after = 0; after < lineIds.length; after++) {
      const before = closest.pairing.first[after]!
      if (
        before < 0 ||
        closest.old.exact[before] !== now.exact[after] ||
        closest.old.lineIds[before] !== lineIds[after]
      )
        continue
      addRun(kept, { before, after, count: 1 })
    }
  }
  indexSimilarity(store, file, now.normalizedHash, true)
  const { digest, lineCount } = now.content
  const lines = {
    exact: now.exact,
    normalizedHashOf: (line: number) => now.normalizedHash[line]!,
    lineIdOf: (line: number) => lineIds[line]!,
  }
  return saveVersion(store, {
    file,
    digest,
    lineCount,
    entry: undefined,
    parent: closest?.version,
    kept,
    ...lines,
  })
}

export function trace(
  store: Store,
  named: NamedFile,
  content: Content,
  formerNames: readonly string[] = [],
): Trace {
  const own = new Set([named.name, ...formerNames].flatMap((name) => findFile(store, name) ?? []))
  const heads = [...own]
    .flatMap((file) => likeliestVersion(store, file, content) ?? [])
    .map((version) => ({ version, old: loadHashes(store, version) }))
  const now = hashLines(content)
  const [closest, ...others] = findComparisons(store, named, now, heads).toSorted(
    (left, right) => right.closeness - left.closeness,
  )
  if (!closest) return { now, lineIds: new Float64Array(content.lineCount), closest }
  const { lineIds, strengths } = closest.isClosestSoFar
    ? closest.attribution
    : attributeLines(closest.old, now, closest.pairing, true)
  const changes = new Set(others.length > 0 ? closest.old.lineIds.map(originOf) : [])
  const holdsChange = (lineId: number) => changes.has(originOf(lineId))
  for (const other of others) {
    const attribution = other.isClosestSoFar
      ? attributeLines(other.old, now, other.pairing, false)
      : other.attribution
    const won = linesWhere(
      lineIds.length,
      (line) => attribution.strengths[line]! > strengths[line]!,
    )
    // A line lives in one place: where a closer version has put it, a copy elsewhere is someone else's.
    const placed = new Set(won.length > 0 ? lineIds.filter(Boolean) : [])
    for (const line of won) {
      if (placed.has(attribution.lineIds[line]!) && lineIds[line] !== attribution.lineIds[line])
        continue
      // The closest version has this change without this common line, so it was deleted. Next to new text, it has been typed again.
      const isByNewText = [line - 1, line + 1].some(
        (next) => other.pairing.first[next] === -1 && closest.pairing.first[next] === -1,
      )
      if (
        isByNewText &&
        closest.pairing.first[line] === -1 &&
        !hasDistinctiveWords(content, line) &&
        holdsChange(attribution.lineIds[line]!)
      )
        continue
      lineIds[line] = attribution.lineIds[line]!
      strengths[line] = attribution.strengths[line]!
    }
  }
  return { now, lineIds, closest }
}

/** Compares the file with its head, then with the versions and the former files that may explain the lines which that leaves open. */
function findComparisons(
  store: Store,
  named: NamedFile,
  now: CurrentHashes,
  heads: readonly Pick<Match, 'version' | 'old'>[],
): Comparison[] {
  const comparisons: Comparison[] = []
  const tried = new Set<number>()
  const most = Math.max(2, Math.min(MAX_COMPARISONS, MAX_COMPARED_LINES / now.exact.length))
  let open = linesWhere(now.exact.length, () => true)

  const consider = (
    version: Version | undefined,
    isRelated: (match: Match) => boolean,
    old?: TracedHashes,
  ): boolean => {
    if (!version || tried.size >= most || tried.has(version.id)) return false
    tried.add(version.id)
    const match = { version, ...compare(old ?? loadHashes(store, version), now) }
    if (!isRelated(match)) return false
    const isClosestSoFar = comparisons.every((other) => other.closeness < match.closeness)
    const attribution = attributeLines(match.old, now, match.pairing, isClosestSoFar)
    comparisons.push({ ...match, attribution, isClosestSoFar })
    open = open.filter((line) => attribution.strengths[line]! < DECISIVE)
    return true
  }
  const followVersionIndex = (
    file: number,
    isRelated: (match: Match) => boolean,
    sought = open,
  ) => {
    if (tried.size >= most || sought.length === 0) return
    for (const [id, lines] of findVersions(
      store,
      file,
      now,
      sought.slice(0, MAX_LINES_LOOKED_UP),
    )) {
      if (
        lines.some(
          (line) => open[firstIndex(open.length, (index) => open[index]! >= line)] === line,
        )
      )
        consider(versionById(store, id), isRelated)
    }
  }

  const own = new Set(heads.map(({ version }) => version.file))
  for (const { version, old } of heads) consider(version, sharesLines, old)
  for (const file of own) followVersionIndex(file, sharesLines)
  const isNew = (line: number) =>
    comparisons.every(({ pairing }) => pairing.first[line] === -1) &&
    hasDistinctiveWords(now.content, line)
  if (comparisons.length > 0 && !open.some(isNew)) return comparisons

  // As in git, a file that is gone was renamed if half of it is here. A couple of shared lines, such as imports, must be all of it.
  const isRename = ({ old, shared }: Match) =>
    shared > 0 &&
    (shared > 2 ? 2 : 1) * shared >=
      Math.max(countNonTrivialLines(now.normalizedHash), countNonTrivialLines(old.normalizedHash))
  let formerFiles = 0
  for (const { id, name } of findSimilar(store, now.normalizedHash)) {
    if (own.has(id) || !named.isGone(name)) continue
    // A file with a history of its own may have been merged with work done under its former name.
    if (comparisons.length > 0)
      followVersionIndex(id, isRename, open.slice(0, MAX_LINES_LOOKED_UP).filter(isNew))
    else if (consider(likeliestVersion(store, id, now.content), isRename))
      followVersionIndex(id, sharesLines)
    if (++formerFiles === MAX_FORMER_FILES) break
  }
  return comparisons
}

function likeliestVersion(store: Store, file: number, { digest }: Content): Version | undefined {
  return versionWith(store, file, digest) ?? headOf(store, file)
}

function linesWhere(lineCount: number, passes: (line: number) => boolean): number[] {
  const lines: number[] = []
  for (let line = 0; line < lineCount; line++) if (passes(line)) lines.push(line)
  return lines
}

/** One equal line in a file that is otherwise new is no sign that they are related. */
export function sharesLines({ old, shared }: Omit<Match, 'version'>): boolean {
  return shared > 1 || countNonTrivialLines(old.normalizedHash) <= 2 * shared
}

export function compare(old: TracedHashes, now: CurrentHashes): Omit<Match, 'version'> {
  const pairing = pairLines(old, now)
  let paired = 0
  let shared = 0
  for (let line = 0; line < now.exact.length; line++) {
    const before = pairing.first[line]!
    if (before < 0) continue
    if (before !== pairing.first[line - 1]) paired += pairing.last[line]! - before + 1
    if (lengthOf(now.normalizedHash[line]!) > 1) shared++
  }
  return { old, pairing, shared, closeness: 2 * paired - old.exact.length }
}

function countNonTrivialLines(normalizedHashes: Float64Array): number {
  return normalizedHashes.reduce(
    (total, normalizedHash) => total + Number(lengthOf(normalizedHash) > 1),
    0,
  )
}
