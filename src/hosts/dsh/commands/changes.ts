/** `/changes`: what each turn of the session changed. */
import { pastEntry, type PastFile } from '../../../history/history.ts'
import { pastDiff } from '../../../history/past-diff.ts'
import { entriesOfTurn, standingEntries } from '../../../history/turns.ts'
import { atDesk } from '../../../engine/lock.ts'
import type { Call } from '../../../engine/call.ts'
import type { Desk } from '../../../engine/open-files.ts'
import { renderChangeReport } from '../../../engine/report.ts'
import { composeRuns } from '../../../text/line-map.ts'
import { clip, count } from '../../../text/words.ts'
import { withCard } from '../cards/meta.ts'
import type { ChangedFile, TurnChanges } from '../cards/types.ts'
import { changedTurns, promptOf, shellFilesOf } from './turns.ts'

const MOST_TURNS = 30
const MOST_FILES = 50
const LONGEST_PROMPT = 200

export async function listChanges(call: Call): Promise<string> {
  const list = async (desk: Desk) => {
    const numbers = changedTurns(call)
    const turns: TurnChanges[] = []
    for (const turn of numbers.slice(0, MOST_TURNS)) turns.push(await changesOfTurn(desk, turn))
    return { card: 'changes', totalTurns: numbers.length, turns } as const
  }
  const card = await atDesk(call, list, { dryRun: true })
  const lines = card.turns.flatMap(({ turn, prompt, isUndone, files, totalFiles, shellFiles }) => [
    `Turn ${turn}${isUndone ? ' (undone)' : ''}${prompt ? `: ${prompt}` : ''}`,
    ...files.map(
      (file) => `  ${renderChangeReport({ files: [{ ...file, excerpts: [] }] }, call.settings)}`,
    ),
    ...(totalFiles > files.length
      ? [`  (and ${count(totalFiles - files.length, 'more file')})`]
      : []),
    ...shellFiles.map((path) => `  Changed by the shell: ${path}`),
  ])
  if (card.totalTurns > MOST_TURNS)
    lines.push(`(and ${count(card.totalTurns - MOST_TURNS, 'earlier turn')})`)
  return withCard(lines.join('\n') || 'No turn has changed a file.', card, call.notes)
}

async function changesOfTurn(desk: Desk, turn: number): Promise<TurnChanges> {
  const { call } = desk
  const lead = { session: call.session.id, turn }
  const entries = entriesOfTurn(call.store, lead)
  const stories = netChanges(entries.map(({ id }) => pastEntry(call.store, id)!.files))
  const files: ChangedFile[] = []
  for (const steps of stories.slice(0, MOST_FILES)) files.push(await summarize(desk, steps))
  const prompt = promptOf(call, turn)
  return {
    turn,
    ...(prompt && { prompt: clip(prompt.replace(/\s+/g, ' '), LONGEST_PROMPT) }),
    isUndone: entries.length > 0 && standingEntries(call.store, lead).length === 0,
    totalFiles: stories.length,
    files,
    shellFiles: shellFilesOf(call, turn),
  }
}

/** Follows each file through the entries. Its steps are joined into one, except across a change by someone else. Files that end as they began are left out. */
function netChanges(entries: readonly (readonly PastFile[])[]): PastFile[][] {
  const stories = new Map<string, PastFile[]>()
  for (const files of entries) {
    // All are taken before any is put back, since two files may swap names.
    const continued = files.map(
      (file) =>
        [
          file,
          (file.source || !stories.get(file.path)?.at(-1)?.after) &&
            stories.get(file.renamedFrom ?? file.path),
        ] as const,
    )
    for (const { renamedFrom } of files) if (renamedFrom) stories.delete(renamedFrom)
    for (const [file, earlier] of continued) {
      const steps = earlier || []
      const last = steps.at(-1)
      if (!last || last.after?.digest !== file.source?.digest) steps.push(file)
      else
        steps[steps.length - 1] = {
          ...file,
          source: last.source,
          renamedFrom: last.renamedFrom ?? last.path,
          kept: composeRuns(last.kept, file.kept),
        }
      stories.set(file.path, steps)
    }
  }
  return [...stories.values()].filter((steps) => {
    const [first, last] = [steps[0]!, steps.at(-1)!]
    return (
      first.source?.digest !== last.after?.digest ||
      first.source?.mode !== last.after?.mode ||
      (last.after && (first.renamedFrom ?? first.path) !== last.path)
    )
  })
}

async function summarize({ call, nameOf }: Desk, steps: readonly PastFile[]): Promise<ChangedFile> {
  const [first, last] = [steps[0]!, steps.at(-1)!]
  const from = first.renamedFrom ?? first.path
  const action = !last.after
    ? 'deleted'
    : !first.source
      ? 'created'
      : from === last.path
        ? 'edited'
        : 'renamed'
  const file = {
    path: nameOf(last.path),
    action,
    ...(action === 'renamed' && { from: nameOf(from) }),
    added: 0,
    removed: 0,
  } satisfies ChangedFile
  for (const step of steps) {
    const { added, removed } = await pastDiff(call.store, step, { mostLines: 0 })
    file.added += added
    file.removed += removed
  }
  return file
}
