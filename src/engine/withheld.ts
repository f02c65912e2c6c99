/** The one rule for every diff, card and result: the text of an ignored or a secret file is shown only to someone who names that file. */
import { pathOfChange, pathsOfChange, type FileChange } from '../change/file-change.ts'
import { formerlyIgnored } from '../history/formerly-ignored.ts'
import { History } from '../history/history.ts'
import { IgnoreRules } from '../history/ignore-rules.ts'
import { treeTopOf } from '../history/observe/scope.ts'
import { isSecretFile, originalOf } from '../system/files/secrets.ts'
import type { CallContext } from './call.ts'
import { findCopies } from './copied-secrets.ts'

/** The files, by `pathOfChange`, whose text must not be shown. `named` are real paths. */
export function withheldPaths(
  call: CallContext,
  changes: readonly FileChange[],
  named: readonly string[] = [],
): Set<string> {
  if (changes.length === 0) return new Set()
  const { root, store, files } = call
  const history = new History(store)
  const marked = history.ignoredPaths()
  const top = files.isLocal ? treeTopOf(root) : undefined
  const rules = top === undefined ? undefined : new IgnoreRules(top)
  const wasIgnored = top === undefined ? undefined : formerlyIgnored(history, top)
  const isIgnored = (path: string) =>
    marked.has(path) || !!rules?.matches(path, 'file') || !!wasIgnored?.(path)
  const isPrivate = (path: string) =>
    isSecretFile(store.toStored(path)) || [...new Set([path, originalOf(path)])].some(isIgnored)

  const unnamed = changes.filter(
    (file) => !pathsOfChange(file).some((path) => named.includes(path)),
  )
  const hidden = new Set(unnamed.filter((file) => pathsOfChange(file).some(isPrivate)))
  const others = unnamed.filter((file) => !hidden.has(file))
  const copies = rules ? findCopies(call, others, { top: top!, rules, isIgnored }) : []
  return new Set([...hidden, ...copies].map(pathOfChange))
}
