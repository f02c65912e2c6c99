/** Works out the notes that `linework share` would add. It writes nothing. */
import { rangesOfLines } from '../../text/line-map.ts'
import { hashLines } from '../lines/line-hashes.ts'
import type { Origin } from '../story.ts'
import type { Branch } from './branch.ts'
import { findSharedOrigins, openNotes } from './find.ts'
import { changeKey, encodeNote, MAX_NOTE_BYTES, publicOrigin, type NotedOrigin } from './note.ts'

export interface PlannedNote {
  readonly path: string
  readonly name: string
  readonly text: string
  readonly origins: readonly NotedOrigin[]
}

/** One for each file with a line whose origin the notes do not give yet. It holds this store's origins only, never fetched ones. */
export async function planNotes(
  branch: Branch,
  { by, withPrompts }: { by: string; withPrompts: boolean },
): Promise<PlannedNote[]> {
  const { linework } = await openNotes(branch.site.objects)
  const notes: PlannedNote[] = []
  for (const path of await branch.paths()) {
    const content = await branch.read(path)
    const stored = content && (await branch.storedOrigins(path, content))
    if (!content || !stored?.size) continue
    const file = await branch.linesOf(path, content)
    const lines = [...stored.keys()].filter((line) => file.lines.has(line))
    const changes = Array.from(
      Map.groupBy(lines, (line) => stored.get(line)!),
      ([origin, own]) => ({
        origin: publicOrigin(origin, withPrompts),
        own,
      }),
    )
    const shared = await findSharedOrigins({ linework }, { ...file, paths: [path] }, [])
    if (changes.every(({ origin, own }) => own.every((line) => tellsOf(shared.get(line), origin))))
      continue

    const origins = changes.map(({ origin, own }) =>
      Object.assign(origin, {
        lines: rangesOfLines(own).map(({ from, to }) => [from + 1, to] as const),
      }),
    )
    const note = encodeNote({ path, by, origins }, hashLines(content), branch.tip.length)
    if (Buffer.byteLength(note.text) > MAX_NOTE_BYTES)
      branch.site.notify(`${path} is left out: its note would be over 1 MiB.`)
    else notes.push({ path, origins, ...note })
  }
  return notes
}

function tellsOf(shared: Origin | undefined, origin: Origin): boolean {
  if (!shared || changeKey(shared) !== changeKey(origin)) return false
  return origin.prompt === undefined || shared.prompt !== undefined
}
