/** Decides which of the open commands each change belongs to, and for which files there is evidence of that. */
import { dirname } from 'node:path'
import type { FileChange } from '../../change/file-change.ts'
import type { Missed } from '../../history/missed.ts'
import { holdsText, namedIn, onlyReads } from '../../history/observe/evidence.ts'
import type { OpenCommand } from '../../history/observe/open-commands.ts'
import type { KnownEdit } from '../../history/observe/own-part.ts'
import type { Found, PathChange } from '../../history/observe/versions.ts'
import { ancestorsOf, isInside } from '../../system/files/paths.ts'
import type { CommandWords } from './command.ts'

/** An open command, as one look finds it. */
export interface Suspect {
  readonly open: OpenCommand<CommandWords>
  /** Unredacted, if this process has it. Empty if nobody has. */
  readonly text: string
  /** The only real paths that it changes, if that is known. */
  readonly paths: readonly string[] | undefined
  readonly edit?: KnownEdit | undefined
  /** Its end will never come. */
  readonly isAbandoned: boolean
  /** All of its share is its own work, as when it was over too soon for anyone to type. */
  readonly isSure: boolean
}

/** `suspects` come most likely first. One that names a file goes before the rest. What fits none is a person's. */
export function shareOut(
  { changes, missed }: Found,
  suspects: readonly Suspect[],
): Map<Suspect, Found> {
  const shares = new Map(
    suspects.map((suspect) => [suspect, { changes: [] as PathChange[], missed: [] as Missed[] }]),
  )
  const naming = new Map(suspects.map((suspect) => [suspect, namedIn(suspect.text)]))
  const ownerOf = (path: string) => {
    const able = suspects.filter(({ paths }) => paths?.some((own) => isInside(own, path)) ?? true)
    if (able.length < 2) return able[0]
    return (
      able.find(({ paths }) => paths) ??
      able.find((suspect) => naming.get(suspect)!(path)) ??
      able[0]
    )
  }
  for (const change of changes) {
    const owner = ownerOf(change.path)
    if (!owner) continue
    const isTooLate = owner.isAbandoned && (change.status?.ctimeMs ?? 0) > owner.open.until
    if (isTooLate) shares.get(owner)!.missed.push({ path: change.path, reason: 'after-kill' })
    else shares.get(owner)!.changes.push(change)
  }
  for (const item of missed) {
    const owner = ownerOf(item.path!)
    if (owner) shares.get(owner)!.missed.push(item)
  }
  return shares
}

/** Gives a test for whether something shows that the command made a change. */
export function evidenceOf(suspect: Suspect, top: string): (file: FileChange) => boolean {
  const { text, isSure, isAbandoned, open } = suspect
  if (isSure) return () => true
  // Another agent's command whose end never came may have been refused, and never have run.
  const mayNotHaveRun = isAbandoned && open.pid === undefined
  if (mayNotHaveRun || onlyReads(text)) return (file) => holdsText(text, file)
  const isNamed = namedIn(text)
  // `rm -r src` accounts for a deletion in that folder. `pytest src` does not account for an edit.
  const isInNamedFolder = (path: string) =>
    ancestorsOf(path).some((folder) => isInside(top, dirname(folder)) && isNamed(folder))
  return (file) => {
    const { from, to } = file
    if ([from, to].some((version) => version && isNamed(version.path))) return true
    return from && from.path !== to?.path ? isInNamedFolder(from.path) : holdsText(text, file)
  }
}
