/** Records who wrote which lines. Whatever goes wrong here, the change itself goes on. */
import { messageOf } from '../errors.ts'
import type { Plan } from '../journal/plan.ts'
import { isDamage } from '../store/sqlite.ts'
import { redactTurn, saveOrigin, type Asker, type Author } from './origins.ts'

/** Returns the store writes that belong with the plan's journal entry. */
export async function prepareRecord(asker: Asker, author: Author, _plan: Plan, note: (text: string) => void): Promise<(entry: number) => void> {
  const report = (error: unknown) => note(`The change's backstory was not fully recorded: ${messageOf(error)}`)
  const turn = author.turn && (await redactTurn(asker, author.turn).catch((error: unknown) => (report(error), { turn: author.turn!.turn })))
  return (entry) => {
    try {
      asker.store.savepoint(() => saveOrigin(asker, { ...author, turn }, entry))
    } catch (error) {
      // Without its transaction the entry is gone too, and no file may change.
      if (isDamage(error) || !asker.store.isInTransaction) throw error
      report(error)
    }
  }
}
