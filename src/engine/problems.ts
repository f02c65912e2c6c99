/** The errors and warnings that a change has caused, as data for programs and cards. A model reads them in the notes. */
import * as v from 'valibot'
import { explainError } from '../errors.ts'
import type { Plan } from '../history/plan.ts'
import { handles, serverKinds } from '../lsp/catalog.ts'
import { displayPath } from '../system/files/paths.ts'
import type { Call } from './call.ts'

const problemSchema = v.object({
  path: v.string(),
  /** One-based, in the file as the change left it. */
  line: v.number(),
  severity: v.picklist(['error', 'warning']),
  message: v.string(),
  /** The text of that line, clipped. */
  text: v.string(),
  source: v.picklist(['syntax', 'server']),
})

/** A part of the value of every tool that writes. */
export const problemsSchema = v.object({
  problems: v.optional(v.array(problemSchema)),
  /** How many there are, listed or not. */
  totalProblems: v.optional(v.number()),
  /** The changed source files that no language server has checked. */
  unchecked: v.optional(v.array(v.string())),
})

export type ReportedProblem = v.InferOutput<typeof problemSchema>
export type ProblemReport = v.InferOutput<typeof problemsSchema>

/** `total` also counts those that were found but left out of `problems`. */
export function addProblems(
  report: ProblemReport,
  problems: readonly ReportedProblem[],
  total = problems.length,
): void {
  if (total === 0) return
  report.problems = [...(report.problems ?? []), ...problems]
  report.totalProblems = (report.totalProblems ?? 0) + total
}

/** A change that the call has just written. */
export interface Written {
  readonly id: number
  readonly plan: Plan
  readonly report: ProblemReport
}

/** Ends every call of a model: reports what the language servers say of its change, and of earlier ones that took them longer. */
export async function askServers(call: Call, written?: Written): Promise<void> {
  const { settings, root } = call
  if (!settings.lsp.diagnostics || call.reader !== 'model') return
  const servers = call.servers
    .running(call.policyKey)
    .filter(({ checks }) => call.files.isLocal && (written || checks.has(call.session.id)))
  let checked: string[] = []
  try {
    if (servers.length > 0)
      checked = await (
        await import('./new-diagnostics.ts')
      ).reportNewProblems(call, servers, written)
  } catch (error) {
    call.notes.add(`New errors were not looked for. ${explainError(error, call.signal).message}`)
  }
  if (!written) return
  const kinds = serverKinds(settings)
  const unchecked = written.plan.changes.files
    .flatMap(({ to }) => (to?.kind === 'file' ? [to.path] : []))
    .filter((path) => !checked.includes(path) && kinds.some((kind) => handles(kind, path)))
  if (unchecked.length > 0)
    written.report.unchecked = unchecked.map((path) => displayPath(root, path))
}
