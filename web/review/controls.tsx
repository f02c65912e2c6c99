/** The buttons, and the question before several files are written. */
import { useEffect, useRef, useState, type ReactNode } from 'react'
import type { AffectedFile } from '../../src/hosts/dsh/review/types.ts'
import { Counts, FileName, Folded } from '../cards/parts.tsx'
import { spelt } from '../code/spelling.tsx'
import { useWords } from '../words.ts'
import { useReviewWords } from './words.ts'

interface ButtonProps {
  /** The keys find a button by this. */
  readonly action: string
  readonly isOff?: boolean | undefined
  readonly children: ReactNode
  onClick(): void
}

/** One that is off keeps the focus, which a disabled button would lose. A double click counts once: its second half would meet the next hunk. */
export function Button({ action, isOff, children, onClick }: ButtonProps) {
  return (
    <button
      type="button"
      className="lw-button"
      data-action={action}
      aria-disabled={isOff}
      onClick={({ detail }) => !isOff && detail < 2 && onClick()}
    >
      {children}
    </button>
  )
}

export interface Question {
  /** The turn under whose heading it stands. Without one, it stands at the top. */
  readonly turn: number | undefined
  readonly title: string
  readonly remarks: readonly string[]
  readonly label: string
  /** Each says what would happen to the file. With `hasConflict` it stays, and with `remark` a part of it does. */
  readonly files: readonly (AffectedFile & { readonly remark?: string | undefined })[]
  /** `chosen` has one for each of `files`. */
  confirm(chosen: readonly boolean[]): void
}

const UNFOLDED_FILES = 8

export function QuestionPanel({ question, onClose }: { question: Question; onClose(): void }) {
  const words = useReviewWords()
  const { moreFiles, maybeYours, cancel } = useWords()
  const { title, remarks, label, files } = question
  const [chosen, setChosen] = useState(files.map((file) => !file.hasConflict))
  const panel = useRef<HTMLElement>(null)
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null
    panel.current!.focus()
    return () => opener?.focus({ preventScroll: true })
  }, [])
  const needsLook = (index: number) => Number(files[index]!.hasConflict || files[index]!.isUnsure)
  const order = [...files.keys()].toSorted((left, right) => needsLook(right) - needsLook(left))
  const rowOf = (index: number) => {
    const file = files[index]!
    return (
      <li key={index}>
        <label>
          <input
            type="checkbox"
            checked={chosen[index]}
            disabled={file.hasConflict}
            onChange={({ target }) => setChosen(chosen.with(index, target.checked))}
          />
          <FileName file={file} />
        </label>
        <span className="lw-badge">
          {file.hasConflict ? words.conflict : words.undoActions[file.action]}
        </span>
        {file.remark && <span className="lw-warning">{file.remark}</span>}
        {file.isUnsure && <span className="lw-warning">{maybeYours}</span>}
        <span className="lw-aside">
          <Counts added={file.added} removed={file.removed} />
        </span>
      </li>
    )
  }
  return (
    <section
      ref={panel}
      className="lw-panel lw-question"
      role="alertdialog"
      aria-label={title}
      tabIndex={-1}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
    >
      <div className="lw-banner">
        <strong>{title}</strong>
        <span className="lw-aside">
          <Button action="cancel" onClick={onClose}>
            {cancel}
          </Button>
          <Button
            action="confirm"
            isOff={!chosen.includes(true)}
            onClick={() => question.confirm(chosen)}
          >
            {label}
          </Button>
        </span>
      </div>
      {[...remarks, words.leaveOut].map((remark, index) => (
        <p key={index} className="lw-remark lw-fact">
          {spelt(remark)}
        </p>
      ))}
      <Folded items={order} limit={UNFOLDED_FILES} more={moreFiles}>
        {(shown) => <ul className="lw-files">{shown.map(rowOf)}</ul>}
      </Folded>
    </section>
  )
}
