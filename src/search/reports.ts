/** Reads ripgrep's `--json` output: for each file a `begin` record, a `match` record for each run of matching lines, and an `end` record. */
import { positionFinder } from '../text/spans.ts'
import type { Matches, Query } from './hits.ts'
import type { Walk } from './walk.ts'

const MAX_MATCHES_IN_A_LINE = 250

/** `bytes`, in base64, stands for what is not valid UTF-8. */
type Text = { text: string } | { bytes: string }

interface MatchRecord {
  lines: Text
  line_number: number
  /** Byte offsets into `lines`. */
  submatches: { start: number; end: number }[]
}

interface EndRecord {
  path: Text
  binary_offset: number | null
  stats: { matched_lines: number; matches: number }
}

export interface FileReport {
  readonly lines: number
  readonly matches: number
  readonly hasNul: boolean
  /** The `match` records, not yet parsed. */
  readonly records: readonly string[]
}

/** By absolute path. It stops ripgrep after `maxLength` characters, and is then not whole. */
export async function readReports(
  walk: Walk,
  flags: readonly string[],
  paths: readonly string[] | undefined,
  maxLength: number,
): Promise<{ reports: Map<string, FileReport>; isWhole: boolean }> {
  let output = ''
  const collect = (chunk: string) => {
    output += chunk
    return output.length <= maxLength
  }
  await walk.run(['--json', '--line-number', ...flags], collect, paths)
  const reports = new Map<string, FileReport>()
  let records: string[] = []
  for (const record of output.split('\n').slice(0, -1)) {
    if (record.startsWith('{"type":"match"')) records.push(record)
    if (!record.startsWith('{"type":"end"')) continue
    const { path: printed, stats, binary_offset } = (JSON.parse(record) as { data: EndRecord }).data
    const path = walk.take(bytesOf(printed).toString())
    if (path !== undefined && stats.matched_lines > 0)
      reports.set(path, {
        lines: stats.matched_lines,
        matches: stats.matches,
        hasNul: binary_offset !== null,
        records,
      })
    records = []
  }
  return { reports, isWhole: output.length <= maxLength }
}

export function matchesIn(report: FileReport | undefined, { multiline, keep }: Query): Matches[] {
  return (report?.records ?? []).slice(0, keep).flatMap((record) => {
    const { lines, line_number, submatches } = (JSON.parse(record) as { data: MatchRecord }).data
    const bytes = bytesOf(lines)
    const positionOf = positionFinder(bytes.toString(), line_number - 1)
    let byteOffset = 0
    let offset = 0
    const advanceTo = (target: number) => {
      offset += bytes.toString('utf8', byteOffset, target).length
      byteOffset = target
      return positionOf(offset)
    }
    // An empty match at the end of a file comes with no submatch.
    const matches = (submatches.length > 0 ? submatches : [{ start: 0, end: 0 }])
      .slice(0, MAX_MATCHES_IN_A_LINE)
      .map(({ start, end }) => ({ start: advanceTo(start), end: advanceTo(end) }))
    return multiline ? matches.map((match) => [match]) : [matches]
  })
}

function bytesOf(value: Text): Buffer {
  return 'text' in value ? Buffer.from(value.text) : Buffer.from(value.bytes, 'base64')
}
