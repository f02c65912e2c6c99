/** The cards of the patch tools that only read. */
import type { PatchCard, StatCard } from '../../src/hosts/dsh/cards/types.ts'
import { spelt } from '../code/spelling.tsx'
import { useWords } from '../words.ts'
import { CopyButton, FileHeading, Files, Folded, Listing, Panel, Remark } from './parts.tsx'

const UNFOLDED_ROWS = 20

export function StatBody({ card: { files, totalFiles } }: { card: StatCard }) {
  const words = useWords()
  return (
    <Panel banner={<span className="lw-quiet">{words.nothingWritten}</span>}>
      <Files
        items={files.map((file) => (
          <FileHeading key={file.path} file={file} />
        ))}
      />
      {totalFiles > files.length && (
        <Remark>{words.filesLeftOut(totalFiles - files.length)}</Remark>
      )}
    </Panel>
  )
}

export function PatchBody({ card: { text } }: { card: PatchCard }) {
  const words = useWords()
  let isInHunk = false
  const rows = text
    .replace(/\n$/, '')
    .split('\n')
    .map((line, index) => {
      isInHunk = line.startsWith('@@') || (isInHunk && !line.startsWith('diff '))
      const isHeader = !isInHunk || line.startsWith('@@')
      return (
        <div key={index} className="lw-row lw-patch-row" data-sign={isHeader ? 'header' : line[0]}>
          <code className="lw-code">{spelt(line.replace(/\r$/, ''))}</code>
        </div>
      )
    })
  return (
    <Panel
      banner={
        <>
          <span className="lw-quiet">{words.nothingWritten}</span>
          <span className="lw-aside">
            <CopyButton text={text} />
          </span>
        </>
      }
    >
      <Folded items={rows} limit={UNFOLDED_ROWS} more={words.moreLines}>
        {(shown) => <Listing>{shown}</Listing>}
      </Folded>
    </Panel>
  )
}
