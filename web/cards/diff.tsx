/** The one card of every change. */
import type { DiffCard, FileDiff } from '../../src/hosts/dsh/cards/types.ts'
import { Code } from '../code/code.tsx'
import { highlight } from '../code/highlight.ts'
import { changedWords, type Mark } from '../code/marks.ts'
import { useWords } from '../words.ts'
import { FileHeading, Folded, Listing, Panel, Remark, runsOf } from './parts.tsx'

const UNFOLDED_ROWS = 20
const UNFOLDED_FILES = 5

export function DiffBody({ card: { files, totalFiles } }: { card: DiffCard }) {
  const words = useWords()
  return (
    <>
      <Folded items={files} limit={UNFOLDED_FILES} more={words.moreFiles}>
        {(shown) => shown.map((file) => <FileSection key={file.path} file={file} />)}
      </Folded>
      {totalFiles > files.length && (
        <Remark>{words.filesLeftOut(totalFiles - files.length)}</Remark>
      )}
    </>
  )
}

interface Row {
  readonly hunk: number
  /** A space, `-` or `+`. */
  readonly sign: string
  readonly before: number | undefined
  readonly after: number | undefined
  readonly text: string
  marks?: Mark[] | undefined
  lacksNewline?: boolean
}

function FileSection({ file }: { file: FileDiff }) {
  const words = useWords()
  const rows = file.hunks.flatMap(rowsOf)
  const leftOut = file.added + file.removed - rows.filter((row) => row.sign !== ' ').length
  const drawHunk = (hunk: readonly Row[]) => (
    <Hunk key={hunk[0]!.hunk} path={file.path} rows={hunk} />
  )
  const drawRows = (shown: readonly Row[]) => (
    <>
      {shown.length > 0 && (
        <Listing>
          {runsOf(shown, (row, previous) => row.hunk !== previous.hunk).map(drawHunk)}
        </Listing>
      )}
      {leftOut > 0 && shown.length === rows.length && (
        <Remark>{words.linesLeftOut(leftOut)}</Remark>
      )}
    </>
  )
  return (
    <Panel banner={<FileHeading file={file} />}>
      <Folded items={rows} limit={UNFOLDED_ROWS} more={words.moreLines}>
        {drawRows}
      </Folded>
      {file.modes && <Remark>{words.mode(file.modes[0]!, file.modes[1]!)}</Remark>}
      {file.isBinary && <Remark>{words.binaryFile}</Remark>}
    </Panel>
  )
}

function rowsOf({ beforeLine, afterLine, text }: FileDiff['hunks'][number], hunk: number): Row[] {
  const rows: Row[] = []
  for (const line of text.split('\n')) {
    const sign = line[0]!
    if (sign === '\\') rows.at(-1)!.lacksNewline = true
    else
      rows.push({
        hunk,
        sign,
        before: sign === '+' ? undefined : beforeLine++,
        after: sign === '-' ? undefined : afterLine++,
        text: line.slice(1),
      })
  }
  for (const block of runsOf(
    rows,
    (row, previous) =>
      row.sign === ' ' || previous.sign === ' ' || (previous.sign === '+' && row.sign === '-'),
  )) {
    const [removed, added] = ['-', '+'].map((sign) =>
      block.filter((row) => row.sign === sign).map((row) => row.text),
    )
    changedWords(removed!, added!).forEach((marks, index) => (block[index]!.marks = marks))
  }
  return rows
}

function Hunk({ path, rows }: { path: string; rows: readonly Row[] }) {
  const words = useWords()
  // Each side is highlighted as the code that it is, so that a quote opened on one cannot run on into the other.
  const tokens = new Map(
    ['+', '-'].flatMap((otherSign) => {
      const side = rows.filter((row) => row.sign !== otherSign)
      return highlight(
        path,
        side.map((row) => row.text),
      ).map((line, index) => [side[index]!, line] as const)
    }),
  )
  return (
    <div className="lw-run">
      {rows.map((row, index) => (
        <div key={index} className="lw-row" data-sign={row.sign}>
          <span className="lw-number">{row.before}</span>
          <span className="lw-number">{row.after}</span>
          <span className="lw-sign">{row.sign === '-' ? '−' : row.sign}</span>
          <Code tokens={tokens.get(row)!} marks={row.marks} />
          {row.lacksNewline && row.sign !== ' ' && (
            <span className="lw-no-newline">{words.noNewline}</span>
          )}
        </div>
      ))}
    </div>
  )
}
