import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import {
  commitLabel,
  labelOf,
  originLabel,
  outlineStory,
  rangeOfLines,
  shortSha,
  type LineGroup,
  type StoryRecord,
} from '../../../backstory/render.ts'
import { renderBranchStory, storyOfBranch } from '../../../backstory/share/branch-story.ts'
import type { Story, StoryLine } from '../../../backstory/story.ts'
import { parseTarget } from '../../../backstory/target.ts'
import { executeForPerson } from '../../../engine/execute.ts'
import { backstoryAction } from '../../../tools/backstory/query.ts'
import { closeContext, terminalContext } from '../../library/context.ts'
import { onBranch } from '../branch.ts'
import { historyRoot } from '../journal.ts'
import { addHistoryOptions, type CommonOptions } from '../options.ts'
import {
  escapeControls,
  EXIT,
  interruptible,
  lines,
  oneLine,
  paint,
  print,
  printJson,
  withProgress,
  type Style,
  type Text,
} from '../terminal.ts'

const STYLES: Readonly<Record<StoryRecord['kind'], Style>> = {
  commit: 'yellow',
  history: 'yellow',
  origin: 'cyan',
  logged: 'cyan',
  command: 'cyan',
  explained: 'green',
}

/** No name of a revision has a colon, or a dot or a slash next to the two dots. */
const RANGE = /^[^:]*[^:./\\[]\.{2,3}(?:[^:./\\][^:]*)?$/

export function define(command: Command): void {
  command
    .description(
      "Say why lines are there: their commit, and an agent's turn and prompt. It shows at most 400 lines at a time.",
    )
    .argument(
      '<file>',
      'As path, path:7 or path:10-40. Or BASE..HEAD, for the turns behind a branch, as Markdown.',
    )
    .option('--history', 'Also list the earlier commits that changed them.')
  addHistoryOptions(command)
}

export async function run(
  [file]: string[],
  values: CommonOptions & { history?: boolean },
): Promise<number> {
  const absolute = (path: string) => resolve(values.root ?? '.', path)
  const target = parseTarget(file!, (path) => existsSync(absolute(path)))
  if (RANGE.test(file!) && !existsSync(absolute(target.path))) return tellOfBranch(file!, values)
  const context = terminalContext({ root: historyRoot(values.root), frontEnd: 'cli' })
  const question = { ...target, path: absolute(target.path), history: values.history }
  const ask = (signal: AbortSignal) =>
    executeForPerson({ ...context, signal }, backstoryAction, question)
  const { value: story, notes } = await withProgress('Asking git', () =>
    interruptible(ask),
  ).finally(() => closeContext(context))

  if (values.json) printJson({ ok: true, ...story })
  else print(process.stdout, paintStory(story, target.path))
  for (const note of notes) print(process.stderr, note)
  return EXIT.done
}

async function tellOfBranch(revisions: string, values: CommonOptions): Promise<number> {
  const story = await onBranch(values.root, revisions, storyOfBranch)
  if (values.json) printJson({ ok: true, ...story })
  else print(process.stdout, renderBranchStory(story))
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
        paint('dim', `  ${name.padEnd(7)} `),
        escapeControls(text).replaceAll('\n', `\n${' '.repeat(10)}`),
      ]),
    ]),
    ...story.missing.flatMap((text) => ['', paint('magenta', oneLine(text))]),
    ...(story.rest
      ? ['', paint('dim', `More: linework backstory ${oneLine(typed)}:${labelOf(story.rest)}`)]
      : []),
  ])
}

function captionOf(group: LineGroup): Text {
  const {
    lines: [first],
    sha,
    label,
  } = group
  const { commit, origin } = first!
  const turn = origin?.turn === undefined ? '' : `, turn ${origin.turn}`
  return [
    sha
      ? [paint('yellow', shortSha(sha)), ` ${oneLine(commit!.subject)}`]
      : paint('dim', commitLabel(group)),
    '  ',
    origin
      ? paint('cyan', `[origin ${label}${turn}${origin.inferred ? ', inferred' : ''}]`)
      : paint('dim', `[origin ${originLabel(group)}]`),
  ]
}
