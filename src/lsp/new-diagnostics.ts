/** The errors and warnings that a change has caused, by asking a running server about the files before it and after it. */
import type { Document } from '../text/document.ts'
import { unmatched } from '../text/unmatched.ts'
import type { Problem } from './diagnostics.ts'
import type { OpenDocument, ReadDocument } from './documents.ts'
import type { Location } from './queries.ts'
import type { LanguageServer, RequestContext } from './server.ts'

export interface ChangedFile {
  readonly path: string
  /** Where it was before, and what it held. Absent for a new file. */
  readonly before?: { readonly path: string; readonly document: Document } | undefined
}

interface Finding extends Problem {
  readonly lineText: string
}

/** Besides the changed files, since a change often breaks those that were worked on just before it. */
const MAX_RECENT_FILES = 4
const WORDS = /[\p{ID_Continue}$]+/gu
/** The old name, the new one, and the keyword of an alias. */
const MAX_WORDS_IN_RENAME = 3
/** A long message is clipped, at a place that depends on the length of the names in it. */
const COMPARED_CHARACTERS = 150

/** Adds to `found` as it goes, so that what was found in time is kept. A message is not new for naming another of the `renamed` words. */
export async function findNewProblems(
  server: LanguageServer,
  context: RequestContext,
  files: readonly ChangedFile[],
  renamed: ReadonlySet<string>,
  found: Location[],
): Promise<void> {
  const { documents, diagnostics } = server
  const changed = new Set(files.flatMap(({ path, before }) => [path, before?.path ?? path]))
  const recentFiles = diagnostics.recent
    .filter((path) => !changed.has(path) && documents.get(path))
    .slice(0, MAX_RECENT_FILES)
  const findingsIn = async (open: OpenDocument): Promise<Finding[]> => {
    const problems = diagnostics.known(open) ?? (await diagnostics.check(open, context.signal))
    const { text } = open
    return problems.map((problem) => ({
      ...problem,
      lineText: text.document.lineCount > 0 ? text.document.line(text.lineOf(problem.start)) : '',
    }))
  }
  const findingsBy = async (paths: readonly string[]) =>
    new Map(
      await Promise.all(
        paths.map(
          async (path) =>
            [path, documents.get(path) ? await findingsIn(documents.get(path)!) : []] as const,
        ),
      ),
    )

  await server.catchUp(context, changed)
  const formers = files.flatMap(({ before }) => before ?? [])
  for (const { path, document } of formers) documents.put(path, { document })
  const old = await findingsBy([...formers.map(({ path }) => path), ...recentFiles])

  await server.catchUp(context)
  const checks = [...files, ...recentFiles.map((path) => ({ path, before: { path } }))].map(
    async ({ path, before }) => {
      const reading = await context.read(path)
      if (!reading) return
      const fresh = subtract(
        await findingsIn(documents.put(path, reading)),
        old.get(before?.path ?? '') ?? [],
        renamed,
      )
      found.push(...fresh.map(({ start, label }) => ({ path, start, label })))
    },
  )
  await Promise.all(checks)
}

/** The words that the change has made more or less frequent, if they are as few as in a rename. */
export async function renamedWords(
  files: readonly ChangedFile[],
  read: ReadDocument,
): Promise<Set<string>> {
  const gains = new Map<string, number>()
  const tally = (document: Document | undefined, step: number) => {
    for (const word of document?.text().match(WORDS) ?? [])
      gains.set(word, (gains.get(word) ?? 0) + step)
  }
  for (const { path, before } of files) {
    tally(before?.document, -1)
    tally((await read(path))?.document, 1)
  }
  const words = [...gains.keys()].filter((word) => gains.get(word) !== 0)
  return new Set(words.length <= MAX_WORDS_IN_RENAME ? words : [])
}

/** Each old finding cancels one new one: that on a line with the same text, else that on its line which differs only by a rename, else any with its message. */
function subtract(
  findings: readonly Finding[],
  old: readonly Finding[],
  renamed: ReadonlySet<string>,
): readonly Finding[] {
  return unmatched(old, findings, [
    [({ label, lineText }) => `${label}\n${lineText}`],
    [
      ({ label, start }) =>
        `${start.line}\n${renamed.size > 0 ? label.replace(WORDS, (word) => (renamed.has(word) ? '' : word)).slice(0, COMPARED_CHARACTERS) : label}`,
    ],
    [({ label }) => label],
  ])
}
