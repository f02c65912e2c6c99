/** The commands behind observed entries. Their text is as private as a prompt. The caller holds the store's lock. */
import { changedHunks, inferChange, isText } from '../../change/file-change.ts'
import { ignoreRefusal } from '../../errors.ts'
import type { EntryAuthor } from '../../history/entries.ts'
import { History } from '../../history/history.ts'
import type { Content } from '../../text/content.ts'
import { composeMaps, identityOn } from '../../text/line-map.ts'
import { agentOf, showRequest, type Asker } from '../prompts/origins.ts'

const MAX_SEARCHED_ENTRIES = 50

/** `text` has been redacted. */
export function saveCommand(asker: Asker, entry: number, author: EntryAuthor, text: string): void {
  const sessions = [author.session, (author.lead ?? author).session]
  const sql = 'INSERT INTO commands VALUES (?, ?, ?, ?, ?, ?)'
  asker.store.run(sql, entry, Date.now(), ...sessions, agentOf(asker), text)
}

/** Undefined if it was not kept, has been forgotten, or is not for the asker to see. */
export function commandOfEntry(asker: Asker, entry: number): string | undefined {
  const sql = 'SELECT front_end AS agent, text FROM commands WHERE entry = ?'
  const row = asker.store.get<{ agent: string; text: string }>(sql, entry)
  return row && showRequest(asker, row.agent, { prompt: row.text }).prompt
}

export interface RunningCommand {
  readonly entry: number
  readonly date: string
  readonly command?: string
}

/** The zero-based lines of `content` that appeared while a command ran, with nothing to show that it wrote them. */
export function commandsRunning(
  asker: Asker,
  path: string,
  content: Content,
): Map<number, RunningCommand> {
  const history = new History(asker.store)
  const running = new Map<number, RunningCommand>()
  for (const entry of history.commandsThatWrote(path, MAX_SEARCHED_ENTRIES).toReversed()) {
    if (!entry.observed?.unsure.some((file) => file.path === path) || !history.isInEffect(entry))
      continue
    const file = history.changesOf(entry).endingAt(path)
    const command = commandOfEntry(asker, entry.id)
    const value = {
      entry: entry.id,
      date: new Date(entry.time).toISOString(),
      ...(command && { command }),
    }
    try {
      if (!file || !isText(file.to)) continue
      const since = inferChange(file.to, { ...file.to!, content }).lines
      const added = identityOn(changedHunks(file).map((hunk) => hunk.after))
      for (const { after, count } of composeMaps(added, since))
        for (let line = after; line < after + count; line++) running.set(line, value)
    } catch (error) {
      // Its copies have expired.
      ignoreRefusal(error)
    }
  }
  return running
}
