/** Blame that looks past the commits which only format a file. */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { GitError, type GitPlace, type ObjectReader } from '../../system/git/run.ts'
import { Content } from '../../text/content.ts'
import { rangesOfLines } from '../../text/line-map.ts'
import { hashLines } from '../lines/line-hashes.ts'
import { pairLines } from '../lines/pairing.ts'
import { blame, type Blame, type BlameTarget } from './blame.ts'

export const IGNORE_FILE = '.git-blame-ignore-revs'
/** Two versions of the file are read for each commit that is checked. Among more commits, the subject decides which are. */
const MAX_COMMITS_CHECKED = 6
const FORMATTING_SUBJECT =
  /format|style|prettier|white ?space|wrap|reflow|lint|fmt|indent|black|tidy|cosmetic|reorder|sort/i
const MAX_COMMITS_SKIPPED = 6
const FORMATTER_PUNCTUATION = Buffer.from(`"',;()`)
/** One comma more is a fix, even in a commit that speaks of a date's format. */
const MIN_LINES_FORMATTED = 3

/** `skips` says whether any commit may have been passed over. What could not be applied is added to `missing`. */
export async function blameSkippingFormatting(
  place: GitPlace,
  objects: ObjectReader,
  target: BlameTarget,
  missing: string[],
): Promise<Blame & { skips: boolean }> {
  const { blamed, options } = await blameWithLists(place, target, missing)
  let skipped = 0

  /** `-w` misses a line that was wrapped, and `-M` a short one that moved. Past a commit that only did that, blame starts again. */
  const skipFormattingCommits = async ({ lines, commits }: Blame): Promise<void> => {
    const candidates = [...commits].filter(([, commit]) => commit.previous)
    const suspects =
      candidates.length <= MAX_COMMITS_CHECKED
        ? candidates
        : candidates.filter(([, commit]) => FORMATTING_SUBJECT.test(commit.summary ?? ''))
    const blobs = await Promise.all(
      suspects
        .slice(0, MAX_COMMITS_CHECKED)
        .map(([sha, { path, previous }]) =>
          Promise.all([
            objects.read(`${previous!.head}:${previous!.path}`),
            objects.read(`${sha}:${path}`),
          ]),
        ),
    )
    for (const [index, [before, after]] of blobs.entries()) {
      const [sha, { path, previous, summary = '' }] = suspects[index]!
      const first =
        before &&
        after &&
        linesBeforeFormatting(before.bytes, after.bytes, FORMATTING_SUBJECT.test(summary))
      if (!first || skipped++ >= MAX_COMMITS_SKIPPED) continue
      const passed = [...lines].flatMap(([line, at]) =>
        at.sha === sha && at.path === path && first[at.line]! >= 0
          ? [[line, first[at.line]!] as const]
          : [],
      )
      if (passed.length === 0) continue
      const earlier = await blame(
        place,
        { ...previous!, ranges: rangesOfLines(passed.map(([, source]) => source)) },
        options,
      )
      await skipFormattingCommits(earlier)
      for (const [line, source] of passed) lines.set(line, earlier.lines.get(source)!)
      for (const entry of earlier.commits) commits.set(...entry)
    }
  }
  await skipFormattingCommits(blamed)
  return { ...blamed, skips: skipped > 0 || options.includes(IGNORE_FILE) }
}

/** Git gives up if a list of commits to ignore is missing or malformed. Then the configuration's lists are dropped, and next the repository's. */
async function blameWithLists(
  place: GitPlace,
  target: BlameTarget,
  missing: string[],
): Promise<{ blamed: Blame; options: string[] }> {
  const own = statSync(join(place.top, IGNORE_FILE), { throwIfNoEntry: false })?.isFile()
    ? ['--ignore-revs-file', IGNORE_FILE]
    : []
  const attempt = async (...lists: string[]) => ({
    blamed: await blame(place, target, ['-M', ...lists]),
    options: ['-M', ...lists],
  })
  const rethrowUnlessList = (error: unknown) => {
    if (!(error instanceof GitError && /object name/.test(error.message))) throw error
  }
  const listed =
    (await attempt(...own).catch(rethrowUnlessList)) ??
    (await attempt('--no-ignore-revs-file', ...own).catch(rethrowUnlessList))
  if (!listed)
    missing.push(`${IGNORE_FILE} is not applied, because a line of it is no full commit id.`)
  return listed ?? attempt('--no-ignore-revs-file')
}

/**
 * If a commit only laid the file out anew: for each of its lines, the one that it came from, or -1.
 * Quotes, commas, semicolons and parentheses count as layout only in a commit that says so, since they can also fix a bug.
 */
function linesBeforeFormatting(
  before: Buffer,
  after: Buffer,
  mentionsFormatting: boolean,
): Int32Array | undefined {
  const changed = changedCharacters(before, after)
  if (!changed.every((byte) => mentionsFormatting && FORMATTER_PUNCTUATION.includes(byte)))
    return undefined
  const [old, now] = [new Content(before), new Content(after)]
  const { first, last } = pairLines(hashLines(old), hashLines(now))
  const bare = (content: Content, from: number, to: number) =>
    content
      .slice(from, to)
      .toString('latin1')
      .replace(/[\0-\x20]/g, '')
  let source = { from: -1, text: '' }
  const verbatim = first.map((from, line) => {
    if (from < 0 || old.fingerprints[from] === now.fingerprints[line]) return from
    if (from !== source.from) source = { from, text: bare(old, from, last[line]! + 1) }
    return source.text.includes(bare(now, line, line + 1)) ? from : -1
  })
  const formatted = first.filter(
    (from, line) => from >= 0 && old.fingerprints[from] !== now.fingerprints[line],
  ).length
  if (mentionsFormatting && formatted >= MIN_LINES_FORMATTED) return first
  return changed.length === 0 ? verbatim : undefined
}

/** The bytes that one side has more of, blanks aside. */
function changedCharacters(left: Buffer, right: Buffer): number[] {
  const balance = new Int32Array(256)
  for (let at = 0; at < left.length; at++) balance[left[at]!]!++
  for (let at = 0; at < right.length; at++) balance[right[at]!]!--
  return [...balance.keys()].filter((byte) => byte > 0x20 && balance[byte] !== 0)
}
