/** Blame in a partial clone, which lacks old versions of files. A query reaches no network, so it goes back only as far as they are here. */
import { git, GitError, ignoreGitError, type GitPlace } from '../../system/git/run.ts'
import { blame, type Blame, type BlameTarget } from './blame.ts'

const MAX_VERSIONS = '--max-count=200'

export const PARTIAL_CLONE =
  "This partial clone lacks the file's older versions, so some commits are unknown. `git blame` on the file fetches them."

/** Gits that know `GIT_NO_LAZY_FETCH` and gits that do not word it differently. */
export const isNotFetched = (error: unknown): boolean =>
  error instanceof GitError &&
  /promisor|not allowed|unable to read|cannot read blob/i.test(error.message)

export async function blameFetched(place: GitPlace, target: BlameTarget): Promise<Blame> {
  const blamed = await blameUpToMissing(place, target).catch(ignoreGitError)
  return blamed ?? { lines: new Map(), commits: new Map() }
}

async function blameUpToMissing(place: GitPlace, target: BlameTarget): Promise<Blame> {
  const history = [MAX_VERSIONS, target.head, '--', target.path]
  const [objects, log] = await Promise.all([
    git(place, ['rev-list', '--objects', '--missing=print', ...history]),
    git(place, [
      'log',
      '--format=%H',
      '--raw',
      '--no-abbrev',
      '--no-renames',
      '--no-follow',
      ...history,
    ]),
  ])
  const absent = new Set(objects.match(/(?<=^\?)\w+/gm))
  const excluded = Array.from(log.matchAll(/^(\w+)\n+:\d+ \d+ (\w+)/gm))
    .filter(([, , oldBlob]) => absent.has(oldBlob!))
    .map(([, commit]) => commit!)
  return blame(place, { ...target, excluded }, ['-M', '--no-ignore-revs-file'])
}
