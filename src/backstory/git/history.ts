/** Every commit that changed some lines, back to the first. */
import { git, type GitPlace } from '../../system/git/run.ts'
import { rangesOfLines } from '../../text/line-map.ts'
import type { Blame, BlameTarget } from './blame.ts'

const MAX_RESTARTS = 8
const LOG_OPTIONS = [
  '--no-patch',
  '--no-textconv',
  '--no-ext-diff',
  '--no-follow',
  '--no-notes',
  '-M',
  '--format=%H',
]

/** Their shas. `git log -L` loses a line at a move within the file, so it starts again from where blame found that line. */
export async function listChanges(
  place: GitPlace,
  target: BlameTarget,
  blamed: Blame,
): Promise<string[]> {
  const log = async ({ head, path, ranges }: BlameTarget) => {
    const limits = ranges.flatMap(({ from, to }) => ['-L', `${from + 1},${to}:${path}`])
    return (
      (await git(place, ['log', ...LOG_OPTIONS, ...limits, head, '--'])).match(
        /^[0-9a-f]{40,}$/gm,
      ) ?? []
    )
  }
  const shas = new Set(await log(target))
  let restarts = 0
  for (const [sha, lines] of Map.groupBy(blamed.lines.values(), (line) => line.sha)) {
    if (!shas.has(sha) && restarts++ < MAX_RESTARTS) {
      const { path } = lines[0]!
      const ranges = rangesOfLines(
        lines.filter((line) => line.path === path).map(({ line }) => line),
      )
      for (const earlier of await log({ head: sha, path, ranges })) shas.add(earlier)
    }
    shas.add(sha)
  }
  return [...shas]
}
