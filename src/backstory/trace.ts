/**
 * Gives each line of a file its birth after changes that nobody recorded: a person's edits, git, a formatter.
 * No record is tied to a commit. The file is compared with the versions that it may stem from, and the best evidence wins.
 */
import type { Store } from '../store/store.ts'
import type { Content } from '../text/content.ts'
import { addRun, type Run } from '../text/mapping.ts'
import { claimLines, DECISIVE } from './claims.ts'
import { lengthOf } from './essence.ts'
import { findMarked, findSimilar, saveSignature } from './marks.ts'
import { fileId, findFile, type NamedFile } from './names.ts'
import { pairLines, type Pairing } from './pairing.ts'
import { hasOwnWords, printsOf, type PresentPrints, type TracedPrints } from './prints.ts'
import { headOf, loadPrints, saveVersion, setHead, versionById, versionWith, type Version } from './versions.ts'

const MOST_COMPARISONS = 32
/** Bounds the lines compared in all, for a large file. */
const MOST_COMPARED_LINES = 500_000
const MOST_LINES_LOOKED_UP = 2000

interface Comparison {
  readonly version: Version
  readonly old: TracedPrints
  readonly pairing: Pairing
  /** Paired lines with any essence. */
  readonly shared: number
  /** Higher for a version that fewer changes lead here from. */
  readonly closeness: number
}

export interface Trace {
  readonly now: PresentPrints
  readonly births: Float64Array
  readonly closest: Comparison | undefined
}

/** The stored version for this content, made now if there is none. */
export function observe(store: Store, named: NamedFile, content: Content): Version {
  const file = fileId(store, named.name)
  return versionWith(store, file, content.digest) ?? saveTrace(store, file, trace(store, named, content))
}

/** The birth of each line. What is found is kept, so that the next question starts from here. `formerNames` are those that git knows. */
export function birthsOf(store: Store, named: NamedFile, content: Content, formerNames: readonly string[]): Float64Array {
  const file = findFile(store, named.name)
  const known = file === undefined ? undefined : versionWith(store, file, content.digest)
  if (known) {
    setHead(store, known)
    return loadPrints(store, known).births
  }
  const traced = trace(store, named, content, formerNames)
  if (traced.births.some(Boolean)) store.transaction(() => saveTrace(store, fileId(store, named.name), traced))
  return traced.births
}

export function saveTrace(store: Store, file: number, { now, births, closest }: Trace): Version {
  const kept: Run[] = []
  closest?.pairing.first.forEach((before, after) => {
    if (closest.old.exact[before] === now.exact[after] && closest.old.births[before] === births[after]) addRun(kept, { before, after, count: 1 })
  })
  saveSignature(store, file, now.essence, true)
  const { digest, lineCount } = now.content
  const lines = { exact: now.exact, essenceOf: (line: number) => now.essence[line]!, birthOf: (line: number) => births[line]! }
  return saveVersion(store, { file, digest, lineCount, entry: undefined, parent: closest?.version, kept, ...lines })
}

export function trace(store: Store, named: NamedFile, content: Content, formerNames: readonly string[] = []): Trace {
  const now = printsOf(content)
  const comparisons = gather(store, named, now, formerNames).toSorted((left, right) => right.closeness - left.closeness)
  const births = new Float64Array(content.lineCount)
  const strengths = new Uint8Array(content.lineCount)
  const places = new Map<number, number>()
  for (const [rank, { old, pairing }] of comparisons.entries()) {
    const claims = claimLines(old, now, pairing, rank === 0)
    // A line lives in one place: where a closer version has put it, a copy elsewhere is someone else's.
    const isElsewhere = (birth: number) => births[places.get(birth) ?? -1] === birth
    const won = claims.strengths.map((strength, line) => Number(strength > strengths[line]! && !(claims.births[line] !== 0 && isElsewhere(claims.births[line]!))))
    won.forEach((isWon, line) => {
      if (!isWon) return
      strengths[line] = claims.strengths[line]!
      if ((births[line] = claims.births[line]!) !== 0 && comparisons.length > 1) places.set(births[line]!, line)
    })
  }
  return { now, births, closest: comparisons[0] }
}

/** Compares the file with its head, then with the versions and the former files that may explain the lines which that leaves open. */
function gather(store: Store, named: NamedFile, now: PresentPrints, formerNames: readonly string[]): Comparison[] {
  const comparisons: Comparison[] = []
  const tried = new Set<number>()
  const isExplained = new Uint8Array(now.exact.length)
  const most = Math.max(2, Math.min(MOST_COMPARISONS, MOST_COMPARED_LINES / now.exact.length))
  const openLines = () => Array.from(isExplained.keys()).filter((line) => !isExplained[line]).slice(0, MOST_LINES_LOOKED_UP)

  const consider = (version: Version | undefined, isKin: (comparison: Comparison) => boolean): boolean => {
    if (!version || tried.size >= most || tried.has(version.id)) return false
    tried.add(version.id)
    const comparison = compare(version, loadPrints(store, version), now)
    if (!isKin(comparison)) return false
    comparisons.push(comparison)
    claimLines(comparison.old, now, comparison.pairing, false).strengths.forEach((strength, line) => strength >= DECISIVE - 1 && (isExplained[line] = 1))
    return true
  }
  const search = (file: number, isKin: (comparison: Comparison) => boolean) => {
    let isFound = consider(versionWith(store, file, now.content.digest), isKin)
    isFound = consider(headOf(store, file), isKin) || isFound
    const marked = [...findMarked(store, file, now.essence, openLines())]
    const weight = (lines: number[]) => Number(lines.some((line) => hasOwnWords(now.content, line)))
    for (const [id, lines] of marked.toSorted((left, right) => weight(right[1]) - weight(left[1]) || right[0] - left[0])) {
      if (lines.some((line) => !isExplained[line])) isFound = consider(versionById(store, id), isFound ? sharesLines : isKin) || isFound
    }
  }

  const own = findFile(store, named.name)
  const formers = formerNames.flatMap((name) => findFile(store, name) ?? [])
  for (const file of new Set(own === undefined ? formers : [own, ...formers])) search(file, sharesLines)
  if (!isExplained.includes(0)) return comparisons
  const substance = substanceOf(now.essence)
  // As in git, a file that is gone was renamed if half of it is here.
  const isRename = ({ old, shared }: Comparison) => shared > 0 && 2 * shared >= Math.max(substance, substanceOf(old.essence))
  for (const { id, name } of findSimilar(store, now.essence)) if (id !== own && !formers.includes(id) && named.isGone(name)) search(id, isRename)
  return comparisons
}

/** One equal line in a file that is otherwise new is equal text, and no more. */
function sharesLines({ old, shared }: Comparison): boolean {
  return shared > 1 || substanceOf(old.essence) <= 2 * shared
}

function compare(version: Version, old: TracedPrints, now: PresentPrints): Comparison {
  const pairing = pairLines(old, now)
  let paired = 0
  let shared = 0
  pairing.first.forEach((before, line) => {
    if (before < 0) return
    if (before !== pairing.first[line - 1]) paired += pairing.last[line]! - before + 1
    if (lengthOf(now.essence[line]!) > 1) shared++
  })
  return { version, old, pairing, shared, closeness: 2 * paired - old.exact.length }
}

function substanceOf(essences: Float64Array): number {
  return essences.reduce((total, essence) => total + Number(lengthOf(essence) > 1), 0)
}
