/** The cards of anchored rows: a read, and a search. */
import type { ReadCard, Rows, SearchCard, SearchedFile } from '../../src/hosts/dsh/cards/types.ts'
import { Code } from '../code/code.tsx'
import { highlight } from '../code/highlight.ts'
import type { Mark } from '../code/marks.ts'
import { spelt } from '../code/spelling.tsx'
import { useWords } from '../words.ts'
import { CopyButton, FileLink, Folded, Listing, Panel, Remark, runsOf } from './parts.tsx'

const UNFOLDED_ROWS = 12
const UNFOLDED_FILES = 5

export function ReadBody({ card: { path, runs, totalLines, isOutline } }: { card: ReadCard }) {
  const words = useWords()
  const rows = rowsOf(runs)
  if (rows.length === 0)
    return (
      <Panel banner={<FileLink path={path} />}>
        <Remark>{words.emptyFile}</Remark>
      </Panel>
    )
  const range = isOutline
    ? words.outline(totalLines)
    : words.lineRange(rows[0]!.number, rows.at(-1)!.number, totalLines)
  const aside = (
    <span className="lw-aside">
      {range}
      <CopyButton text={runs.map((run) => run.text).join('\n')} />
    </span>
  )
  return (
    <Panel
      banner={
        <>
          <FileLink path={path} />
          {aside}
        </>
      }
    >
      <AnchoredRows path={path} rows={rows} />
    </Panel>
  )
}

export function SearchBody({ card: { files, total } }: { card: SearchCard }) {
  const words = useWords()
  const leftOut = total - files.reduce((sum, file) => sum + (file.total ?? file.hits.length), 0)
  return (
    <>
      <Folded items={files} limit={UNFOLDED_FILES} more={words.moreFiles}>
        {(shown) => shown.map((file) => <FileHits key={file.path} file={file} />)}
      </Folded>
      {total === 0 && <Remark>{words.results(0)}</Remark>}
      {leftOut > 0 && <Remark>{words.resultsLeftOut(leftOut)}</Remark>}
    </>
  )
}

function FileHits({ file }: { file: SearchedFile }) {
  const words = useWords()
  const { path, hits, total = hits.length, labels, runs, problem } = file
  const rows = rowsOf(runs)
  const labelsOf = (row: Row) => labels?.filter((_, index) => hits[index] === row.number)
  const banner = (
    <>
      <FileLink path={path} line={hits[0]} />
      <span className="lw-aside">{words.results(total)}</span>
    </>
  )
  return (
    <Panel banner={banner}>
      {problem && <Remark>{spelt(problem)}</Remark>}
      {rows.length > 0 && (
        <AnchoredRows
          path={path}
          rows={rows}
          pick={() => nearestRows(rows, hits)}
          marksOf={(row) => hitMarks(file, row)}
          labelsOf={labelsOf}
        />
      )}
      {hits.length > 0 && total > hits.length && (
        <Remark>{words.resultsLeftOut(total - hits.length)}</Remark>
      )}
    </Panel>
  )
}

/** The ranges that the search gave, joined where they overlap. Where it gave none, the whole of a hit's line. */
function hitMarks({ hits, ranges, labels }: SearchedFile, { number, text }: Row): Mark[] {
  if (!ranges)
    return !labels && hits.includes(number) ? [[Math.max(0, text.search(/\S/)), text.length]] : []
  const found: Mark[] = []
  for (let at = 0; at < ranges.length; at += 3)
    if (ranges[at] === number) found.push([ranges[at + 1]!, ranges[at + 2]!])
  const marks: [number, number][] = []
  for (const [from, to] of found.toSorted(([left], [right]) => left - right)) {
    const last = marks.at(-1)
    if (last && from < last[1]) last[1] = Math.max(last[1], to)
    else if (from < to) marks.push([from, to])
  }
  return marks
}

/** The rows to show while folded: hits before their context. */
function nearestRows(rows: readonly Row[], hits: readonly number[]): Row[] {
  const distanceOf = (row: Row) => Math.min(...hits.map((hit) => Math.abs(hit - row.number)))
  return rows
    .map((row) => ({ row, distance: distanceOf(row) }))
    .toSorted((left, right) => left.distance - right.distance)
    .slice(0, UNFOLDED_ROWS)
    .map(({ row }) => row)
    .toSorted((left, right) => left.number - right.number)
}

interface Row {
  readonly number: number
  readonly anchor: string | undefined
  readonly text: string
}

function rowsOf(runs: readonly Rows[]): Row[] {
  return runs.flatMap((run) => {
    const anchors = run.anchors.split(' ')
    return run.text
      .split('\n')
      .map((text, index) => ({ number: run.offset + index, anchor: anchors[index], text }))
  })
}

interface RowsProps {
  readonly path: string
  readonly rows: readonly Row[]
  readonly pick?: () => readonly Row[]
  readonly marksOf?: (row: Row) => readonly Mark[] | undefined
  readonly labelsOf?: (row: Row) => readonly string[] | undefined
}

function AnchoredRows({ path, rows, pick, marksOf, labelsOf }: RowsProps) {
  const words = useWords()
  const drawRun = (run: readonly Row[]) => {
    const tokens = highlight(
      path,
      run.map((row) => row.text),
    )
    return (
      <div key={run[0]!.number} className="lw-run">
        {run.map((row, index) => (
          <div key={row.number} className="lw-row">
            <span className="lw-number">{row.number}</span>
            <span className="lw-anchor">{row.anchor}</span>
            <div className="lw-line">
              <Code tokens={tokens[index]!} marks={marksOf?.(row)} />
              {labelsOf?.(row)?.map((label, position) => (
                <p key={position} className="lw-note">
                  {spelt(label)}
                </p>
              ))}
            </div>
          </div>
        ))}
      </div>
    )
  }
  return (
    <Folded items={rows} limit={UNFOLDED_ROWS} pick={pick} more={words.moreLines}>
      {(shown) => (
        <Listing>
          {runsOf(shown, (row, previous) => row.number !== previous.number + 1).map(drawRun)}
        </Listing>
      )}
    </Folded>
  )
}
