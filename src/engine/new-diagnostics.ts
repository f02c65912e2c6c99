/**
 * After any tool's change: the new errors and warnings that the running servers see. It never starts a server. A check that
 * takes too long goes on, and the session's next result reports it.
 */
import { pathOfChange, type FileChange } from '../change/file-change.ts'
import { explainError } from '../errors.ts'
import { unlessAborted } from '../event-loop.ts'
import { TimeoutError, withDeadline } from '../lsp/deadline.ts'
import {
  ChangeCheck,
  renamedWords,
  type ChangedFile,
  type Finding,
} from '../lsp/new-diagnostics.ts'
import { labelOf } from '../lsp/problem.ts'
import { covers } from '../lsp/project-requests.ts'
import type { LanguageServer } from '../lsp/server.ts'
import { displayPath } from '../system/files/paths.ts'
import { clip } from '../text/words.ts'
import type { Call } from './call.ts'
import { renderPlaces } from './hits.ts'
import { decodeFor, readerFor, showLocations } from './locations.ts'
import { addProblems, type Written } from './problems.ts'

const MAX_FILES_CHECKED = 10
const MAX_SHOWN = 10
const MAX_LISTED = 100
const MAX_TEXT_LENGTH = 500

/** Gives the changed files that were checked in time. */
export async function reportNewProblems(
  call: Call,
  servers: readonly LanguageServer[],
  written: Written | undefined,
): Promise<string[]> {
  const checked: string[] = []
  const byChange = new Map<number, Finding[]>()
  const ask = async (server: LanguageServer) => {
    const started = written && (await startCheck(call, server, written))
    if (started) await waitBriefly(call, started)
    const check = started ?? server.checks.get(call.session.id)
    if (!check) return
    const { id, files } = check.change
    const isOwn = id === written?.id
    const { isFinished, error } = check
    byChange.set(id, [...(byChange.get(id) ?? []), ...check.take()])
    if (!isFinished) {
      if (started)
        call.notes.add(
          `${server.name} is still checking. New errors will come with a later result.`,
        )
      return
    }
    if (server.checks.get(call.session.id) === check) server.checks.delete(call.session.id)
    for (const note of [...check.notes, ...check.skipped.values()]) call.notes.add(note)
    if (error)
      call.notes.add(
        `${isOwn ? 'This change' : `Change ${id}`} was not fully checked: ${reasonOf(server, error)}`,
      )
    else if (started) {
      call.servers.report(server, 'answered')
      checked.push(...files.map(({ path }) => path).filter((path) => !check.skipped.has(path)))
    }
  }
  await Promise.all(servers.map(ask))
  for (const [id, findings] of byChange) await show(call, id, findings, written)
  return checked
}

/** Undefined if none of the changed files is this server's. */
async function startCheck(
  call: Call,
  server: LanguageServer,
  { id, plan }: Written,
): Promise<ChangeCheck | undefined> {
  const changes = plan.changes.files.filter(({ from, to }) =>
    [from, to].some((version) => version && covers(server, version.path)),
  )
  if (changes.length === 0) return undefined
  if (changes.length > MAX_FILES_CHECKED)
    call.notes.add(`${server.name} was asked about only ${MAX_FILES_CHECKED} of the changed files.`)
  const files = await changedFiles(call, changes.slice(0, MAX_FILES_CHECKED))
  // The check may outlive the call, so it does not end with the call's signal.
  const read = readerFor({ ...call, signal: undefined })
  const { timeout, diagnostics_ms } = call.settings.lsp
  const options = { read, timeoutMs: Math.max(timeout * 1000, diagnostics_ms) }
  // Not for an edit: one that turns an unknown name into another has to hear of it.
  const renamed =
    call.tool === 'lsp' || plan.reverts ? await renamedWords(files, read) : new Set<string>()
  const check = new ChangeCheck(
    server,
    options,
    { id, files, renamed },
    server.checks.get(call.session.id),
  )
  server.checks.set(call.session.id, check)
  return check
}

function reasonOf({ name }: LanguageServer, error: unknown): string {
  return error instanceof TimeoutError
    ? `${name} did not finish in ${error.message}.`
    : explainError(error).message
}

async function waitBriefly(call: Call, check: ChangeCheck): Promise<void> {
  await withDeadline(call.settings.lsp.diagnostics_ms, call.signal, (signal) =>
    unlessAborted(check.finished, signal),
  ).catch(() => call.signal?.throwIfAborted())
}

async function show(
  call: Call,
  id: number,
  findings: readonly Finding[],
  written: Written | undefined,
): Promise<void> {
  const current = await stillInPlace(call, findings)
  const sorted = current.toSorted((left, right) => left.severity.localeCompare(right.severity))
  const locations = sorted.map((finding) => ({
    path: finding.path,
    start: finding.start,
    label: labelOf(finding),
  }))
  const { places, total } = await showLocations(call, locations, { most: MAX_SHOWN })
  if (total === 0) return
  const isOwn = id === written?.id
  call.notes.add(
    `New since ${isOwn ? 'this change' : `change ${id}`}:\n${renderPlaces(places, total, call.settings, true)}`,
  )
  if (!isOwn) return
  const problems = sorted
    .slice(0, MAX_LISTED)
    .map(({ path, line, severity, message, lineText }) => ({
      path: displayPath(call.root, path),
      line: line + 1,
      severity,
      message,
      text: clip(lineText, MAX_TEXT_LENGTH),
      source: 'server' as const,
    }))
  addProblems(written.report, problems, sorted.length)
}

/** Since a late finding was made, someone else may have changed its line. */
async function stillInPlace(call: Call, findings: readonly Finding[]): Promise<Finding[]> {
  const kept: Finding[][] = []
  for (const [path, own] of Map.groupBy(findings, (finding) => finding.path)) {
    const lines = (await readerFor(call)(path))?.document.lines()
    if (lines) kept.push(own.filter(({ line, lineText }) => (lines[line] ?? '') === lineText))
  }
  return kept.flat()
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
