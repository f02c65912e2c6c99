/** The work of `backstory` and `backstory_remember`, for a model and for a person. */
import type { Excerpt } from '../../anchors/rows.ts'
import { Budget, MAX_ROW_LENGTH, type OpenFile } from '../../anchors/show.ts'
import { saveExplanation } from '../../backstory/explanations.ts'
import {
  blameLines,
  withoutAnswer,
  withoutGit,
  type GitQuestion,
  type GitStory,
} from '../../backstory/git/blame-lines.ts'
import { findMovedLines } from '../../backstory/lines/moved-lines.ts'
import { fileId, fileNamer, type NamedFile } from '../../backstory/lines/names.ts'
import { redactTurn } from '../../backstory/prompts/origins.ts'
import { redact } from '../../backstory/prompts/redact.ts'
import { buildStory, formerNamesOf } from '../../backstory/query.ts'
import { numbered, type NumberedRange, type Origin, type Story } from '../../backstory/story.ts'
import type { Call } from '../../engine/call.ts'
import { withLock, withStoreLock } from '../../engine/lock.ts'
import { readablePath } from '../../engine/paths.ts'
import type { Action } from '../../engine/tool.ts'
import { LineworkError } from '../../errors.ts'
import type { Document } from '../../text/document.ts'
import type { LineRange } from '../../text/line-map.ts'
import { clip, count, lineLabel } from '../../text/words.ts'

const MAX_LINES = 400
const MAX_ATTEMPTS = 3
const MAX_LOGGED = 10

interface Lines {
  readonly line?: number | undefined
  readonly endLine?: number | undefined
}

export interface Question extends Lines {
  readonly path: string
  readonly history?: boolean | undefined
}

/** For a person's command. */
export const backstoryAction: Action<Question, Story> = {
  name: 'backstory',
  query: queryBackstory,
}

/** Only a model's rows get anchors: what a person is shown, the model has not seen. */
async function queryBackstory(question: Question, call: Call): Promise<Story> {
  const path = await readablePath(call, question.path)
  const named = fileNamer(call.files)(path)
  const { repository } = named
  const notAsked = call.files.isLocal
    ? withoutGit('The file is in no git repository, so it has no commits.')
    : withoutAnswer('The file is on another machine, so git was not asked.')
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    // Git may take seconds, so it is asked before the lock is taken.
    const snapshot = await call.files.read(path)
    const content = snapshot.kind === 'file' ? snapshot.content : undefined
    const wanted = rangeOf(question, content?.lineCount ?? 0)
    const range = { from: wanted.from, to: Math.min(wanted.to, wanted.from + MAX_LINES) }
    const fromGit =
      content && repository && range.to > range.from
        ? await askGit(call, named, {
            repository,
            path,
            content,
            range,
            history: question.history ?? false,
          })
        : notAsked

    const story = await withLock(call, async (openFiles): Promise<Story | undefined> => {
      const file = await openFiles.openReal(path)
      const { document } = file
      if (!content?.equals(document.content)) return undefined
      const heading = { path: document.name, totalLines: document.lineCount }
      if (document.lineCount === 0)
        return {
          ...heading,
          lines: [],
          commits: [],
          explanations: [],
          unexplained: [],
          missing: [],
        }
      requireLine(document, range.from)
      const rows =
        call.reader === 'model'
          ? openFiles.show(file, [range], new Budget({ rows: MAX_LINES }))[0]!
          : plainRows(file, range)
      const end = range.from + rows.lines.length
      return {
        ...heading,
        ...buildStory(call, { ...named, path }, content, rows, fromGit),
        ...(end < wanted.to && { rest: numbered({ from: end, to: wanted.to }) }),
      }
    })
    if (!story) continue
    const logged = story.lines.some((line) => !line.origin) ? await loggedOrigins(call, path) : []
    return logged.length > 0 ? { ...story, logged } : story
  }
  throw new LineworkError(
    'FILE_CHANGED',
    `${question.path} keeps changing. Ask again once it is still.`,
  )
}

/** Asks again if some of the lines came from other files, which git alone does not know. */
async function askGit(call: Call, named: NamedFile, question: GitQuestion): Promise<GitStory> {
  const { store, signal } = call
  const story = await blameLines(store, question, signal)
  // Git has failed.
  if (story.isCommitUnknown && !story.blamedLines) return story
  const names = [named.name, ...formerNamesOf(named, story)]
  const moves = await withStoreLock(call, { recovers: call.reader === 'model' }, async () =>
    findMovedLines(store, names, question.content, question.range),
  )
  return moves.length > 0 ? blameLines(store, { ...question, moves }, signal) : story
}

export async function rememberExplanations(
  call: Call,
  { path, notes }: { path: string; notes: readonly (Lines & { explanation: string })[] },
): Promise<{ path: string; remembered: NumberedRange[] }> {
  const texts = await Promise.all(
    notes.map((note) => redact(note.explanation, call.settings.backstory.redact)),
  )
  return withLock(call, async (openFiles) => {
    const file = await openFiles.open(path)
    const { document, view } = file
    const ranges = notes.map((note) => rangeOf(note, Infinity))
    for (const range of ranges) {
      requireLine(document, range.to - 1)
      const changed = view.foreign(range)[0]
      if (!changed) continue
      const message = `${document.name}:${lineLabel(range.from, range.to)} has changed since you saw it, so nothing was stored. Explain it as it is now.`
      throw new LineworkError('FILE_CHANGED', message, {
        places: [{ path: file.path, ...changed }],
      })
    }
    const { name } = fileNamer(call.files)(file.path)
    // A subagent's explanations are forgotten with the session that the person knows.
    const session = call.turn()?.lead?.session ?? call.session.id
    call.store.transaction(() => {
      const id = fileId(call.store, name)
      ranges.forEach((range, index) =>
        saveExplanation(call, id, session, document.content.fingerprints, {
          ...range,
          text: texts[index]!,
        }),
      )
    })
    return { path: document.name, remembered: ranges.map(numbered) }
  })
}

/** `endLine` defaults to `line`, and with neither the range is the whole file. A reversed range is turned round. */
function rangeOf({ line, endLine }: Lines, lineCount: number): LineRange {
  const ends = [line ?? 1, endLine ?? line ?? Math.max(1, lineCount)]
  if (ends.includes(0)) throw new LineworkError('BAD_ARGUMENTS', 'Lines are counted from 1.')
  return { from: Math.min(...ends) - 1, to: Math.min(Math.max(...ends), lineCount) }
}

function requireLine({ name, lineCount }: Document, index: number): void {
  if (index >= lineCount)
    throw new LineworkError(
      'BAD_ARGUMENTS',
      `${name} has ${count(lineCount, 'line')}, so line ${index + 1} is past its end.`,
    )
}

function plainRows({ document }: OpenFile, { from, to }: LineRange): Excerpt {
  const lines = document.lines(from, to).map((line) => clip(line, MAX_ROW_LENGTH))
  return { offset: from + 1, anchors: lines.map(() => ''), lines }
}

async function loggedOrigins(call: Call, path: string): Promise<Origin[]> {
  const origins: Origin[] = []
  for (const { turn, tool, time } of ((await call.loggedChanges?.(path)) ?? []).slice(
    -MAX_LOGGED,
  )) {
    origins.push({
      session: call.session.id,
      tool,
      date: new Date(time).toISOString(),
      ...(await redactTurn(call, turn)),
    })
  }
  return origins
}
