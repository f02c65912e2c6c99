/** The pieces that the cards share. */
import * as host from '@deepseek-ai/dsh-client-ui-primitives'
import {
  createContext,
  useContext,
  useState,
  type FocusEvent,
  type MouseEvent,
  type ReactNode,
  type SyntheticEvent,
} from 'react'
import type { FileDiff, StatedFile } from '../../src/hosts/dsh/cards/types.ts'
import { spelt, speltPlainly } from '../code/spelling.tsx'
import { useWords } from '../words.ts'

/** Opens a file in the user's editor. The host offers this to tools' cards, and not to commands'. Older hosts ignore the line. */
export const OpenFile = createContext<((path: string, at?: { line: number }) => void) | undefined>(
  undefined,
)

/** Runs a slash command in the card's session, where the host offers that. */
export const RunCommand = createContext<((line: string) => Promise<unknown>) | undefined>(undefined)

/** Keeps a click or a key on a control from also toggling the row that holds it. */
const keepHere = (event: SyntheticEvent) => event.stopPropagation()

/** For `onFocus`. The browser scrolls only to what is outside the window, not to what the message box or a sticky bar covers. */
export function keepInView({ target }: FocusEvent): void {
  if (target.matches(':focus-visible')) target.scrollIntoView({ block: 'nearest' })
}

export function Path({ path }: { path: string }) {
  return (
    <span className="lw-path" title={speltPlainly(path)}>
      {spelt(path)}
    </span>
  )
}

export function FileLink({ path, line }: { path: string; line?: number | undefined }) {
  const open = useContext(OpenFile)
  if (!open) return <Path path={path} />
  const onClick = (event: SyntheticEvent) => {
    keepHere(event)
    open(path, line === undefined ? undefined : { line })
  }
  return (
    <button
      type="button"
      className="lw-path"
      title={speltPlainly(path)}
      onClick={onClick}
      onKeyDown={keepHere}
    >
      {spelt(path)}
    </button>
  )
}

/** Lines that only moved are counted apart. */
export function Counts({
  added,
  removed,
  moved = 0,
}: {
  added: number
  removed: number
  moved?: number
}) {
  const words = useWords()
  return (
    <span className="lw-counts">
      {added > 0 && <span className="lw-added">+{added}</span>}
      {removed > 0 && <span className="lw-removed">−{removed}</span>}
      {moved > 0 && <span className="lw-moved">{words.moved(moved)}</span>}
    </span>
  )
}

type NamedFile = StatedFile & Partial<Pick<FileDiff, 'moves' | 'hunks'>>

/** A changed file's name, after its old one. */
export function FileName({ file }: { file: NamedFile }) {
  return (
    <>
      {file.from && <span className="lw-path lw-quiet">{spelt(file.from)} →</span>}
      {file.action === 'deleted' ? (
        <Path path={file.path} />
      ) : (
        <FileLink path={file.path} line={file.hunks?.[0]?.afterLine} />
      )}
    </>
  )
}

export function ActionBadge({ file }: { file: StatedFile }) {
  const words = useWords()
  if (file.action === 'edited') return null
  return <span className="lw-badge">{words.actions[file.action]}</span>
}

/** A changed file's name, what happened to it, and its counts. */
export function FileHeading({ file, children }: { file: NamedFile; children?: ReactNode }) {
  const { added, removed, moves = [] } = file
  const countOf = (counts: (move: (typeof moves)[number]) => boolean) =>
    moves.filter(counts).reduce((sum, move) => sum + move.count, 0)
  return (
    <>
      <FileName file={file} />
      <ActionBadge file={file} />
      {children}
      <span className="lw-aside">
        <Counts
          added={added - countOf(({ sign }) => sign === '+')}
          removed={removed - countOf(({ sign }) => sign === '-')}
          moved={countOf(({ sign, otherPath }) => sign === '+' || otherPath !== undefined)}
        />
      </span>
    </>
  )
}

export function Panel({ banner, children }: { banner: ReactNode; children?: ReactNode }) {
  return (
    <section className="lw-panel">
      <div className="lw-banner">{banner}</div>
      {children}
    </section>
  )
}

export function Listing({ children }: { children: ReactNode }) {
  return <div className="lw-listing">{children}</div>
}

export function Remark({ children }: { children: ReactNode }) {
  return <p className="lw-remark">{children}</p>
}

/** A line for the user to type. With `action`, it is a button of that name wherever the host lets a card run a command. */
export function CommandHint({
  label,
  line,
  action,
}: {
  label: string
  line: string
  action?: string
}) {
  const run = useContext(RunCommand)
  const [status, setStatus] = useState<'running' | 'failed'>()
  const command = <code className="lw-command">{spelt(line)}</code>
  if (!run || !action || status === 'failed')
    return (
      <Remark>
        {label} {command} <CopyButton text={line} />
      </Remark>
    )
  const onClick = () => {
    if (status === 'running') return
    setStatus('running')
    run(line).then(
      () => setStatus(undefined),
      () => setStatus('failed'),
    )
  }
  return (
    <Remark>
      <button
        type="button"
        className="lw-action"
        aria-disabled={status === 'running'}
        onClick={onClick}
      >
        {action}
      </button>
      {command}
    </Remark>
  )
}

/** While open it sticks to the foot of the window, so the focus stays in view above any number of rows. */
export function MoreButton({
  label,
  isOpen,
  onToggle,
}: {
  label: string
  isOpen: boolean
  onToggle(): void
}) {
  const words = useWords()
  const onClick = ({ currentTarget }: MouseEvent) => {
    onToggle()
    if (isOpen) requestAnimationFrame(() => currentTarget.scrollIntoView({ block: 'nearest' }))
  }
  return (
    <button type="button" className="lw-more" aria-expanded={isOpen} onClick={onClick}>
      {isOpen ? words.showLess : label}
    </button>
  )
}

/** Folding would hide too little of a list that is longer than its limit by less than this. */
export const FOLD_MARGIN = 1.25

/** Shows `limit` of `items`, the first unless `pick` chooses others, and a button for the rest. */
export function Folded<Item>(props: {
  items: readonly Item[]
  limit: number
  pick?: (() => readonly Item[]) | undefined
  more: (hidden: number) => string
  children: (shown: readonly Item[]) => ReactNode
}) {
  const { items, limit, pick = () => items.slice(0, limit), more, children } = props
  const [isOpen, setOpen] = useState(false)
  if (items.length <= limit * FOLD_MARGIN) return <>{children(items)}</>
  const picked = pick()
  return (
    <>
      {children(isOpen ? items : picked)}
      <MoreButton
        label={more(items.length - picked.length)}
        isOpen={isOpen}
        onToggle={() => setOpen(!isOpen)}
      />
    </>
  )
}

const UNFOLDED_FILES = 8

export function Files({ items }: { items: readonly ReactNode[] }) {
  const words = useWords()
  if (items.length === 0) return null
  return (
    <Folded items={items} limit={UNFOLDED_FILES} more={words.moreFiles}>
      {(shown) => (
        <ul className="lw-files">
          {shown.map((item, index) => (
            <li key={index}>{item}</li>
          ))}
        </ul>
      )}
    </Folded>
  )
}

export function CopyButton({ text }: { text: string }) {
  const words = useWords()
  const [isCopied, setCopied] = useState(false)
  const { writeClipboard } = host
  if (!writeClipboard) return null
  const copy = async () => {
    setCopied(await writeClipboard(text))
    setTimeout(() => setCopied(false), 1000)
  }
  return (
    <button type="button" className="lw-copy" onClick={copy}>
      {isCopied ? words.copied : words.copy}
    </button>
  )
}

/** Splits a list into runs, starting a new one at each item that `starts` one. */
export function runsOf<Item>(
  items: readonly Item[],
  starts: (item: Item, previous: Item) => boolean,
): Item[][] {
  const runs: Item[][] = []
  for (const [index, item] of items.entries()) {
    if (index === 0 || starts(item, items[index - 1]!)) runs.push([])
    runs.at(-1)!.push(item)
  }
  return runs
}
