/** Blame for which "reformat" is not the answer. */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { Content } from '../text/content.ts'
import { rangesOfLines } from '../text/mapping.ts'
import { blame, type Blame, type BlameTarget } from './blame.ts'
import { GitError, type GitPlace, type ObjectReader } from './git.ts'
import { pairLines } from './pairing.ts'
import { printsOf } from './prints.ts'

export const IGNORE_FILE = '.git-blame-ignore-revs'
/** Two versions of the file are read for each commit that is checked. Among more commits, the subject decides which are. */
const MOST_COMMITS_CHECKED = 6
const LAYOUT_SUBJECT = /format|style|prettier|white ?space|wrap|reflow|lint|fmt|indent|black|tidy|cosmetic|reorder|sort/i
const MOST_COMMITS_SKIPPED = 6

/** `skips` says whether any commit may have been passed over. What could not be applied is added to `missing`. */
export async function blameThroughLayout(place: GitPlace, objects: ObjectReader, target: BlameTarget, missing: string[]): Promise<Blame & { skips: boolean }> {
  const { blamed, options } = await blameWithLists(place, target, missing)
  let skipped = 0

  /** `-w` misses a line that was wrapped, and `-M` a short one that moved. Past a commit that only did that, blame starts again. */
  const passLayoutCommits = async ({ lines, commits }: Blame): Promise<void> => {
    const candidates = [...commits].filter(([, commit]) => commit.previous)
    const suspects = candidates.length <= MOST_COMMITS_CHECKED ? candidates : candidates.filter(([, commit]) => LAYOUT_SUBJECT.test(commit.summary ?? ''))
    const blobs = await Promise.all(
      suspects
        .slice(0, MOST_COMMITS_CHECKED)
        .map(([sha, { path, previous }]) => Promise.all([objects.read(`${previous!.head}:${previous!.path}`), objects.read(`${sha}:${path}`)])),
    )
    for (const [index, [before, after]] of blobs.entries()) {
      const [sha, { path, previous }] = suspects[index]!
      if (!before || !after || !haveSameCharacters(before.bytes, after.bytes) || skipped++ >= MOST_COMMITS_SKIPPED) continue
      const { first } = pairLines(printsOf(new Content(before.bytes)), printsOf(new Content(after.bytes)))
      const passed = [...lines].flatMap(([line, at]) => (at.sha === sha && at.path === path && first[at.line]! >= 0 ? [[line, first[at.line]!] as const] : []))
      if (passed.length === 0) continue
      const earlier = await blame(place, { ...previous!, ranges: rangesOfLines(passed.map(([, source]) => source)) }, options)
      await passLayoutCommits(earlier)
      for (const [line, source] of passed) lines.set(line, earlier.lines.get(source)!)
      for (const entry of earlier.commits) commits.set(...entry)
    }
  }
  await passLayoutCommits(blamed)
  return { ...blamed, skips: skipped > 0 || options.includes(IGNORE_FILE) }
}

/** Git gives up if a list of commits to ignore is missing or malformed. Then the configuration's lists are dropped, and next the repository's. */
async function blameWithLists(place: GitPlace, target: BlameTarget, missing: string[]): Promise<{ blamed: Blame; options: string[] }> {
  const own = statSync(join(place.top, IGNORE_FILE), { throwIfNoEntry: false })?.isFile() ? ['--ignore-revs-file', IGNORE_FILE] : []
  const attempt = async (...lists: string[]) => ({ blamed: await blame(place, target, ['-M', ...lists]), options: ['-M', ...lists] })
  const rethrowUnlessList = (error: unknown) => {
    if (!(error instanceof GitError && /object name/.test(error.message))) throw error
  }
  const listed = (await attempt(...own).catch(rethrowUnlessList)) ?? (await attempt('--no-ignore-revs-file', ...own).catch(rethrowUnlessList))
  if (!listed) missing.push(`${IGNORE_FILE} is not applied, because a line of it is no full commit id.`)
  return listed ?? attempt('--no-ignore-revs-file')
}

/** Blanks aside, and in any order. */
function haveSameCharacters(left: Buffer, right: Buffer): boolean {
  const balance = new Int32Array(256)
  for (let at = 0; at < left.length; at++) balance[left[at]!]!++
  for (let at = 0; at < right.length; at++) balance[right[at]!]!--
  return balance.subarray(0x21).every((difference) => difference === 0)
}
