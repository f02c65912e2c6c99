/** A change as the browser's diff view takes it. Whatever differs is either in the rows or named, and so is all that is left out. */
import { namedEncoding } from '../../../anchors/anchor-store.ts'
import type { ChangeSet } from '../../../change/change-set.ts'
import { pathOfChange, type FileChange, type LineCounts } from '../../../change/file-change.ts'
import { findMoves } from '../../../change/moves.ts'
import { encodingChange, endingOf, openVersions } from '../../../change/readable-diff.ts'
import { unifiedHunks } from '../../../change/unified.ts'
import type { CallContext } from '../../../engine/call.ts'
import { configuredEncoding } from '../../../engine/encodings.ts'
import { withheldPaths } from '../../../engine/withheld.ts'
import { displayPath } from '../../../system/files/paths.ts'
import { fairShare, runSizes, showHunks, type DiffSource } from './hunks.ts'
import type { DiffCard, FileDiff } from './types.ts'

export const MAX_FILES = 100
const MAX_CHARACTERS = 100_000

export interface DiffOptions {
  /** Real paths whose text must not be shown. By default the private ones among the deleted files: a call may name only their folder. */
  readonly withheld?: ReadonlySet<string> | undefined
  /** For the rows of all files together, roughly. */
  readonly maxCharacters?: number
}

export async function diffCard(
  call: CallContext,
  changes: ChangeSet,
  isWritten: boolean,
  { withheld, maxCharacters = MAX_CHARACTERS }: DiffOptions = {},
): Promise<DiffCard> {
  const stats = changes.stat((path) => displayPath(call.root, path))
  const names = stats.map(({ path }) => path)
  const shown = changes.files.slice(0, MAX_FILES)
  const hidden =
    withheld ??
    withheldPaths(
      call,
      shown.filter(({ to }) => !to),
    )
  const opened = await Promise.all(
    shown.map((change, index) => open(call, change, names[index]!, hidden)),
  )
  const room = Math.min(
    maxCharacters,
    fairShare(
      opened.map(({ source }) => (source ? sum(runSizes(source)) : 0)),
      maxCharacters,
    ),
  )
  const moves = findMoves(shown, names)
  const files: FileDiff[] = []
  for (const [index, { source, facts }] of opened.entries()) {
    // Logged cards have it as `modes`.
    const { mode: _, ...stat } = stats[index]!
    files.push({
      ...stat,
      ...facts,
      ...(source ? showHunks(source, room) : { hunks: [] }),
      ...(moves[index]!.length > 0 && { moves: moves[index]! }),
    })
  }
  const total = (side: keyof LineCounts) => sum(stats.map((file) => file[side]))
  const moved = sum(moves.flat().map(({ sign, count }) => (sign === '+' ? count : 0)))
  return {
    card: 'diff',
    totalFiles: stats.length,
    added: total('added'),
    removed: total('removed'),
    ...(moved > 0 && { moved }),
    files,
    isWritten,
  }
}

/** The file's text, if it has any, and the differences that no row shows. */
async function open(
  call: CallContext,
  change: FileChange,
  name: string,
  withheld: ReadonlySet<string>,
): Promise<{ source?: DiffSource; facts: Partial<FileDiff> }> {
  const { from, to } = change
  const facts = {
    ...differing('kinds', [from?.kind, to?.kind]),
    ...(from?.kind === to?.kind &&
      differing('modes', [from?.mode.toString(8), to?.mode.toString(8)])),
  }
  if (withheld.has(pathOfChange(change))) return { facts: { ...facts, isWithheld: true } }
  const encoding =
    namedEncoding(call.store, call.session.id, pathOfChange(change)) ??
    (await configuredEncoding(call.settings, name))
  const documents = await openVersions(change, encoding)
  if (documents === 'binary') return { facts: { ...facts, isBinary: true } }
  if (documents === 'expired') return { facts: { ...facts, isExpired: true } }

  const endings = documents.map((document) => endingOf(document))
  const endingChange = differing('endings', endings)
  const showsEndings = 'endings' in endingChange || endings.includes('mixed')
  return {
    source: { documents, hunks: unifiedHunks(change), showsEndings },
    facts: {
      ...facts,
      ...endingChange,
      ...(showsEndings && { showsEndings }),
      ...(from && to && differing('encodings', encodingChange(documents) ?? [])),
    },
  }
}

/** The old and the new value under `key`, where both are known and they differ. */
function differing(key: keyof FileDiff, [before, after]: readonly unknown[]): Partial<FileDiff> {
  const differs = before !== undefined && after !== undefined && before !== after
  return differs ? { [key]: [before, after] } : {}
}

const sum = (numbers: readonly number[]) => numbers.reduce((total, number) => total + number, 0)
