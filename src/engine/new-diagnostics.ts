/** After any tool's change: the new errors and warnings that the running servers see. It never starts a server, and never fails a call. */
import { pathOfChange, type FileChange } from '../change/file-change.ts'
import { explainError } from '../errors.ts'
import type { Plan } from '../history/plan.ts'
import { TimeoutError, withDeadline } from '../lsp/deadline.ts'
import { findNewProblems, renamedWords, type ChangedFile } from '../lsp/new-diagnostics.ts'
import { covers } from '../lsp/project-requests.ts'
import type { Location } from '../lsp/queries.ts'
import type { LanguageServer } from '../lsp/server.ts'
import type { Call } from './call.ts'
import { renderPlaces } from './hits.ts'
import { decodeFor, readerFor, showLocations } from './locations.ts'

const MAX_FILES_CHECKED = 10
const MAX_SHOWN = 10

export async function reportNewProblems(call: Call, plan: Plan): Promise<void> {
  const found: Location[] = []
  const check = async (server: LanguageServer) => {
    const changes = plan.changes.files.filter(({ from, to }) =>
      [from, to].some((version) => version && covers(server, version.path)),
    )
    if (changes.length === 0) return
    if (changes.length > MAX_FILES_CHECKED)
      call.notes.add(
        `${server.name} was asked about only ${MAX_FILES_CHECKED} of the changed files.`,
      )
    try {
      const files = await changedFiles(call, changes.slice(0, MAX_FILES_CHECKED))
      // Not for an edit: one that turns an unknown name into another has to hear of it.
      const renamed =
        call.tool === 'lsp' || plan.reverts
          ? await renamedWords(files, readerFor(call))
          : new Set<string>()
      await withDeadline(call.settings.lsp.diagnostics_ms, call.signal, (signal) =>
        server.enqueue({ signal, read: readerFor(call) }, (context) =>
          findNewProblems(server, context, files, renamed, found),
        ),
      )
      call.servers.report(server, 'answered')
    } catch (error) {
      call.notes.add(
        error instanceof TimeoutError
          ? `${server.name} did not finish checking this change in time.`
          : `This change was not checked: ${explainError(error).message}`,
      )
    }
  }
  await Promise.all(call.servers.running(call.policyKey).map(check))
  const { places, total } = await showLocations(call, found, { most: MAX_SHOWN })
  if (total > 0)
    call.notes.add(`New since this change:\n${renderPlaces(places, total, call.settings, true)}`)
}

async function changedFiles(call: Call, changes: readonly FileChange[]): Promise<ChangedFile[]> {
  const files: ChangedFile[] = []
  for (const change of changes) {
    const { from } = change
    const path = pathOfChange(change)
    const document = from?.kind === 'file' ? await decodeFor(call, path, from.content) : undefined
    files.push({ path, before: document && { path: from!.path, document } })
  }
  return files
}
