/** One file of the review, with the buttons of each hunk. */
import { memo, useMemo, useState, type ReactNode } from 'react'
import type { ListedFile, ShownFile, ShownReason } from '../../src/hosts/dsh/review/types.ts'
import { spelt, speltPlainly } from '../code/spelling.tsx'
import { FileDiffView, HunkBar, isPartial, type ViewedHunk } from '../diff/file.tsx'
import { useWords } from '../words.ts'
import { Button } from './controls.tsx'
import { useReviewWords } from './words.ts'

export interface FileActions {
  decide(operation: 'keep' | 'revert', file: ShownFile, hunks?: readonly number[]): void
  showInFull(file: ShownFile): Promise<ShownFile | undefined>
}

interface FileProps {
  readonly file: ShownFile
  readonly isUnsure: boolean
  readonly moves: ListedFile['moves']
  readonly canRevert: boolean
  readonly actions: FileActions
}

/** An element with `data-stop` is one that the keys move to. */
export const FileReview = memo(function FileReview({
  file,
  isUnsure,
  moves,
  canRevert,
  actions,
}: FileProps) {
  const words = useReviewWords()
  const { maybeYours } = useWords()
  const [full, setFull] = useState<ShownFile>()
  const isFull = full?.version === file.version
  const { diff: own } = isFull ? full : file
  const diff = useMemo(() => (moves ? { ...own, moves } : own), [own, moves])
  const { hunks, reasons, isWhole } = file
  const blocked = hunks.filter((hunk) => hunk.isBlocked).length
  const isFileBlocked = blocked > 0 && (isWhole || blocked === hunks.length)

  const renderHunk = ({ index, afterLine, added }: ViewedHunk, rows: ReactNode) => {
    const holdsMovedLines = diff.moves?.some(
      ({ sign, line }) => sign === '+' && line >= afterLine && line < afterLine + added,
    )
    const hunk = hunks[index]!
    return (
      <div
        className="lw-hunk"
        data-stop={isWhole ? undefined : ''}
        tabIndex={isWhole ? undefined : 0}
      >
        <HunkBar caption={<Reasons reasons={hunk.reasons} />}>
          {!isWhole && (
            <Button action="keep" onClick={() => actions.decide('keep', file, [index])}>
              {words.keep}
            </Button>
          )}
          {!isWhole && !hunk.isBlocked && (
            <Button
              action="revert"
              isOff={!canRevert}
              onClick={() => actions.decide('revert', file, [index])}
            >
              {words.revert}
            </Button>
          )}
        </HunkBar>
        {hunk.isBlocked && <p className="lw-remark lw-warning">{words.blocked}</p>}
        {holdsMovedLines && !hunk.isBlocked && <p className="lw-remark">{words.halfOfMove}</p>}
        {rows}
      </div>
    )
  }
  const isStop = isWhole || hunks.length === 0
  return (
    <div
      className="lw-review-file"
      data-path={file.path}
      data-stop={isStop ? '' : undefined}
      tabIndex={isStop ? 0 : undefined}
    >
      <FileDiffView
        file={diff}
        folds={isWhole && !isFull}
        renderHunk={renderHunk}
        controls={
          <span className="lw-controls">
            {isUnsure && <span className="lw-warning">{maybeYours}</span>}
            <Button action="keep-file" onClick={() => actions.decide('keep', file)}>
              {words.keepFile}
            </Button>
            <Button
              action="revert-file"
              isOff={!canRevert || isFileBlocked}
              onClick={() => actions.decide('revert', file)}
            >
              {words.revertFile}
            </Button>
          </span>
        }
      />
      {diff.hunks.length === 0 && (
        <HunkBar caption={<Reasons reasons={reasons} />}>
          {isFileBlocked && <span className="lw-warning">{words.blocked}</span>}
        </HunkBar>
      )}
      {!isFull && isPartial(diff) && (
        <button
          type="button"
          className="lw-more"
          onClick={async () => setFull(await actions.showInFull(file))}
        >
          {words.showAll}
        </button>
      )}
    </div>
  )
})

/** Newest first. */
function Reasons({ reasons }: { reasons: readonly ShownReason[] }) {
  const words = useWords()
  const textOf = ({ prompt, command }: ShownReason) =>
    [prompt, command && `$ ${command}`].filter(Boolean).join(' · ')
  return reasons.toReversed().map((reason, index) => (
    <span key={index} className="lw-reason" title={speltPlainly(textOf(reason))}>
      {reason.turn !== undefined && <strong>{words.turn(reason.turn)}</strong>}
      {spelt(textOf(reason))}
    </span>
  ))
}
