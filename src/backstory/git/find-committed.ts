/** Finds a file of the work tree in a commit, where git may know it by another path. */
import {
  git,
  ignoreGitError,
  type GitObject,
  type GitPlace,
  type ObjectReader,
} from '../../system/git/run.ts'

export async function findCommitted(
  place: GitPlace,
  objects: ObjectReader,
  head: string,
  ownPath: string,
): Promise<{ path: string; blob: GitObject } | undefined> {
  const at = async (path: string | undefined) => {
    const blob = path === undefined ? undefined : await objects.read(`${head}:${path}`)
    return blob?.type === 'blob' ? { path: path!, blob } : undefined
  }
  const own = await at(ownPath)
  if (own) return own
  const [renamed, respelled] = await Promise.all([
    renamedFrom(place, head, ownPath),
    otherSpelling(place, head, ownPath),
  ])
  return at(renamed ?? respelled)
}

/** The path that it has been moved from with `git mv`. */
async function renamedFrom(
  place: GitPlace,
  head: string,
  path: string,
): Promise<string | undefined> {
  const options = '--cached -M --diff-filter=R --name-status -z --no-ext-diff --no-textconv'.split(
    ' ',
  )
  const fields = (await git(place, ['diff-index', ...options, head, '--'])).split('\0')
  return fields[fields.findIndex((field, index) => index % 3 === 2 && field === path) - 1]
}

/** Where git's settings say that the file system takes no notice of case or of Unicode forms, the name on disk can differ from git's in those. */
async function otherSpelling(
  place: GitPlace,
  head: string,
  path: string,
): Promise<string | undefined> {
  const words = ['config', '--bool', '--get-regexp', '^core\\.(ignorecase|precomposeunicode)$']
  const rows = (await git(place, words).catch(ignoreGitError)) ?? ''
  const settings = new Map(rows.split('\n').map((row) => row.split(' ') as [string, string]))
  const ignoresCase = settings.get('core.ignorecase') === 'true'
  const ignoresForm = settings.get('core.precomposeunicode') === 'true'
  if (!ignoresCase && !ignoresForm) return undefined
  const fold = (name: string) => {
    const composed = ignoresForm ? name.normalize() : name
    return ignoresCase ? composed.toLowerCase() : composed
  }
  const wanted = fold(path)
  const names = await git(place, ['ls-tree', '-r', '-z', '--name-only', head])
  return names.split('\0').find((name) => fold(name) === wanted)
}
