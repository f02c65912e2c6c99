/** After any tool's change: the new errors and warnings that the running servers see. It never starts a server, and never fails a call. */
import { explainError } from '../errors.ts'
import { sourcesOf, type Plan } from '../history/plan.ts'
import { findNewProblems, renamedWords, type ChangedFile } from '../lsp/new-diagnostics.ts'
import { covers } from '../lsp/project-requests.ts'
import { Overdue, withDeadline } from '../lsp/deadline.ts'
import type { Spot } from '../lsp/queries.ts'
import type { LanguageServer } from '../lsp/server.ts'
import type { Call } from './call.ts'
import { renderPlaces } from '../tools/lsp/lsp.ts'
import { decodeFor, readerFor, showSpots } from './locations.ts'

const MOST_FILES_CHECKED = 10
const MOST_SHOWN = 10

export async function noteNewDiagnostics(call: Call, plan: Plan): Promise<void> {
  const found: Spot[] = []
  const check = async (server: LanguageServer) => {
    const changes = plan.changes.filter(({ path }) => covers(server, path))
    if (changes.length === 0) return
    if (changes.length > MOST_FILES_CHECKED)
      call.notes.add(
        `${server.name} was asked about only ${MOST_FILES_CHECKED} of the changed files.`,
      )
    try {
      const files = await changedFiles(call, plan, changes.slice(0, MOST_FILES_CHECKED))
      // Not for an edit: one that turns an unknown name into another has to hear of it.
      const renamed =
        call.tool === 'lsp' || plan.reverts
          ? await renamedWords(files, readerFor(call))
          : new Set<string>()
      await withDeadline(call.settings.lsp.diagnostics_ms, call.signal, (signal) =>
        server.turn({ signal, read: readerFor(call) }, (visit) =>
          findNewProblems(server, visit, files, renamed, found),
        ),
      )
      call.servers.report(server, 'answered')
    } catch (error) {
      call.notes.add(
        error instanceof Overdue
          ? `${server.name} did not finish checking this change in time.`
          : `This change was not checked: ${explainError(error).message}`,
      )
    }
  }
  await Promise.all(call.servers.running(call.policyKey).map(check))
  const { places, total } = await showSpots(call, found, { most: MOST_SHOWN })
  if (total > 0)
    call.notes.add(`New since this change:\n${renderPlaces(places, total, call.settings, true)}`)
}

async function changedFiles(
  call: Call,
  plan: Plan,
  changes: Plan['changes'],
): Promise<ChangedFile[]> {
  const sourceOf = sourcesOf(plan)
  const files: ChangedFile[] = []
  for (const change of changes) {
    const source = sourceOf(change)
    const document =
      source?.kind === 'file' ? await decodeFor(call, change.path, source.content) : undefined
    files.push({
      path: change.path,
      before: document && { path: change.renamedFrom ?? change.path, document },
    })
  }
  return files
}
