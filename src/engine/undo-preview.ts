/** What a person is shown before commands are taken back: what they saved during one cannot be told from its work. */
import { commandOfEntry } from '../backstory/shell/commands.ts'
import { describeFile, type FileStat } from '../change/change-set.ts'
import { modeLabel } from '../change/file-change.ts'
import { History } from '../history/history.ts'
import { describeMissed, nameMissed, type Missed } from '../history/missed.ts'
import { clipLine, count } from '../text/words.ts'
import type { OpenFiles } from './open-files.ts'
import type { UndoPlan } from './undo.ts'

/** What the undo would do to one file. */
export interface PreviewedFile extends FileStat {
  /** A command changed it. */
  readonly byCommand: boolean
  /** It changed while a command ran, and nothing shows that the command did it. */
  readonly isUnsure: boolean
  /** Why it cannot be taken back. It completes a sentence that starts with the path. */
  readonly conflict?: string
}

/** Paths are names as results show them. */
export interface UndoPreview {
  /** Those that need a look come first. */
  readonly files: readonly PreviewedFile[]
  /** Redacted, oldest first. */
  readonly commands: readonly string[]
  /** What may have changed without a record, and stays as it is. */
  readonly missed: readonly Missed[]
  /** A command moved HEAD. That stays, and so does the difference between the commits. */
  readonly movedHead: boolean
}

/** `missed` is by default what the entries themselves name. */
export function previewUndo(
  { call, nameOf }: OpenFiles,
  plan: UndoPlan,
  missed?: readonly Missed[],
): UndoPreview {
  const history = new History(call.store)
  const observed = plan.entries
    .filter((entry) => entry.observed)
    .toSorted((left, right) => left.id - right.id)
  const byCommand = new Set(observed.flatMap((entry) => history.changesOf(entry).paths.map(nameOf)))
  const unsure = new Set(
    observed.flatMap((entry) => entry.observed!.unsure.map(({ path }) => nameOf(path))),
  )
  const annotate = (file: FileStat & { conflict?: string }): PreviewedFile => {
    const names = [file.path, file.from ?? file.path]
    return {
      ...file,
      byCommand: names.some((name) => byCommand.has(name)),
      isUnsure: names.some((name) => unsure.has(name)),
    }
  }
  const blocked = new Map(
    plan.conflicts.map(({ file, reason }) => {
      const described = describeFile(file, nameOf)
      return [described.path, { ...described, added: 0, removed: 0, conflict: reason }]
    }),
  )
  const files = [
    ...blocked.values(),
    ...plan.changes.stat(nameOf).filter(({ path }) => !blocked.has(path)),
  ].map(annotate)
  const urgency = (file: PreviewedFile) =>
    Number(file.conflict !== undefined) * 2 + Number(file.isUnsure)
  return {
    files: files.toSorted((left, right) => urgency(right) - urgency(left)),
    commands: observed.flatMap((entry) => commandOfEntry(call, entry.id) ?? []),
    missed: nameMissed(missed ?? observed.flatMap((entry) => entry.observed!.missed), nameOf),
    movedHead: observed.some((entry) => entry.observed!.movedFrom),
  }
}

const MAX_LISTED_FILES = 100
const MAX_COMMAND_LENGTH = 120
const VERBS = {
  edited: 'change back',
  created: 'bring back',
  deleted: 'delete',
  renamed: 'move back',
}

/** One line for each command and file. */
export function renderPreview({ files, commands, missed, movedHead }: UndoPreview): string[] {
  const rowOf = (file: PreviewedFile) => {
    const { action, path, from, isUnsure, conflict } = file
    if (conflict) return `  CONFLICT: ${path} ${conflict}`
    const remark = isUnsure ? '  (maybe your own save: nothing shows that the command did it)' : ''
    return `  ${VERBS[action]} ${from ? `${from} to ` : ''}${path}${modeLabel(file)}${remark}`
  }
  const unlisted = files.length - MAX_LISTED_FILES
  return [
    ...commands.map((command) => `$ ${clipLine(command, MAX_COMMAND_LENGTH)}`),
    ...files.slice(0, MAX_LISTED_FILES).map(rowOf),
    ...(unlisted > 0 ? [`  (and ${count(unlisted, 'more file')})`] : []),
    ...limitsOfUndo({ missed, movedHead }),
  ]
}

/** What an undo does not take back. */
export function limitsOfUndo({
  missed,
  movedHead,
}: Pick<UndoPreview, 'missed' | 'movedHead'>): string[] {
  return [
    ...(movedHead
      ? ['A command moved HEAD. That stays: only the uncommitted work that went comes back.']
      : []),
    ...(missed.length > 0
      ? [`Incomplete. Not recorded, and left as it is: ${describeMissed(missed)}.`]
      : []),
  ]
}
