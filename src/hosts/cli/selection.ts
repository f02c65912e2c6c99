/** How `log`, `diff` and `undo` choose changes: by session, turn, time and path. */
import { resolve } from 'node:path'
import { InvalidArgumentError, type Command } from 'commander'
import type { HistoryFilter } from '../../history/history.ts'
import { realParentPath, realPath, statIfPresent } from '../../system/files/paths.ts'
import { spelledAsOnDisk } from '../../system/files/spelling.ts'
import { parseCount, type CommonOptions } from './options.ts'

export interface SelectionOptions extends CommonOptions {
  readonly turn?: number | undefined
  readonly since?: Pick<HistoryFilter, 'sinceId' | 'sinceTime'> | undefined
}

export function addSelectionOptions(
  command: Command,
  sessionHelp = "Only that session's changes.",
): Command {
  return command
    .option('--session <id>', sessionHelp)
    .option('--turn <n>', "Only that turn's changes, its subagents' included.", parseCount)
    .option(
      '--since <when>',
      "From a change's number, or from a time such as 30m, 2h, 1d or 2026-03-02T14:00.",
      parseSince,
    )
}

const UNIT_MS: Readonly<Record<string, number>> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
}

function parseSince(given: string): SelectionOptions['since'] {
  if (/^#?[1-9]\d{0,14}$/.test(given)) return { sinceId: Number(given.replace('#', '')) }
  const [, amount, unit] = /^(\d{1,9}(?:\.\d+)?)([smhdw])$/.exec(given) ?? []
  if (unit) return { sinceTime: Date.now() - Number(amount) * UNIT_MS[unit]! }
  // Without a time of day, a date would be read as UTC.
  const time = /^\d{4}-\d\d-\d\d/.test(given)
    ? Date.parse(given.length === 10 ? `${given}T00:00` : given)
    : NaN
  if (Number.isNaN(time))
    throw new InvalidArgumentError(
      "It is a change's number, or a time such as 30m, 2h, 1d or 2026-03-02T14:00.",
    )
  return { sinceTime: time }
}

/** A link stands for itself, since commands change links too, and for what it leads to. */
export function realPathsOf(given: readonly string[], { root = '.' }: CommonOptions): string[] {
  return given.flatMap((name) => {
    const own = spelledAsOnDisk(realParentPath(resolve(root, name)))
    return statIfPresent(own)?.isSymbolicLink() ? [own, realPath(own)] : [own]
  })
}

/** `cli` also stands for the terminal's sessions, and `mcp:NAME` for all of that client's. */
export function filterOf(
  root: string,
  paths: readonly string[],
  { session, turn, since }: SelectionOptions,
): HistoryFilter {
  return {
    path: paths.length > 0 ? paths : root,
    sessions: session === undefined ? undefined : [session],
    turnNumber: turn,
    ...since,
  }
}
