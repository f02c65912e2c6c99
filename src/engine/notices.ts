/** Tells a model what a person has taken back of its work. It is read from the journal, so it holds for every front end, and after a restart. */
import { pathOfChange } from '../change/file-change.ts'
import type { Entry } from '../history/entries.ts'
import { History } from '../history/history.ts'
import { displayPath } from '../system/files/paths.ts'
import { truncateList } from '../text/words.ts'
import type { CallContext } from './call.ts'

const MAX_NOTICES = 10
const MAX_NAMED = 10
const ADVICE =
  'Do not reverse that unless asked, and read those files again before you rely on them.'

/** What the session has not been told yet, if there is anything. From then on it counts as told. */
export async function takeNotices({
  store,
  session,
  root,
  signal,
}: CallContext): Promise<string | undefined> {
  if (!(await store.hasHistory())) return undefined
  const take = async () => {
    const history = new History(store)
    const key = `told:${session.id}`
    const told = store.metadata(key) ?? 0
    const reverts = history.revertsOutsideTurns(told)
    if (told !== history.lastId()) store.setMetadata(key, history.lastId())
    return reverts.flatMap((entry) => {
      const names = history
        .changesOf(entry)
        .files.map((file) => displayPath(root, pathOfChange(file)))
      const own = entry.reverts
        .flatMap((id) => history.originalsOf(history.get(id)!))
        .filter((original) => original.leadSession === session.id)
      if (own.length === 0 || names.length === 0) return []
      return `The user ${whatWasDone(entry, own)} (change #${entry.id}), in ${truncateList(names, MAX_NAMED)}.`
    })
  }
  // This may be the first use of the store, and so the one that hears that it was damaged.
  const lines: string[] = []
  const notices = await store.exclusive(take, (note) => lines.push(note), signal)
  if (notices.length > 0) lines.push(...notices.slice(-MAX_NOTICES), ADVICE)
  return lines.join('\n') || undefined
}

function whatWasDone({ kind, revertsTurn }: Entry, own: readonly Entry[]): string {
  if (revertsTurn !== null && kind === 'undo') return `took back turn ${revertsTurn}`
  const verb = { undo: 'took back', redo: 'brought back', change: 'took back a part of' }[kind]
  return `${verb} ${truncateList([...new Set(own.map(({ id }) => `#${id}`))].toReversed(), MAX_NAMED)}`
}
