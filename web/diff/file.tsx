/** The one diff view, for cards, commands and review. Put it inside an element of the class `lw-card`. */
import { Fragment, useMemo, useState, type ReactNode } from 'react'
import type { FileDiff, Problem } from '../../src/hosts/dsh/cards/types.ts'
import { FileHeading, Listing, MoreButton, Panel, Remark, runsOf } from '../cards/parts.tsx'
import { Code } from '../code/code.tsx'
import { highlight, type Token } from '../code/highlight.ts'
import { spelt } from '../code/spelling.tsx'
import { useWords, type Words } from '../words.ts'
import { ProblemLines, ProblemNotes } from './problems.tsx'
import { blocksOf, countLines, foldBlocks, isContext, type Block, type Row } from './rows.ts'

/** Removed lines and those that replace them, without context. */
export interface ViewedHunk {
  /** Its place among the file's `changedHunks`. */
  readonly index: number
  /** One-based. */
  readonly beforeLine: number
  readonly afterLine: number
  readonly removed: number
  readonly added: number
}

interface FileDiffProps {
  readonly file: FileDiff
  /** Controls for the whole file, at the end of its heading. */
  readonly controls?: ReactNode
  /** Wraps each hunk's rows, to give it a `HunkBar` or the focus. */
  readonly renderHunk?: (hunk: ViewedHunk, rows: ReactNode) => ReactNode
  /** False shows all rows at once. */
  readonly folds?: boolean
  readonly problems?: readonly Problem[] | undefined
}

export function FileDiffView({
  file,
  controls,
  renderHunk,
  folds = true,
  problems = [],
}: FileDiffProps) {
  const words = useWords()
  const [isOpen, setOpen] = useState(false)
  const blocks = useMemo(() => blocksOf(file), [file])
  const folded = useMemo(() => (folds ? foldBlocks(blocks) : undefined), [blocks, folds])
  const shown = folded && !isOpen ? folded : blocks
  const tokens = useMemo(() => highlightRows(file.path, shown.flat()), [file.path, shown])
  const hunks = shown.filter((block) => !isContext(block[0]!))
  const isOnRow = (problem: Problem, row: Row) =>
    row.sign !== '-' && !row.gap && row.after === problem.line
  const leftOut = linesLeftOut(file, blocks)

  const drawBlock = (block: Block) => {
    const { before, after } = block[0]!
    const rows = block.map((row, index) => (
      <Fragment key={index}>
        {row.move && row.move !== block[index - 1]?.move && (
          <div className="lw-move">{spelt(words.move(row.move))}</div>
        )}
        <DiffRow row={row} tokens={tokens.get(row) ?? []}>
          <ProblemNotes problems={problems.filter((problem) => isOnRow(problem, row))} />
        </DiffRow>
      </Fragment>
    ))
    const countOf = (sign: string) => countLines(block.filter((row) => row.sign === sign))
    const hunk = {
      index: hunks.indexOf(block),
      beforeLine: before,
      afterLine: after,
      removed: countOf('-'),
      added: countOf('+'),
    }
    return (
      <Fragment key={`${before} ${after}`}>
        {renderHunk && !isContext(block[0]!) ? renderHunk(hunk, rows) : rows}
      </Fragment>
    )
  }
  const sections = runsOf(shown, (block, previous) => block[0]!.section !== previous[0]!.section)
  return (
    <Panel
      banner={
        <>
          <FileHeading file={file} />
          {controls}
        </>
      }
    >
      {factsOf(file, words).map((fact) => (
        <p key={fact} className="lw-remark lw-fact">
          {fact}
        </p>
      ))}
      {shown.length > 0 && (
        <Listing>
          {sections.map((section, index) => (
            <div key={index} className="lw-run">
              {section.map(drawBlock)}
            </div>
          ))}
        </Listing>
      )}
      {leftOut > 0 && !file.isWithheld && shown === blocks && (
        <Remark>{words.linesLeftOut(leftOut)}</Remark>
      )}
      {file.hasCutLines && <Remark>{words.cutLines}</Remark>}
      <ProblemLines
        problems={problems.filter((problem) => !shown.flat().some((row) => isOnRow(problem, row)))}
      />
      {folded && (
        <MoreButton
          label={words.moreLines(textRows(blocks).length - textRows(folded).length)}
          isOpen={isOpen}
          onToggle={() => setOpen(!isOpen)}
        />
      )}
    </Panel>
  )
}

/** A caption and controls above a hunk's rows. */
export function HunkBar({ caption, children }: { caption: ReactNode; children?: ReactNode }) {
  return (
    <div className="lw-hunk-bar">
      <span className="lw-prompt">{typeof caption === 'string' ? spelt(caption) : caption}</span>
      <span className="lw-aside">{children}</span>
    </div>
  )
}

/** The differences that rows do not show, or not at a glance. */
export function factsOf(file: FileDiff, words: Words): string[] {
  const { modes, kinds, endings, encodings, isBinary, isExpired, isWithheld } = file
  return [
    kinds?.map((kind) => words.kinds[kind]).join(' → '),
    modes && words.mode(modes[0]!, modes[1]!),
    endings && words.endingChange(words.endings[endings[0]!], words.endings[endings[1]!]),
    encodings && words.encodingChange(encodings[0]!, encodings[1]!),
    isBinary && words.binaryFile,
    isWithheld && words.withheld,
    isExpired && words.expired,
  ].filter((fact) => typeof fact === 'string')
}

/** Whether some of the change is not in the card's data. */
export function isPartial(file: FileDiff): boolean {
  const changed = file.hunks.flatMap(({ text }) => text.match(/(?:^|\n)[-+]/g) ?? [])
  return file.hasCutLines ?? (!file.isWithheld && changed.length < file.added + file.removed)
}

const textRows = (blocks: readonly Block[]) => blocks.flat().filter((row) => !row.gap)

function linesLeftOut({ added, removed }: FileDiff, blocks: readonly Block[]): number {
  return added + removed - textRows(blocks).filter((row) => !isContext(row)).length
}

/** Each side of a section is highlighted as the code that it is, so that a quote opened on one cannot run on into the other. */
function highlightRows(path: string, rows: readonly Row[]): Map<Row, Token[]> {
  const sides = runsOf(rows, (row, previous) => row.section !== previous.section).flatMap(
    (section) => ['+', '-'].map((otherSign) => section.filter((row) => row.sign !== otherSign)),
  )
  return new Map(
    sides.flatMap((side) => {
      const lines = highlight(
        path,
        side.map((row) => row.text),
      )
      return side.map((row, index) => [row, lines[index]!] as const)
    }),
  )
}

function DiffRow({
  row,
  tokens,
  children,
}: {
  row: Row
  tokens: readonly Token[]
  children: ReactNode
}) {
  const words = useWords()
  const { sign, before, after, gap, move, marks, ending } = row
  if (gap) return <div className="lw-gap">⋯ {words.gap(gap, sign)}</div>
  return (
    <div className="lw-row" data-sign={sign} data-moved={move && true}>
      <span className="lw-number lw-old">{sign !== '+' && before}</span>
      <span className="lw-number lw-new">{sign !== '-' && after}</span>
      <span className="lw-sign">{sign.replace('-', '−')}</span>
      <div className="lw-line">
        <Code tokens={tokens} marks={marks} isChanged />
        {ending && !isContext(row) && (
          <span className="lw-ending">{ending === 'none' ? words.noNewline : ending}</span>
        )}
        {children}
      </div>
    </div>
  )
}
