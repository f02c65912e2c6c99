/** The row that every card is, and what opens under it. */
import { Component, useState, type KeyboardEvent, type ReactNode } from 'react'
import { spelt } from '../code/spelling.tsx'
import { Icon, type IconName } from '../icons.tsx'
import { useWords } from '../words.ts'
import { keepInView } from './parts.tsx'

export type State = 'running' | 'stopped' | 'error' | 'ok'

interface FrameProps {
  readonly name: string
  readonly icon: IconName
  readonly title: string
  readonly state: State
  /** What the call was about. */
  readonly subject: ReactNode
  /** What came of it. It stays in view when the subject is cut short. */
  readonly outcome?: ReactNode
  /** The result as text: the reason for an error, and the body where there is no other. */
  readonly text: string
  readonly startsOpen?: boolean
  readonly inspect?: (() => void) | undefined
  readonly children?: ReactNode
}

export const REFUSAL = 'Nothing was written. '

export function Frame({
  name,
  icon,
  title,
  state,
  subject,
  outcome,
  text,
  startsOpen = false,
  inspect,
  children,
}: FrameProps) {
  const words = useWords()
  const [isOpen, setOpen] = useState(startsOpen)
  const message = state === 'error' ? text.replace(/^Error: /, '') : text
  const isRefusal = state === 'error' && message.startsWith(REFUSAL)
  const reason = isRefusal ? message.slice(REFUSAL.length) : message
  const plain = <Plain text={reason} heading={isRefusal ? words.nothingWritten : undefined} />
  const hasBody = Boolean(children || text)
  // An error with a card of its own, such as an undo's conflict, is told by that card.
  const summary =
    state === 'error' && !children ? (
      <span className="lw-subject lw-error">
        {isRefusal && `${words.nothingWritten} · `}
        {spelt(reason.split('\n', 1)[0]!)}
      </span>
    ) : (
      <>
        <span className="lw-subject">{typeof subject === 'string' ? spelt(subject) : subject}</span>
        <span className="lw-outcome">
          <Guard fallback={null}>
            {state === 'ok' || state === 'error' ? outcome : words[state]}
          </Guard>
        </span>
      </>
    )
  const isShown = isOpen && hasBody
  const toggle = () => setOpen(!isOpen)
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' && event.key !== ' ') return
    event.preventDefault()
    toggle()
  }
  // Not a button element, since it holds the file's link.
  const asButton = {
    role: 'button',
    tabIndex: 0,
    'aria-expanded': isOpen,
    onClick: toggle,
    onKeyDown,
  }
  return (
    <div className="lw-card" data-linework={name} data-state={state} onFocus={keepInView}>
      <div className="lw-head" data-disclosure-row {...(hasBody && asButton)}>
        <span className="lw-lead">
          {state === 'error' || state === 'stopped' ? (
            <span className="lw-state" />
          ) : (
            <Icon name={icon} />
          )}
          <Icon name="chevron" />
        </span>
        <span className="lw-title">{title}</span>
        <span className="lw-dot" aria-hidden />
        {summary}
      </div>
      {isShown && (
        <div className="lw-body">
          <Guard fallback={plain}>{children || plain}</Guard>
          {inspect && (
            <button type="button" className="lw-inspect" onClick={inspect}>
              {words.inspect}
            </button>
          )}
        </div>
      )}
    </div>
  )
}

function Plain({ text, heading }: { text: string; heading: string | undefined }) {
  return (
    <div className="lw-panel">
      {heading && (
        <div className="lw-banner">
          <strong className="lw-error">{heading}</strong>
        </div>
      )}
      <pre className="lw-plain" tabIndex={0}>
        {spelt(text)}
      </pre>
    </div>
  )
}

/** Meta comes from a log, which any version may have written. What cannot be drawn is shown as text. */
class Guard extends Component<
  { fallback: ReactNode; children: ReactNode },
  { hasFailed: boolean }
> {
  override state = { hasFailed: false }

  static getDerivedStateFromError() {
    return { hasFailed: true }
  }

  override render() {
    return this.state.hasFailed ? this.props.fallback : this.props.children
  }
}
