/** The turns and prompts behind a branch's diff, for a pull request. */
import { rangesOfLines } from '../../text/line-map.ts'
import { count } from '../../text/words.ts'
import { isNotFetched } from '../git/partial-clone.ts'
import { memoize } from '../memoize.ts'
import { showOrigin } from '../prompts/origins.ts'
import { describeOrigin, labelOf, localDay, turnKey } from '../render.ts'
import { numbered, type NumberedRange, type Origin } from '../story.ts'
import type { Branch } from './branch.ts'
import { findSharedOrigins, openNotes } from './find.ts'

interface FileLines {
  readonly path: string
  /** As they are numbered at the tip. */
  readonly lines: readonly NumberedRange[]
}

export interface BranchStory {
  readonly revisions: string
  /** Oldest first. */
  readonly turns: readonly (Origin & { readonly files: readonly FileLines[] })[]
  /** The branch's lines with no known origin. */
  readonly unknown: readonly FileLines[]
  readonly missing: readonly string[]
}

interface Line {
  readonly path: string
  readonly line: number
  readonly origin: Origin | undefined
}

export async function storyOfBranch(branch: Branch): Promise<BranchStory> {
  const missing: string[] = []
  const lines = await linesWithOrigins(branch, missing)
  const keyOf = memoize(turnKey)
  const known = Map.groupBy(
    lines.filter(({ origin }) => origin),
    ({ origin }) => keyOf(origin!),
  )
  const turns = Array.from(known.values(), (own) => ({
    ...own[0]!.origin!,
    tool: [...new Set(own.map(({ origin }) => origin!.tool))].join('+'),
    files: byFile(own),
  }))
  return {
    revisions: branch.revisions,
    turns: turns.toSorted((left, right) => Date.parse(left.date) - Date.parse(right.date)),
    unknown: byFile(lines.filter(({ origin }) => !origin)),
    missing,
  }
}

async function linesWithOrigins(branch: Branch, missing: string[]): Promise<Line[]> {
  const { asker, objects } = branch.site
  const notes = await openNotes(objects)
  const show = memoize((origin: Origin | undefined) => origin && showOrigin(asker, origin))
  const lines: Line[] = []
  for (const path of await branch.paths()) {
    const content = await branch.read(path)
    if (!content) continue
    const problems: string[] = []
    try {
      const file = await branch.linesOf(path, content)
      const stored = await branch.storedOrigins(path, content)
      const shared = await findSharedOrigins(notes, file, problems)
      for (const line of file.lines.keys())
        lines.push({ path, line, origin: stored.get(line) ?? show(shared.get(line)) })
    } catch (error) {
      if (!isNotFetched(error)) throw error
      problems.push(
        'This partial clone lacks its older versions. `git blame` on the file fetches them.',
      )
    }
    missing.push(...problems.map((problem) => `${code(path)}: ${problem}`))
  }
  return lines
}

function byFile(lines: readonly Line[]): FileLines[] {
  return Array.from(
    Map.groupBy(lines, ({ path }) => path),
    ([path, own]) => ({
      path,
      lines: rangesOfLines(own.map(({ line }) => line)).map(numbered),
    }),
  )
}

/** As Markdown. All that came from a prompt, a note or a file's name is set as code, so that it makes no link, mention or heading. */
export function renderBranchStory({ revisions, turns, unknown, missing }: BranchStory): string {
  const list = (files: readonly FileLines[]) =>
    files.map(({ path, lines }) => `- ${code(path)} ${lines.map(labelOf).join(', ')}`).join('\n')
  const quote = (label: string, text: string | undefined) =>
    text ? [`${label}:\n\n${ticks(text, 3)}text\n${text}\n${ticks(text, 3)}`] : []
  return [
    `## ${count(turns.length, 'turn')} behind ${code(revisions)}`,
    ...turns.flatMap((turn) => [
      `### ${localDay(turn.date)} ${code(describeOrigin(turn))}`,
      ...quote('Earlier request', turn.earlier),
      ...quote('Prompt', turn.prompt),
      ...quote("The subagent's brief", turn.brief),
      ...quote('The model said', turn.why),
      list(turn.files),
    ]),
    ...(unknown.length > 0 ? ['### Origin unknown', list(unknown)] : []),
    ...missing,
  ].join('\n\n')
}

/** More backticks than `text` has in a row. */
function ticks(text: string, least: number): string {
  return '`'.repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least),
  )
}

function code(text: string): string {
  const fence = ticks(text, 1)
  const padding = fence.length > 1 ? ' ' : ''
  return fence + padding + text.replace(/[\r\n]+/g, ' ') + padding + fence
}
