/** The row that every card is, and what opens under it. */
import {
  DisclosureRow,
  IconInspectOutline12,
  StateDot,
  type Icon,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { Component, useState, type ReactNode } from 'react'
import { useWords } from '../words.ts'

export type State = 'running' | 'stopped' | 'error' | 'ok'

interface FrameProps {
  readonly name: string
  readonly icon: Icon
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

const REFUSAL = 'Nothing was written. '

export function Frame({
  name,
  icon: Icon,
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
  const summary =
    state === 'error' ? (
      <span className="lw-subject lw-error">
        {isRefusal && `${words.nothingWritten} · `}
        {reason.split('\n', 1)[0]}
      </span>
    ) : (
      <>
        <span className="lw-subject">{subject}</span>
        <span className="lw-outcome">{state === 'ok' ? outcome : words[state]}</span>
      </>
    )
  return (
    <div className="lw-card" data-linework={name} data-state={state}>
      <DisclosureRow
        icon={
          state === 'error' || state === 'stopped' ? (
            <StateDot state={state === 'error' ? 'error' : 'warning'} />
          ) : (
            <Icon size={14} />
          )
        }
        title={title}
        open={isOpen && hasBody}
        expandable={hasBody}
        onToggle={() => setOpen(!isOpen)}
        expandOnRowClick
        keepContentWhenOpen
        collapsedContent={
          <>
            <span className="lw-dot" aria-hidden />
            {summary}
          </>
        }
      >
        <div className="lw-body">
          <Guard fallback={plain}>{children || plain}</Guard>
          {inspect && (
            <button type="button" className="lw-inspect" onClick={inspect}>
              <IconInspectOutline12 />
              {words.inspect}
            </button>
          )}
        </div>
      </DisclosureRow>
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
        {text}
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
