/**
 * Tells which files were ignored until a recorded change took the rule away, as `rm .gitignore` does.
 * Such a file is still private. One that git tracks is not, and neither is one that was created afterwards.
 */
import { actionOf, contentsOf, type FileChange } from '../change/file-change.ts'
import { ignoreRefusal } from '../errors.ts'
import { displayPath } from '../system/files/paths.ts'
import { gitSync } from '../system/git/run.ts'
import type { History } from './history.ts'
import { IgnoreRules, ignoreTextsBefore } from './ignore-rules.ts'

/** Gives a test for a real path. The caller holds the store's lock. */
export function formerlyIgnored(history: History, top: string): (path: string) => boolean {
  const earlier = rulesBeforeChanges(history, top)
  const tracked = new Map<string, Set<string>>()
  const isTracked = (repository: string, path: string) => {
    if (!tracked.has(repository))
      tracked.set(repository, new Set(gitSync(repository, ['ls-files', '-z'])?.split('\0')))
    return tracked.get(repository)!.has(displayPath(repository, path))
  }
  let creations: Map<string, number> | undefined
  return (path) => {
    const last = earlier.find(({ rules }) => rules.matches(path, 'file'))
    if (!last) return false
    const repository = last.rules.repositoryOf(path)
    if (repository && isTracked(repository.top, path)) return false
    creations ??= history.firstCreations()
    return (creations.get(path) ?? 0) <= last.entry
  }
}

/** The rules as they were before each entry that may have taken one away. Newest first. */
function rulesBeforeChanges(
  history: History,
  top: string,
): { entry: number; rules: IgnoreRules }[] {
  const earlier: { entry: number; rules: IgnoreRules }[] = []
  const newestFirst = history.changesOfIgnoreFiles().toReversed()
  let texts = new Map<string, string>()
  for (const [entry, records] of Map.groupBy(newestFirst, (record) => record.entry)) {
    const files = records.map(({ file }) => file)
    try {
      texts = new Map([...texts, ...ignoreTextsBefore(files)])
      if (!files.every(onlyAddsRules)) earlier.push({ entry, rules: new IgnoreRules(top, texts) })
    } catch (error) {
      // The entry's copies have expired.
      ignoreRefusal(error)
    }
  }
  return earlier
}

/** Most changes only add a pattern. They are skipped, since each set of rules is matched against thousands of names. */
function onlyAddsRules(file: FileChange): boolean {
  const [before, after] = contentsOf(file).map(({ bytes }) => new Set(bytes.toString().split('\n')))
  const isException = (line: string) => line.startsWith('!')
  return (
    actionOf(file) !== 'renamed' &&
    [...before!].every((line) => line === '' || after!.has(line)) &&
    ![...after!].some((line) => isException(line) && !before!.has(line))
  )
}
