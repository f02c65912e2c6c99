/** The review tab. */
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { Counts, keepInView, Remark } from '../cards/parts.tsx'
import { spelt, speltPlainly } from '../code/spelling.tsx'
import { useWords } from '../words.ts'
import { actionsOf, namesOf, type Actions, type Outcome, type Run } from './actions.ts'
import type { Ask, Failure } from './client.ts'
import { Button, QuestionPanel } from './controls.tsx'
import { keyOf, PAGE_SIZE, useReviewData, type Group, type View } from './data.ts'
import { FileReview } from './file.tsx'
import { focusAt, onKeyDown, placeOfFocus } from './keys.ts'
import { useReviewWords } from './words.ts'

export function ReviewTab({ ask }: { ask: Ask }) {
  const words = useReviewWords()
  const shared = useWords()
  const tab = useRef<HTMLDivElement>(null)
  const [view, setView] = useState<View>({ byTurn: false, filter: '', limits: {} })
  const { data, failure, reload } = useReviewData(ask, view)
  const [outcome, setOutcome] = useState<Outcome & { focus?: { place: number; scrolls: boolean } }>(
    {},
  )
  const [isWorking, setWorking] = useState(false)
  const actions = useMemo(() => {
    let isRunning = false
    let placeOfRevert = 0
    const run: Run = async (work) => {
      if (isRunning) return
      isRunning = true
      setWorking(true)
      const focus = {
        place: placeOfFocus(tab.current!),
        scrolls: !!tab.current!.querySelector(':focus-visible'),
      }
      const result: Outcome = await work().catch((error: Failure) => ({ failure: error }))
      if (result.revertId !== undefined) placeOfRevert = focus.place
      if (result.undoesRevert) focus.place = placeOfRevert
      if (!result.question) await reload(true)
      setOutcome({ ...result, focus })
      setWorking(false)
      isRunning = false
    }
    return actionsOf(ask, run, shared)
  }, [ask, reload, shared])
  useEffect(() => tab.current!.focus({ preventScroll: true }), [])
  // A decided hunk goes, and the next one takes its place and the focus.
  useEffect(() => {
    const { focus, question } = outcome
    const element = document.activeElement
    if (focus && !question && (element === document.body || element?.closest('.lw-review-file')))
      focusAt(tab.current!, focus.place, focus.scrolls)
  }, [outcome])

  const { listing, groups = [], shown } = data ?? {}
  const canRevert = !listing?.obstacle
  const questionAt = (turn: number | undefined) =>
    outcome.question &&
    outcome.question.turn === turn && (
      <QuestionPanel
        key={outcome.question.title}
        question={outcome.question}
        onClose={() => setOutcome({})}
      />
    )
  const changeView = (change: Partial<View>) => {
    setView({ ...view, limits: {}, ...change })
    if (outcome.question) setOutcome({})
  }
  const drawGroup = (group: Group) => {
    const { files, drawn } = group
    const turn = group.turn?.turn
    const showMore = () =>
      setView({ ...view, limits: { ...view.limits, [turn ?? 0]: drawn.length + PAGE_SIZE } })
    return (
      <section key={turn ?? 'all'} className="lw-review-group" data-turn={turn}>
        {group.turn && (
          <TurnHeading
            group={group}
            actions={actions}
            canRevert={canRevert}
            isFiltered={view.filter !== ''}
          />
        )}
        {turn !== undefined && questionAt(turn)}
        {drawn.map((file) => {
          const own = shown!.get(keyOf(file))
          return (
            own && (
              <FileReview
                key={`${file.action === 'deleted'} ${file.path}`}
                file={own}
                isUnsure={file.isUnsure}
                moves={file.moves}
                canRevert={canRevert}
                actions={actions}
              />
            )
          )
        })}
        {files.length > drawn.length && (
          <button type="button" className="lw-more" data-action="more" onClick={showMore}>
            {shared.moreFiles(Math.min(PAGE_SIZE, files.length - drawn.length))} ({drawn.length}/
            {files.length})
          </button>
        )}
      </section>
    )
  }
  const problem = failure ?? outcome.failure
  const isEmpty = groups.every((group) => group.files.length === 0)
  return (
    <div
      ref={tab}
      className="lw-card lw-review"
      data-linework="review"
      aria-busy={isWorking || !data}
      tabIndex={-1}
      onFocus={keepInView}
      onKeyDown={onKeyDown}
    >
      <Toolbar
        view={view}
        groups={groups}
        actions={actions}
        canRevert={canRevert}
        onChange={changeView}
      >
        {problem && <FailureText failure={problem} />}
        {!problem && outcome.text && <span>{spelt(outcome.text)}</span>}
        {outcome.revertId !== undefined && (
          <Button
            action="undo-revert"
            isOff={!canRevert}
            onClick={() => actions.undoRevert(outcome.revertId!)}
          >
            {words.undo}
          </Button>
        )}
        {!problem && listing?.obstacle && (
          <span className="lw-warning">{words[listing.obstacle]}</span>
        )}
      </Toolbar>
      {questionAt(undefined)}
      {!data && !failure && <p className="lw-empty">{words.loading}</p>}
      {listing && isEmpty && (
        <p className="lw-empty">{listing.files.length > 0 ? words.noMatch : words.nothing}</p>
      )}
      {groups.map(drawGroup)}
      {listing && listing.unavailable.length > 0 && (
        <Remark>{spelt(words.unavailable(namesOf(listing.unavailable)))}</Remark>
      )}
    </div>
  )
}

interface ToolbarProps {
  readonly view: View
  readonly groups: readonly Group[]
  readonly actions: Actions
  readonly canRevert: boolean
  /** What the last action did. Without it, the keys are listed. */
  readonly children: ReactNode
  onChange(change: Partial<View>): void
}

function Toolbar({ view, groups, actions, canRevert, children, onChange }: ToolbarProps) {
  const words = useReviewWords()
  const shared = useWords()
  const files = groups.flatMap((group) => group.files)
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0)
  return (
    <div className="lw-toolbar">
      <span className="lw-switch">
        {[false, true].map((byTurn) => (
          <button
            key={String(byTurn)}
            type="button"
            aria-pressed={view.byTurn === byTurn}
            onClick={() => onChange({ byTurn })}
          >
            {byTurn ? words.byTurn : words.byFile}
          </button>
        ))}
      </span>
      <input
        type="search"
        placeholder={words.filter}
        aria-label={words.filter}
        value={view.filter}
        onChange={({ target }) => onChange({ filter: target.value })}
      />
      {files.length > 0 && (
        <span className="lw-total">
          {shared.files(new Set(files.map((file) => file.path)).size)}{' '}
          <Counts added={total('added')} removed={total('removed')} />
        </span>
      )}
      {files.length > 0 && !groups[0]!.turn && (
        <span className="lw-controls">
          <Button action="keep-all" onClick={() => actions.keepAll(files)}>
            {view.filter ? words.keepFound : words.keepAll}
          </Button>
          <Button action="revert-all" isOff={!canRevert} onClick={() => actions.revertAll(files)}>
            {view.filter ? words.revertFound : words.revertAll}
          </Button>
        </span>
      )}
      <div className="lw-status-line">
        <div role="status">{children}</div>
        <div className="lw-keys">
          {Object.entries(words.keys).map(([keys, meaning]) => (
            <span key={keys}>
              <kbd>{keys}</kbd> {meaning}
            </span>
          ))}
        </div>
      </div>
    </div>
  )
}

function TurnHeading(props: {
  group: Group
  actions: Actions
  canRevert: boolean
  isFiltered: boolean
}) {
  const { group, actions, canRevert, isFiltered } = props
  const words = useReviewWords()
  const shared = useWords()
  const { files } = group
  const { turn, prompt = '', canUndo, canRedo, isIncomplete } = group.turn!
  return (
    <div className="lw-turn">
      <strong>{turn === 0 ? words.noTurn : shared.turn(turn)}</strong>
      {canRedo && !canUndo && <span className="lw-badge">{shared.undone}</span>}
      {isIncomplete && <span className="lw-warning">{shared.incomplete}</span>}
      <span className="lw-prompt" title={speltPlainly(prompt)}>
        {spelt(prompt)}
      </span>
      <span className="lw-controls">
        {files.length > 0 && (
          <>
            <Button action="keep-turn" onClick={() => actions.keepAll(files)}>
              {isFiltered ? words.keepFound : words.keepTurn}
            </Button>
            <Button
              action="revert-turn"
              isOff={!canRevert}
              onClick={() => actions.revertAll(files, turn)}
            >
              {isFiltered ? words.revertFound : words.revertTurn}
            </Button>
          </>
        )}
        {(canUndo || canRedo) && (
          <Button
            action={canRedo ? 'redo-turn' : 'undo-turn'}
            isOff={!canRevert}
            onClick={() => actions[canRedo ? 'redoTurn' : 'undoTurn'](turn)}
          >
            {canRedo ? words.redoTurn : words.undoTurn}
          </Button>
        )}
      </span>
    </div>
  )
}

function FailureText({ failure: { message, refusal } }: { failure: Failure }) {
  const words = useReviewWords()
  const shared = useWords()
  const known: Record<string, string> = {
    running: words.running,
    permission: words.permission,
    FILE_CHANGED: words.stale,
    ALREADY_EXISTS: words.exists,
    NOT_FOUND: words.notLoaded,
  }
  const text = refusal
    ? (known[refusal.reason ?? refusal.code] ?? shared.refusal(message, refusal, 'undo'))
    : words.unreachable
  return <span className="lw-error">{spelt(text)}</span>
}
