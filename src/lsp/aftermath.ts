/** The errors and warnings that a change has caused, by asking a running server about the files before it and after it. */
import type { Document } from '../text/document.ts'
import type { Problem } from './diagnostics.ts'
import type { OpenDocument } from './documents.ts'
import type { Spot } from './queries.ts'
import type { LanguageServer, Visit } from './server.ts'

export interface ChangedFile {
  readonly path: string
  /** Where it was before, and what it held. Absent for a new file. */
  readonly before?: { readonly path: string; readonly document: Document } | undefined
}

interface Finding extends Problem {
  readonly lineText: string
}

/** Besides the changed files, since a change often breaks those that were worked on just before it. */
const MOST_BYSTANDERS = 4

/** Adds to `found` as it goes, so that what was found in time is kept. */
export async function findNewProblems(server: LanguageServer, visit: Visit, files: readonly ChangedFile[], found: Spot[]): Promise<void> {
  const { documents, diagnostics } = server
  const changed = new Set(files.flatMap(({ path, before }) => [path, before?.path ?? path]))
  const bystanders = diagnostics.recent.filter((path) => !changed.has(path) && documents.get(path)).slice(0, MOST_BYSTANDERS)
  const findingsIn = async (open: OpenDocument): Promise<Finding[]> => {
    const problems = diagnostics.known(open) ?? (await diagnostics.check(open, visit.signal))
    const { text } = open
    return problems.map((problem) => ({ ...problem, lineText: text.document.lineCount > 0 ? text.document.line(text.lineOf(problem.start)) : '' }))
  }
  const findingsBy = async (paths: readonly string[]) =>
    new Map(await Promise.all(paths.map(async (path) => [path, documents.get(path) ? await findingsIn(documents.get(path)!) : []] as const)))

  await server.catchUp(visit, changed)
  const formers = files.flatMap(({ before }) => before ?? [])
  for (const { path, document } of formers) documents.put(path, { document })
  const old = await findingsBy([...formers.map(({ path }) => path), ...bystanders])

  await server.catchUp(visit)
  const checks = [...files, ...bystanders.map((path) => ({ path, before: { path } }))].map(async ({ path, before }) => {
    const reading = await visit.read(path)
    if (!reading) return
    const fresh = subtract(await findingsIn(documents.put(path, reading)), old.get(before?.path ?? '') ?? [])
    found.push(...fresh.map(({ start, label }) => ({ path, start, label })))
  })
  await Promise.all(checks)
}

/** Each old finding cancels one new one: that on a line with the same text if there is one, else any with its message. */
function subtract(findings: readonly Finding[], old: readonly Finding[]): readonly Finding[] {
  let left = findings
  let unmatched = old
  for (const keyOf of [(finding: Finding) => `${finding.label}\n${finding.lineText}`, (finding: Finding) => finding.label]) {
    const byKey = Map.groupBy(unmatched, keyOf)
    left = left.filter((finding) => !byKey.get(keyOf(finding))?.pop())
    unmatched = [...byKey.values()].flat()
  }
  return left
}
