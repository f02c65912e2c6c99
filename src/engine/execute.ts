/**
 * The one way in which a call runs, for every tool and every front end:
 *
 *     plan -> lock -> recover -> recheck -> journal -> publish -> finish -> unlock -> syntax, diagnostics
 *
 * The origins of the changed lines are recorded after the answer: backstory/lines/pending.ts.
 */
import {
  canWait,
  markPending,
  recordInBackground,
  recordPending,
} from '../backstory/lines/pending.ts'
import { redactTurn, saveOrigin } from '../backstory/prompts/origins.ts'
import { ChangeSet } from '../change/change-set.ts'
import type { FileChange } from '../change/file-change.ts'
import { explainError, LineworkError, messageOf, RaceError } from '../errors.ts'
import { History } from '../history/history.ts'
import type { Plan } from '../history/plan.ts'
import type { Site } from '../history/site.ts'
import { checkPlan, journalPlan, publishEntry } from '../history/transaction.ts'
import { requireNoLookAlikes } from '../system/files/look-alikes.ts'
import { readMetadata } from '../system/files/metadata.ts'
import type { WriteBatch } from '../system/files/port.ts'
import { withNotes } from '../text/words.ts'
import type { Audience, Call, CallContext } from './call.ts'
import { markIfMistakable } from './encodings.ts'
import { withStoreLock } from './lock.ts'
import { OpenFiles } from './open-files.ts'
import { askServers } from './problems.ts'
import { attachRows } from './refusal.ts'
import { summarize, type ChangeReport } from './report.ts'
import { showChange } from './show-change.ts'
import { startSyntaxCheck } from './syntax-check.ts'
import type { Action, PlanStep, ToolPlan } from './tool.ts'

/** `ok: false` means that nothing was written, unless the code is `INTERRUPTED`. */
export type Execution<Value> = { readonly notes: string[] } & (
  | {
      readonly ok: true
      readonly value: Value
      /** What was written, or in a dry run would be. */
      readonly plan?: Plan
    }
  | { readonly ok: false; readonly error: LineworkError }
)

export interface ExecuteOptions {
  readonly reader?: Audience
  /** Check everything, and write nothing. */
  readonly dryRun?: boolean | undefined
}

const MAX_ATTEMPTS = 4

/** Never throws. A call that loses a race with another writer is planned again. */
export async function execute<Args, Value extends object>(
  context: CallContext,
  action: Action<Args, Value>,
  args: Args,
  options: ExecuteOptions = {},
): Promise<Execution<Value>> {
  const { reader = 'model', dryRun = action.isDryRun?.(args) ?? false } = options
  const call: Call = { ...context, tool: action.name, reader, notes: new Set() }
  for (let attempt = 1; ; attempt++) {
    try {
      if (action.query && (!action.plan || action.onlyReads?.(args))) {
        const value = await action.query(args, call)
        await askServers(call)
        return { ok: true, value, notes: [...call.notes] }
      }
      const { plan, report } = await change(call, await action.plan!(args, call), dryRun)
      return {
        ok: true,
        value: { ...report, ...plan.value } as Value,
        plan,
        notes: [...call.notes],
      }
    } catch (error) {
      if (error instanceof RaceError && attempt < MAX_ATTEMPTS) continue
      return {
        ok: false,
        error: await attachRows(call, explainError(error, call.signal)),
        notes: [...call.notes],
      }
    }
  }
}

/** For a person's command, which has its own way to report a refusal. The error that it throws carries the notes. */
export async function executeForPerson<Args, Value extends object>(
  context: CallContext,
  action: Action<Args, Value>,
  args: Args,
): Promise<Execution<Value> & { ok: true }> {
  const execution = await execute(context, action, args, { reader: 'person' })
  if (execution.ok) return execution
  const { error, notes } = execution
  throw new LineworkError(error.code, withNotes(error.message, notes), { cause: error })
}

/** Takes a plan to the disk. Every change that Linework makes passes through here, from top to bottom. */
async function change(
  call: Call,
  finishPlan: PlanStep,
  dryRun: boolean,
): Promise<{ plan: ToolPlan; report: ChangeReport }> {
  /** Once the files have changed, the call has succeeded, whatever else fails. */
  const afterWrite = (error: unknown) =>
    call.notes.add(
      `The change was written, but its rows cannot be shown: read before the next edit. ${explainError(error).message}`,
    )

  let reportSyntax: ReturnType<typeof startSyntaxCheck> | undefined

  const { plan, report } = await withStoreLock(call, { recovers: !dryRun }, async () => {
    // Plan, and recheck the plan against the files and the rules.
    const openFiles = new OpenFiles(call)
    const planned = withMetadata(call, await finishPlan(openFiles))
    const { changes } = planned
    if (call.reader === 'model' && call.settings.syntax_check && !planned.isParsed && !dryRun)
      reportSyntax = startSyntaxCheck(call, changes)
    const batch = {
      ...(await checkPlan(dryRun ? asDryRun(call) : call, planned, openFiles.read)),
      signal: call.signal,
    }
    if (planned.choosesNames && call.files.isLocal) requireNoLookAlikes(batch, openFiles.nameOf)
    const files = summarize(changes, openFiles.nameOf)
    if (dryRun || (changes.isEmpty && !planned.reverts)) {
      openFiles.save()
      return { plan: planned, report: { files } as ChangeReport }
    }
    for (const { path, after } of batch.writes) await call.access.approve?.(path, !after)

    // Journal it with its author, so that both are there if a kill lets the change stand. Then publish it.
    const id = await call.store.longTransaction(() => journal(call, planned, batch))
    const versions = await publishEntry(call, id, batch)

    // Finish: carry the session's anchors through it, and show the new rows.
    try {
      new History(call.store).finish(id, 'done')
      const shown = await showChange(openFiles, planned, versions, files)
      openFiles.save()
      if (canWait(changes)) recordInBackground(call)
      else await recordPending(call, (note) => call.notes.add(note))
      return { plan: planned, report: { id, files: shown } }
    } catch (error) {
      afterWrite(error)
      return { plan: planned, report: { id, files } }
    }
  })

  // Parsers and language servers are slow, so other calls do not wait for them.
  if (report.id !== undefined && call.reader === 'model') {
    try {
      await reportSyntax?.(report)
      await plan.followUp?.()
    } catch (error) {
      call.notes.add(
        `The change was written, but not fully checked. ${explainError(error, call.signal).message}`,
      )
    }
  }
  await askServers(call, report.id === undefined ? undefined : { id: report.id, plan, report })
  return { plan, report }
}

/** Returns the entry's number. A person's change gives lines no origin, but their undo gives the old ones back. */
async function journal(call: Call, plan: ToolPlan, batch: WriteBatch): Promise<number> {
  const { store, session, tool } = call
  const { changes, reverts, isFormatting } = plan
  const turn = call.turn()
  const author = { session: session.id, turn: turn?.turn, lead: turn?.lead, tool }
  const id = await journalPlan(call, author, plan, batch)
  for (const { to } of changes.files) markIfMistakable(store, to)
  if (call.reader === 'person' && !reverts) return id

  const withoutWords = (error: unknown) => {
    call.notes.add(`The change's prompt was not recorded: ${messageOf(error)}`)
    return { turn: turn!.turn }
  }
  const redacted = turn && (await redactTurn(call, turn).catch(withoutWords))
  const origin = saveOrigin(call, { ...author, turn: redacted }, id)
  markPending(store, { id, origin, reverts: reverts?.ids, isFormatting }, changes)
  return id
}

/** A renamed file takes its owner, ACL and other attributes along, and the journal keeps those of a deleted one for its undo. */
function withMetadata({ files }: Call, plan: ToolPlan): ToolPlan {
  const annotate = (file: FileChange): FileChange => {
    const { from, to } = file
    if (!files.isLocal || from?.kind !== 'file' || from.path === to?.path) return file
    const metadata = readMetadata(from.path)
    return { ...file, from: { ...from, metadata }, to: to && { ...to, metadata } }
  }
  const annotated = plan.changes.files.map(annotate)
  const isSame = annotated.every((file, index) => file === plan.changes.files[index])
  return isSame ? plan : { ...plan, changes: new ChangeSet(annotated) }
}

/** A sandbox that forbids the write is only noted, so that a read-only session can still look. */
function asDryRun(call: Call): Site {
  const denial = (path: string) => {
    const reason = call.access.denial(path)
    if (reason?.code !== 'SANDBOX_DENIED') return reason
    call.notes.add('The sandbox would not let this session write it.')
    return undefined
  }
  return { ...call, access: { denial } }
}
