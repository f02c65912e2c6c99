import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import {
  labelOf,
  outlineStory,
  rangeOfLines,
  shortSha,
  type Passage,
  type StoryRecord,
} from '../../../backstory/render.ts'
import type { Story, StoryLine } from '../../../backstory/story.ts'
import { parseTarget } from '../../../backstory/target.ts'
import { queryBackstory } from '../../../tools/backstory/query.ts'
import { identityFor, terminalSession } from '../../library/project.ts'
import { openSite } from '../../library/context.ts'
import { historyRoot, JOURNAL_OPTIONS } from '../journal.ts'
import {
  EXIT,
  harmless,
  interruptible,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  UsageError,
  withProgress,
  type Style,
  type Text,
} from '../terminal.ts'

const STYLES: Readonly<Record<StoryRecord['kind'], Style>> = {
  commit: 'yellow',
  history: 'yellow',
  origin: 'cyan',
  logged: 'cyan',
  explained: 'green',
}

export async function run(words: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args: words,
    allowPositionals: true,
    options: { ...JOURNAL_OPTIONS, history: { type: 'boolean' } },
  })
  if (positionals.length !== 1)
    throw new UsageError('Name one file, as path, path:7 or path:10-40.')
  const absolute = (path: string) => resolve(values.root ?? '.', path)
  const target = parseTarget(positionals[0]!, (path) => existsSync(absolute(path)))
  const site = openSite({ root: historyRoot(values.root), frontEnd: 'cli' })
  const notes = new Set<string>()
  const ask = (signal: AbortSignal) => {
    const call = {
      ...site,
      session: identityFor(terminalSession(site.root)),
      turn: () => undefined,
      tool: 'backstory',
      notes,
      signal,
    }
    return queryBackstory(
      call,
      { ...target, path: absolute(target.path), history: values.history },
      'person',
    )
  }
  const story = await withProgress('Asking git', () => interruptible(ask)).finally(() =>
    site.store.close(),
  )

  if (values.json) printJson({ ok: true, ...story })
  else print(process.stdout, paintStory(story, target.path))
  for (const note of notes) print(process.stderr, note)
  return EXIT.done
}

/** `typed` is the path as the person gave it, which works from where they stand. */
function paintStory(story: Story, typed: string): Text {
  if (story.lines.length === 0) return `${oneLine(story.path)} is empty.`
  const { passages, records } = outlineStory(story)
  const width = String(story.lines.at(-1)!.number).length
  const rowOf = ({ number, text }: StoryLine): Text => [
    paint('dim', `${String(number).padStart(width + 2)}  `),
    text,
  ]
  return lines([
    [
      paint('bold', `${oneLine(story.path)}:${labelOf(rangeOfLines(story.lines))}`),
      paint('dim', ` of ${story.totalLines}`),
    ],
    ...passages.flatMap((passage) => ['', captionOf(passage), ...passage.lines.map(rowOf)]),
    ...records.flatMap(({ kind, heading, fields }) => [
      '',
      paint(STYLES[kind], `${kind} ${oneLine(heading)}`),
      ...fields.map(([name, text]) => [
        paint('dim', `  ${name.padEnd(8)}`),
        harmless(text).replaceAll('\n', `\n${' '.repeat(10)}`),
      ]),
    ]),
    ...story.missing.flatMap((text) => ['', paint('magenta', oneLine(text))]),
    ...(story.rest
      ? ['', paint('dim', `More: linework backstory ${oneLine(typed)}:${labelOf(story.rest)}`)]
      : []),
  ])
}

function captionOf({ lines: [first], sha, label }: Passage): Text {
  const { commit, origin } = first!
  const turn = origin?.turn === undefined ? '' : `, turn ${origin.turn}`
  return [
    sha
      ? [paint('yellow', shortSha(sha)), ` ${oneLine(commit!.subject)}`]
      : paint('dim', 'uncommitted'),
    '  ',
    origin
      ? paint('cyan', `[origin ${label}${turn}${origin.inferred ? ', inferred' : ''}]`)
      : paint('dim', '[origin unknown]'),
  ]
}
