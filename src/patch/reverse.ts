/** The patch that takes a patch, or a plan, back. */
import { isUtf8 } from 'node:buffer'
import { LineworkError } from '../errors.ts'
import { stateOf, type FileState } from '../system/files/port.ts'
import type { Plan } from '../history/plan.ts'
import { isBinary } from '../text/document.ts'
import { groupHunks, hunksOf, invertRuns, type Run } from '../text/line-map.ts'
import { blobId, literalHunk } from './binary.ts'
import {
  EXECUTABLE_MODE,
  LINK_MODE,
  PLAIN_MODE,
  rowBytes,
  type FilePatch,
  type Patch,
  type PatchAction,
  type PatchHunk,
} from './model.ts'
import { Sheet } from './place/line-index.ts'

const CONTEXT_LINES = 3
const INVERSES: Readonly<Record<PatchAction, PatchAction>> = {
  edit: 'edit',
  create: 'delete',
  delete: 'create',
  rename: 'rename',
  copy: 'uncopy',
  uncopy: 'copy',
}

/** `recall` gives the last state of a file whose delete does not say what it held. */
export function invertPatch(patch: Patch, recall: (name: string) => FileState | undefined): Patch {
  const files = patch.files.map((file): FilePatch => {
    const { patchLine, commit, action, oldPath, newPath, binary } = file
    if (
      action === 'delete' &&
      file.hunks.length === 0 &&
      !binary &&
      (file.blind || !blobId(Buffer.alloc(0)).startsWith(file.oldId ?? ''))
    ) {
      const state = recall(oldPath)
      if (!state) {
        throw new LineworkError(
          'UNSUPPORTED',
          `Patch line ${patchLine}: the patch does not say what ${oldPath} held, so its delete cannot be reversed. Restore it from git.`,
        )
      }
      return {
        ...describe({ name: oldPath, state: undefined }, { name: oldPath, state }, []),
        patchLine,
        commit,
      }
    }
    const moves = action === 'rename' || action === 'copy' || action === 'uncopy'
    return {
      ...file,
      action: INVERSES[action],
      ...(moves && { oldPath: newPath, newPath: oldPath }),
      oldMode: file.newMode,
      newMode: file.oldMode,
      oldId: file.newId,
      newId: file.oldId,
      hunks: file.hunks.map(invertHunk),
      binary: binary && { forward: binary.backward, backward: binary.forward },
    }
  })
  // The last commit comes first. Within one, git wants a path deleted before it is created anew.
  return { ...patch, files: files.toReversed() }
}

function invertHunk(hunk: PatchHunk): PatchHunk {
  const rows: string[] = []
  const added: string[] = []
  const flush = () => added.splice(0).forEach((row) => rows.push(row))
  for (const row of hunk.rows) {
    if (row[0] === ' ') flush()
    ;(row[0] === '-' ? added : rows).push(
      row[0] === ' ' ? row : (row[0] === '-' ? '+' : '-') + row.slice(1),
    )
  }
  flush()
  return { ...hunk, oldStart: hunk.newStart, newStart: hunk.oldStart, rows }
}

interface Version {
  readonly name: string
  readonly state: FileState | undefined
}

/** What the plan does, or with `backward` what takes it back, exactly as the files are. */
export function describePlan(
  { changes }: Plan,
  nameOf: (path: string) => string,
  direction: 'forward' | 'backward',
): FilePatch[] {
  const before = new Map(changes.map((change) => [change.path, stateOf(change.before)]))
  const moved = new Set(changes.map((change) => change.renamedFrom))
  const pair = (old: Version, next: Version, kept: readonly Run[]) =>
    direction === 'forward' ? describe(old, next, kept) : describe(next, old, invertRuns(kept))
  const files = changes.flatMap(({ path, renamedFrom, after, kept }) => {
    const name = nameOf(path)
    const absent = { name, state: undefined }
    const standing = moved.has(path) ? undefined : before.get(path)
    const source = renamedFrom === undefined ? standing : before.get(renamedFrom)
    // Git will not put a folder where a link was renamed away, but will where one was deleted.
    const continues =
      after !== undefined &&
      source?.kind === after.kind &&
      (renamedFrom === undefined || after.kind === 'file')
    const ended: Version[] = []
    if (renamedFrom !== undefined && standing) ended.push({ name, state: standing })
    if (source && !continues) ended.push({ name: nameOf(renamedFrom ?? path), state: source })
    const arrival =
      after &&
      pair(
        continues ? { name: nameOf(renamedFrom ?? path), state: source } : absent,
        { name, state: after },
        continues ? kept : [],
      )
    return [
      ...ended.map((version) => pair(version, { name: version.name, state: undefined }, [])),
      ...(arrival ? [arrival] : []),
    ]
  })
  return files.toSorted(
    (left, right) => Number(right.action === 'delete') - Number(left.action === 'delete'),
  )
}

/** Bytes that are not UTF-8 go as binary data, so that the patch can be held in a string. */
function describe(old: Version, next: Version, kept: readonly Run[]): FilePatch {
  const [oldBytes, newBytes] = [old, next].map(
    ({ state }) => state?.content.bytes ?? Buffer.alloc(0),
  ) as [Buffer, Buffer]
  const modeOf = ({ state }: Version) =>
    state &&
    (state.kind === 'symlink' ? LINK_MODE : state.mode & 0o100 ? EXECUTABLE_MODE : PLAIN_MODE)
  const action = !old.state
    ? 'create'
    : !next.state
      ? 'delete'
      : old.name === next.name
        ? 'edit'
        : 'rename'
  const file: FilePatch = {
    patchLine: 0,
    commit: 0,
    action,
    oldPath: old.name,
    newPath: next.name,
    oldMode: modeOf(old),
    newMode: modeOf(next),
    hunks: [],
  }
  if (old.state && next.state && oldBytes.equals(newBytes)) return file
  const ids = {
    oldId: old.state ? blobId(oldBytes) : '0'.repeat(40),
    newId: next.state ? blobId(newBytes) : '0'.repeat(40),
  }
  const isText = [old, next].every(
    ({ state }) => !state || (!isBinary(state.content) && state.content.bomLength !== 2),
  )
  const text = isText
    ? {
        ...file,
        ...ids,
        hunks: hunksBetween(
          new Sheet(oldBytes.toString('latin1')),
          new Sheet(newBytes.toString('latin1')),
          kept,
        ),
      }
    : undefined
  return text && isUtf8(rowBytes(text, ' -+'))
    ? text
    : {
        ...file,
        ...ids,
        binary: { forward: literalHunk(newBytes), backward: literalHunk(oldBytes) },
      }
}

function hunksBetween(old: Sheet, next: Sheet, kept: readonly Run[]): PatchHunk[] {
  // The first and the last line of a run may differ in a BOM or a final newline.
  const verbatim = kept.flatMap((run) => {
    const differs = (offset: number) =>
      Number(old.slice(run.before + offset) !== next.slice(run.after + offset))
    const head = differs(0)
    const count = run.count - head - differs(run.count - 1)
    return count > 0 ? [{ before: run.before + head, after: run.after + head, count }] : []
  })
  return groupHunks(hunksOf(verbatim, old.lineCount, next.lineCount), CONTEXT_LINES).map(
    (group) => {
      const rows: string[] = []
      const addRows = (sign: string, sheet: Sheet, from: number, to: number) => {
        for (let line = from; line < to; line++) rows.push(sign + sheet.slice(line))
      }
      const above = Math.min(CONTEXT_LINES, group[0]!.before.from)
      let line = group[0]!.before.from - above
      for (const { before, after } of group) {
        addRows(' ', old, line, before.from)
        addRows('-', old, before.from, before.to)
        addRows('+', next, after.from, after.to)
        line = before.to
      }
      addRows(' ', old, line, Math.min(old.lineCount, line + CONTEXT_LINES))
      return {
        patchLine: 0,
        oldStart: group[0]!.before.from - above,
        newStart: group[0]!.after.from - above,
        rows,
      }
    },
  )
}
