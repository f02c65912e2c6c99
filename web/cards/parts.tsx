/** The pieces that the cards share. */
import { writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { createContext, useContext, useState, type ReactNode, type SyntheticEvent } from 'react'
import type { StatedFile } from '../../src/hosts/dsh/cards/types.ts'
import { useWords } from '../words.ts'

/** Opens a file in the user's editor. The host offers this to tools' cards, and not to commands'. */
export const OpenFile = createContext<((path: string) => void) | undefined>(undefined)

/** Keeps a click or a key on a control from also toggling the row that holds it. */
const keepHere = (event: SyntheticEvent) => event.stopPropagation()

export function FileLink({ path }: { path: string }) {
  const open = useContext(OpenFile)
  if (!open)
    return (
      <span className="lw-path" title={path}>
        {path}
      </span>
    )
  const onClick = (event: SyntheticEvent) => {
    keepHere(event)
    open(path)
  }
  return (
    <button type="button" className="lw-path" title={path} onClick={onClick} onKeyDown={keepHere}>
      {path}
    </button>
  )
}

export function Counts({ added, removed }: Pick<StatedFile, 'added' | 'removed'>) {
  return (
    <span className="lw-counts">
      {added > 0 && <span className="lw-added">+{added}</span>}
      {removed > 0 && <span className="lw-removed">−{removed}</span>}
    </span>
  )
}

/** A changed file's name, what happened to it, and its counts. */
export function FileHeading({ file }: { file: StatedFile }) {
  const words = useWords()
  return (
    <>
      {file.from && <span className="lw-path lw-quiet">{file.from} →</span>}
      {file.action === 'deleted' ? (
        <span className="lw-path">{file.path}</span>
      ) : (
        <FileLink path={file.path} />
      )}
      {file.action !== 'edited' && <span className="lw-badge">{words.actions[file.action]}</span>}
      <span className="lw-aside">
        <Counts {...file} />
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

/** Rows of code that scroll sideways, also by keyboard. */
export function Listing({ children }: { children: ReactNode }) {
  return (
    <div className="lw-listing" tabIndex={0}>
      <div>{children}</div>
    </div>
  )
}

export function Remark({ children }: { children: ReactNode }) {
  return <p className="lw-remark">{children}</p>
}

/** Shows the first `limit` of `items`, and a button for the rest, unless it would hide only a few. */
export function Folded<Item>(props: {
  items: readonly Item[]
  limit: number
  more: (hidden: number) => string
  children: (shown: readonly Item[]) => ReactNode
}) {
  const { items, limit, more, children } = props
  const words = useWords()
  const [isOpen, setOpen] = useState(false)
  const canFold = items.length > limit * 1.25
  return (
    <>
      {children(canFold && !isOpen ? items.slice(0, limit) : items)}
      {canFold && (
        <button
          type="button"
          className="lw-more"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? words.showLess : more(items.length - limit)}
        </button>
      )}
    </>
  )
}

const UNFOLDED_FILES = 8

export function Files({ items }: { items: readonly ReactNode[] }) {
  const words = useWords()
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
  items.forEach((item, index) =>
    index === 0 || starts(item, items[index - 1]!) ? runs.push([item]) : runs.at(-1)!.push(item),
  )
  return runs
}
