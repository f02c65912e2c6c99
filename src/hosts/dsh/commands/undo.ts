/** `/undo` and `/redo`: a whole turn, as one transaction. */
import { parseArgs } from 'node:util'
import type { CallContext } from '../../../engine/call.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { renderPreview } from '../../../engine/undo-preview.ts'
import type { LineworkError } from '../../../errors.ts'
import { NoSuchTurn } from '../../../history/turns.ts'
import {
  previewTurnAction,
  redoTurnAction,
  renderUndoneTurn,
  undoTurnAction,
  type TurnPreview,
  type TurnRequest,
} from '../../../tools/files/undo-turn.ts'
import { diffCard, MAX_FILES } from '../cards/diff.ts'
import { withCard } from '../cards/meta.ts'
import { CommandRefusal } from '../cards/refusal.ts'
import type { UndoCard, UndoPreviewCard } from './cards.ts'

/** A bare text is a success. */
export type Answer = string | { readonly kind: 'success' | 'error'; readonly text: string }

type Request = TurnRequest & { readonly isConfirmed: boolean }

/** Where commands or conflicts are involved, it only shows the files, until it is given `--yes`. */
export async function undoTurn(call: CallContext, request: Request): Promise<Answer> {
  if (!request.isConfirmed) {
    const { value: preview, notes } = await executeForPerson(
      call,
      previewTurnAction,
      request,
    ).catch(explainFor('nothing-to-undo', request))
    const hasCommands = preview.files.some((file) => file.byCommand)
    if (hasCommands || preview.files.some((file) => file.conflict))
      return showPreview(call, preview, request, notes)
  }
  return moveTurn(call, undoTurnAction, request)
}

export function redoTurn(call: CallContext, request: Request): Promise<Answer> {
  return moveTurn(call, redoTurnAction, request)
}

/** Runs the undo or the redo, and gives the command's answer. */
async function moveTurn(
  call: CallContext,
  action: typeof undoTurnAction,
  request: TurnRequest,
): Promise<string> {
  const { value, plan, notes } = await executeForPerson(call, action, request).catch(
    explainFor(action === redoTurnAction ? 'nothing-to-redo' : 'nothing-to-undo', request),
  )
  const { id, files, ...facts } = value
  const card: UndoCard = {
    card: 'undo',
    ...facts,
    id: files.length > 0 ? id : undefined,
    kept: value.kept.slice(0, MAX_FILES),
    missed: value.missed.slice(0, MAX_FILES),
    diff: await diffCard(call, plan!.changes, true, { withheld: plan!.withheld }),
  }
  return withCard(renderUndoneTurn(value, call.settings), card, notes)
}

async function showPreview(
  call: CallContext,
  preview: TurnPreview,
  { keep = [], skipConflicts }: TurnRequest,
  notes: readonly string[],
): Promise<Answer> {
  const { turn, plan, files, commands, missed, movedHead } = preview
  const hasConflict = files.some((file) => file.conflict)
  const confirm = [
    `/undo ${turn} --yes`,
    ...(hasConflict || skipConflicts ? ['--rest'] : []),
    ...keep.map((path) => `--keep ${JSON.stringify(path)}`),
  ].join(' ')
  const card: UndoPreviewCard = {
    card: 'undo-preview',
    turn,
    diff: await diffCard(call, plan.changes, false, { withheld: plan.withheld }),
    totalFiles: files.length,
    files: files.slice(0, MAX_FILES),
    commands: commands.slice(0, MAX_FILES),
    missed: missed.slice(0, MAX_FILES),
    movedHead,
    confirm,
  }
  const lines = [
    hasConflict
      ? `Nothing was written. Turn ${turn} cannot be taken back whole:`
      : `Nothing was written yet. Taking back turn ${turn} would do this:`,
    ...renderPreview(preview),
    `To ${hasConflict ? 'undo the rest' : 'go ahead'}: ${confirm}`,
    'Add --keep PATH for each file or folder that should stay as it is.',
  ]
  return { kind: hasConflict ? 'error' : 'success', text: withCard(lines.join('\n'), card, notes) }
}

/** Gives the plain case of "there is no such turn" its own card. Other refusals say more, and keep their words. */
const explainFor =
  (reason: 'nothing-to-undo' | 'nothing-to-redo', { turn }: TurnRequest) =>
  (error: LineworkError): never => {
    if (!(error.cause instanceof NoSuchTurn)) throw error
    throw new CommandRefusal(error.code, error.message, { reason, turn })
  }

/** `3`, `turn 3`, or nothing. */
export const TURN_NUMBER = /^(?:(?:turn\s*)?([1-9]\d{0,8}))?$/i
const WORD = /"(?:[^"\\]|\\.)*"|'[^']*'|\S+/g
const OPTIONS = {
  yes: { type: 'boolean', short: 'y' },
  rest: { type: 'boolean' },
  keep: { type: 'string', multiple: true },
} as const

export function parseTurnRequest(name: string, input: string): Request {
  // A quoted path may start with a dash, which must not make it a flag.
  const unquote = (word: string) => {
    const path = word.startsWith('"') ? (JSON.parse(word) as string) : /^'(.*)'$/s.exec(word)?.[1]
    return path?.replace(/^-/, './-') ?? word
  }
  try {
    const args = (input.match(WORD) ?? []).map(unquote)
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true })
    const [, turn] = TURN_NUMBER.exec(positionals.join(' '))!
    return {
      turn: turn ? Number(turn) : undefined,
      keep: values.keep,
      skipConflicts: values.rest,
      isConfirmed: values.yes ?? false,
    }
  } catch {
    throw new CommandRefusal(
      'BAD_ARGUMENTS',
      `Give ${name} a turn's number, or nothing for the last turn. /changes lists them. It also takes --yes, --rest and --keep PATH.`,
      { reason: 'usage' },
    )
  }
}
