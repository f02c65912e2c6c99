/** The one rule for every diff, card and result: the text of an ignored or a secret file is shown only to someone who names that file. */
import { pathOfChange, type FileChange } from '../change/file-change.ts'
import { isSecretFile, originalOf } from '../system/files/secrets.ts'
import { History } from './history.ts'
import { IgnoreRules } from './ignore-rules.ts'
import { treeTopOf } from './observe/scope.ts'
import type { Site } from './site.ts'

/** The files, by `pathOfChange`, whose text must not be shown. `named` are real paths. The caller holds the store's lock. */
export function withheldPaths(
  { root, store, files }: Site,
  changes: readonly FileChange[],
  named: readonly string[] = [],
): Set<string> {
  const history = new History(store)
  const rules = files.isLocal ? new IgnoreRules(treeTopOf(root)) : undefined
  const isIgnored = (path: string) => history.wasIgnored(path) || rules?.matches(path, 'file')
  const isPrivate = (path: string) =>
    isSecretFile(store.toStored(path)) || [...new Set([path, originalOf(path)])].some(isIgnored)
  const hidden = changes.filter(({ from, to }) => {
    const paths = [from, to].flatMap((version) => version?.path ?? [])
    return paths.some(isPrivate) && !paths.some((path) => named.includes(path))
  })
  return new Set(hidden.map(pathOfChange))
}
