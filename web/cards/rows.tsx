/** The cards of anchored rows: a read, and a search. */
import { useMemo } from 'react'
import type { ReadCard, Rows, SearchCard, SearchedFile } from '../../src/hosts/dsh/cards/types.ts'
import { Code } from '../code/code.tsx'
import { highlight } from '../code/highlight.ts'
import { matchFinder, type Mark } from '../code/marks.ts'
import type { Section } from '../host.ts'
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

/** `query` has the arguments of a text search. Without one, as after a syntax search, the whole of each hit is marked. */
export function SearchBody({
  card: { files, total },
  query,
}: {
  card: SearchCard
  query: Section | undefined
}) {
  const words = useWords()
  const { pattern, literal, ignore_case } = query ?? {}
  const findMarks = useMemo(
    () =>
      typeof pattern === 'string'
        ? matchFinder(pattern, {
            literal: String(literal) === 'true',
            ignoreCase: String(ignore_case) === 'true',
          })
        : () => [],
    [pattern, literal, ignore_case],
  )
  const leftOut = total - files.reduce((sum, file) => sum + file.hits.length, 0)
  const section = ({ path, hits, labels, runs, problem }: SearchedFile) => {
    const marksOf = (row: Row) => {
      if (labels || !hits.includes(row.number)) return undefined
      const marks = findMarks(row.text)
      return marks.length > 0
        ? marks
        : [[Math.max(0, row.text.search(/\S/)), row.text.length] as const]
    }
    const labelsOf = (row: Row) => labels?.filter((_, index) => hits[index] === row.number)
    return (
      <Panel
        key={path}
        banner={
          <>
            <FileLink path={path} />
            <span className="lw-aside">{words.results(hits.length)}</span>
          </>
        }
      >
        {problem ? (
          <Remark>{problem}</Remark>
        ) : (
          <AnchoredRows path={path} rows={rowsOf(runs)} marksOf={marksOf} labelsOf={labelsOf} />
        )}
      </Panel>
    )
  }
  return (
    <>
      <Folded items={files} limit={UNFOLDED_FILES} more={words.moreFiles}>
        {(shown) => shown.map(section)}
      </Folded>
      {total === 0 && <Remark>{words.results(0)}</Remark>}
      {leftOut > 0 && <Remark>{words.resultsLeftOut(leftOut)}</Remark>}
    </>
  )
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
  readonly marksOf?: (row: Row) => readonly Mark[] | undefined
  readonly labelsOf?: (row: Row) => readonly string[] | undefined
}

function AnchoredRows({ path, rows, marksOf, labelsOf }: RowsProps) {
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
            <div>
              <Code tokens={tokens[index]!} marks={marksOf?.(row)} />
              {labelsOf?.(row)?.map((label, position) => (
                <p key={position} className="lw-note">
                  {label}
                </p>
              ))}
            </div>
          </div>
        ))}
      </div>
    )
  }
  return (
    <Folded items={rows} limit={UNFOLDED_ROWS} more={words.moreLines}>
      {(shown) => (
        <Listing>
          {runsOf(shown, (row, previous) => row.number !== previous.number + 1).map(drawRun)}
        </Listing>
      )}
    </Folded>
  )
}
