/** The errors and warnings that a change has caused, as data for programs and cards. A model reads them in the notes. */
import * as v from 'valibot'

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
