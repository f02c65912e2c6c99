/** What the tab's buttons do. One action runs at a time, and ends with a fresh list. */
import type { FileKey, ListedFile, Written } from '../../src/hosts/dsh/review/types.ts'
import type { Words } from '../words.ts'
import type { Ask, Failure } from './client.ts'
import type { Question } from './controls.tsx'
import type { FileActions } from './file.tsx'
import { reviewWordsFor } from './words.ts'

/** How the last action ended. */
export interface Outcome {
  readonly text?: string
  readonly failure?: Failure
  /** The revert that the Undo button takes back. */
  readonly revertId?: number | undefined
  /** The focus goes back to what was reverted. */
  readonly undoesRevert?: true
  readonly question?: Question
}

export type Run = (work: () => Promise<Outcome>) => void

const MAX_LISTED = 5
const UNDONE_AS = {
  created: 'deleted',
  deleted: 'created',
  edited: 'edited',
  renamed: 'renamed',
} as const

const firstOf = (items: readonly string[]) =>
  items.length > MAX_LISTED
    ? [...items.slice(0, MAX_LISTED), `… +${items.length - MAX_LISTED}`]
    : items

export const namesOf = (paths: readonly string[]) => firstOf(paths).join(', ')

const choiceOf = ({ path, version, turn }: FileKey, hunks?: readonly number[]) => ({
  path,
  version,
  turn,
  hunks,
})

export function actionsOf(ask: Ask, run: Run, shared: Words) {
  const words = reviewWordsFor(shared.language)
  const afterRevert = ({ id, paths, blocked }: Written): Outcome => ({
    text:
      words.reverted(namesOf(paths), id) +
      (blocked.length > 0 ? words.stillBlocked(namesOf(blocked)) : ''),
    revertId: id,
  })
  const decide = (operation: 'keep' | 'revert', choices: ReturnType<typeof choiceOf>[]) =>
    run(async () =>
      operation === 'keep'
        ? ask('keep', { choices }).then(() => ({}))
        : afterRevert(await ask('revert', { choices })),
    )
  const ofFile: FileActions = {
    decide: (operation, file, hunks) => decide(operation, [choiceOf(file, hunks)]),
    showInFull: (file) =>
      ask('show', { files: [choiceOf(file)], inFull: true }).then(
        ([shown]) => shown,
        () => undefined,
      ),
  }
  /** A file as its revert would change it. */
  const affected = (file: ListedFile) => ({
    ...file,
    ...(file.from && { from: file.path, path: file.from }),
    action: UNDONE_AS[file.action],
    added: file.removed,
    removed: file.added,
    hasConflict: file.blockedHunks > 0 && file.blockedHunks === file.totalHunks,
    remark:
      file.blockedHunks > 0 && file.blockedHunks < file.totalHunks ? words.partConflict : undefined,
  })

  return {
    ...ofFile,
    keepAll: (files: readonly ListedFile[]) =>
      decide(
        'keep',
        files.map((file) => choiceOf(file)),
      ),
    revertAll: (files: readonly ListedFile[], turn?: number) =>
      run(async () => ({
        question: {
          turn,
          title: words.askRevert(files.length),
          remarks: [],
          label: words.revert,
          files: files.map(affected),
          confirm: (chosen) =>
            decide(
              'revert',
              files.filter((_, index) => chosen[index]).map((file) => choiceOf(file)),
            ),
        },
      })),
    undoRevert: (id: number) =>
      run(async () => ({
        text: words.broughtBack((await ask('undoRevert', { id })).paths.length),
        undoesRevert: true,
      })),
    redoTurn: (turn: number) =>
      run(async () => ({
        text: words.broughtBack((await ask('redoTurn', { turn })).paths.length),
      })),
    undoTurn: (turn: number) =>
      run(async () => {
        const { stamp, files, commands, missed, movedHead } = await ask('previewTurn', { turn })
        const remarks = [
          ...firstOf(commands.map((command) => `$ ${command}`)),
          ...firstOf(
            missed.map(({ path, reason }) =>
              shared.missed(shared.missedReasons[reason] ?? reason, path),
            ),
          ),
          ...(movedHead ? [shared.movedHead] : []),
        ]
        const confirm = (chosen: readonly boolean[]) =>
          run(async () => {
            const keep = files.filter((_, index) => !chosen[index]).map((file) => file.path)
            return {
              text: words.undone(turn, (await ask('undoTurn', { turn, stamp, keep })).paths.length),
            }
          })
        return {
          question: {
            turn,
            title: words.askUndo(turn),
            remarks,
            label: words.undoTurn,
            files,
            confirm,
          },
        }
      }),
  }
}

export type Actions = ReturnType<typeof actionsOf>
