/** Erases prompts and commands, and the explanations and reasons that may quote them. The caller holds the store's lock. */
import { LineworkError } from '../../errors.ts'
import { rewriteStore } from '../../history/expiry.ts'
import { namesSession } from '../../history/history.ts'
import type { Store } from '../../system/store/store.ts'

/** With neither `sessions` nor `before`, everything. */
export interface Forgetting {
  /** These sessions, and their subagents. */
  readonly sessions?: readonly string[] | undefined
  /** Only what was stored before this time. */
  readonly before?: number | undefined
  /** Also which turn wrote which line. */
  readonly origins?: boolean | undefined
}

export interface Forgotten {
  readonly prompts: number
  readonly explanations: number
  readonly origins: number
}

export function forget(store: Store, { sessions, before, origins }: Forgetting): Forgotten {
  const erase = (statement: string, sessionColumns = ['session', 'lead_session']) => {
    const named = sessionColumns
      .map((column) => `EXISTS (SELECT 1 FROM json_each(?2) WHERE ${namesSession(column)})`)
      .join(' OR ')
    store.run(
      `${statement} time < ?1 AND (?2 IS NULL OR ${named})`,
      before ?? Number.MAX_SAFE_INTEGER,
      sessions ? JSON.stringify(sessions) : null,
    )
    return store.get<{ count: number }>('SELECT changes() AS count')!.count
  }
  const forgotten = store.transaction(() => {
    if (origins && !sessions && before === undefined)
      for (const table of ['versions', 'marks', 'signatures', 'files', 'shell_changes'])
        store.run(`DELETE FROM ${table}`)
    // A command that is still running must still be recorded, so only its words go.
    erase("UPDATE open_commands SET details = json_remove(details, '$.words') WHERE")
    return {
      prompts: erase('DELETE FROM prompts WHERE') + erase('DELETE FROM commands WHERE'),
      explanations:
        erase('DELETE FROM explanations WHERE', ['session']) +
        erase('UPDATE origins SET why = NULL WHERE why NOT NULL AND'),
      origins: origins ? erase('DELETE FROM origins WHERE') : 0,
    }
  })
  if (!rewriteStore(store))
    throw new LineworkError(
      'BUSY',
      `Another program has the store in ${store.folder} open, so the erased text is still in its log. Close it, and forget again.`,
    )
  return forgotten
}
