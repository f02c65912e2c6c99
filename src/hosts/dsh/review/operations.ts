/** What the review tab can ask for. */
import * as v from 'valibot'
import { promptOfTurn } from '../../../backstory/prompts/origins.ts'
import { ChangeSet } from '../../../change/change-set.ts'
import type { Call, CallContext } from '../../../engine/call.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { withStoreLock } from '../../../engine/lock.ts'
import type { ChangeReport } from '../../../engine/report.ts'
import { wholeNumber, type Action } from '../../../engine/tool.ts'
import { LineworkError } from '../../../errors.ts'
import { History } from '../../../history/history.ts'
import { selectTurn } from '../../../history/select.ts'
import {
  previewTurnAction,
  redoTurnAction,
  undoTurnAction,
} from '../../../tools/files/undo-turn.ts'
import { countKept } from '../../../tools/review/decisions.ts'
import { movesAmong } from '../../../tools/review/moves.ts'
import { REVIEW } from '../../../tools/review/replay.ts'
import {
  keepChoices,
  listReview,
  revertChoices,
  shortened,
  undoRevert,
  type ReviewFile,
} from '../../../tools/review/review.ts'
import { diffCard } from '../cards/diff.ts'
import type { ListedFile, ListedTurn, Operations, ShownFile, Status, Written } from './types.ts'

interface Operation<Args, Value> {
  readonly schema: v.GenericSchema<unknown, Args>
  /** It changes files, so the agent must be idle. */
  readonly writes?: true
  run(args: Args, call: CallContext, isBusy: boolean): Promise<Value>
}

const MAX_SHOWN_FILES = 100
/** For the rows of one file. */
const MAX_CHARACTERS = { first: 12_000, inFull: 400_000 }

const fileKey = { path: v.string(), version: v.string(), turn: v.optional(wholeNumber(0)) }
const decision = v.object({
  choices: v.array(v.object({ ...fileKey, hunks: v.optional(v.array(wholeNumber(0))) })),
})
const turnNumber = wholeNumber(1)

export const OPERATIONS: {
  readonly [Name in keyof Operations]: Operation<Operations[Name][0], Operations[Name][1]>
} = {
  status: { schema: v.object({}), run: (_, call, isBusy) => statusOf(call, isBusy) },
  list: {
    schema: v.object({ byTurn: v.boolean() }),
    async run({ byTurn }, call, isBusy) {
      // The stamp is taken first: a change during the rest then makes the tab ask again.
      const status = await statusOf(call, isBusy)
      if (!(await call.store.hasHistory()))
        return { ...status, files: [], turns: [], unavailable: [] }
      const { files, unavailable } = await valueOf(call, listReview, { byTurn })
      const turns = byTurn ? await inHistory(call, listTurns) : []
      const moves = movesAmong(files)
      const listed = files.map((file) => listedFile(file, moves.get(file)))
      return { ...status, files: listed, turns, unavailable }
    },
  },
  show: {
    schema: v.object({
      files: v.pipe(v.array(v.object(fileKey)), v.maxLength(MAX_SHOWN_FILES)),
      inFull: v.optional(v.boolean()),
    }),
    async run({ files: keys, inFull }, call) {
      const byTurn = keys.some((key) => key.turn !== undefined)
      const { files } = await valueOf(call, listReview, {
        byTurn,
        paths: keys.map((key) => key.path),
      })
      const wanted = files.filter((file) =>
        keys.some((key) => key.version === file.version && key.turn === file.turn),
      )
      return Promise.all(
        wanted.map((file) => showFile(call, file, MAX_CHARACTERS[inFull ? 'inFull' : 'first'])),
      )
    },
  },
  keep: { schema: decision, run: (args, call) => valueOf(call, keepChoices, args) },
  revert: {
    schema: decision,
    writes: true,
    run: (args, call) => valueOf(call, revertChoices, args).then(written),
  },
  undoRevert: {
    schema: v.object({ id: wholeNumber(1) }),
    writes: true,
    run: ({ id }, call) => valueOf(call, undoRevert, id).then(written),
  },
  previewTurn: {
    schema: v.object({ turn: turnNumber }),
    async run({ turn }, call) {
      const stamp = await stampOf(call)
      const { files, commands, missed, movedHead } = await valueOf(call, previewTurnAction, {
        turn,
      })
      return {
        stamp,
        files: files.map((file) =>
          Object.assign(file, { hasConflict: file.conflict !== undefined }),
        ),
        commands: commands.flatMap((command) => shortened(command) ?? []),
        missed,
        movedHead,
      }
    },
  },
  undoTurn: {
    schema: v.object({ turn: turnNumber, stamp: v.string(), keep: v.array(v.string()) }),
    writes: true,
    async run({ turn, stamp, keep }, call) {
      if (stamp !== (await stampOf(call)))
        throw new LineworkError(
          'FILE_CHANGED',
          'Something has changed since the preview. Look at it again.',
        )
      return written(await valueOf(call, undoTurnAction, { turn, keep }))
    },
  },
  redoTurn: {
    schema: v.object({ turn: turnNumber }),
    writes: true,
    run: (args, call) => valueOf(call, redoTurnAction, args).then(written),
  },
}

async function valueOf<Args, Value extends object>(
  call: CallContext,
  action: Action<Args, Value>,
  args: Args,
): Promise<Value> {
  return (await executeForPerson(call, action, args)).value
}

function inHistory<Value extends object>(
  context: CallContext,
  work: (history: History, call: Call) => Value,
): Promise<Value> {
  const query = (_: undefined, call: Call) =>
    withStoreLock(call, { recovers: false }, async () => work(new History(call.store), call))
  return valueOf(context, { name: REVIEW, query }, undefined)
}

/** Looking must not create a store. */
async function stampOf(call: CallContext): Promise<string> {
  if (!(await call.store.hasHistory())) return ''
  return (await inHistory(call, (history) => [history.lastId(), countKept(call.store)])).join(' ')
}

async function statusOf(call: CallContext, isBusy: boolean): Promise<Status> {
  const stamp = await stampOf(call)
  if (call.access.denial(call.root)?.code === 'SANDBOX_DENIED')
    return { stamp, obstacle: 'permission' }
  return { stamp, obstacle: isBusy ? 'running' : undefined }
}

function listTurns(history: History, call: Call): ListedTurn[] {
  const session = call.session.id
  const undone = new Set(
    history.list({ session, openTo: 'redo' }).map((entry) => entry.revertsTurn),
  )
  return history.turns(session).map((turn) => ({
    turn,
    prompt: shortened(promptOfTurn(call, { session, turn })),
    canUndo: selectTurn(history, { session, turn }).length > 0,
    canRedo: undone.has(turn),
    isIncomplete: history.missedIn({ session, turn }).length > 0,
  }))
}

function listedFile(
  { path, action, from, added, removed, version, turn, hunks, isUnsure }: ReviewFile,
  moves: ListedFile['moves'],
): ListedFile {
  const blockedHunks = hunks.filter((hunk) => hunk.isBlocked).length
  return {
    path,
    action,
    ...(from && { from }),
    added,
    removed,
    version,
    turn,
    isUnsure,
    totalHunks: hunks.length,
    blockedHunks,
    moves,
  }
}

async function showFile(
  call: CallContext,
  file: ReviewFile,
  maxCharacters: number,
): Promise<ShownFile> {
  const { path, version, turn, isWhole, reasons, hunks } = file
  const changes = new ChangeSet([file.change])
  const withheld = new Set(file.isWithheld ? changes.paths : [])
  const { files } = await diffCard(call, changes, true, { maxCharacters, withheld })
  return { path, version, turn, isWhole, reasons, hunks, diff: files[0]! }
}

function written({
  id,
  files,
  blocked = [],
}: ChangeReport & { blocked?: readonly string[] }): Written {
  return { id, paths: files.map((file) => file.path), blocked }
}
