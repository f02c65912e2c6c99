import type { ReactNode } from 'react'
import type { Token } from './highlight.ts'
import type { Mark } from './marks.ts'

// oxlint-disable-next-line no-control-regex
const UNSEEN = /([\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069])/

/** Spells out control characters, and the marks that reorder text, with which one line can pass for another. */
export function spelt(text: string): ReactNode[] {
  const codeOf = (character: string) =>
    `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`
  return text.split(UNSEEN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="lw-badge">
        {codeOf(part)}
      </span>
    ),
  )
}

/** One line of code. Marked text drops its colours, which would be hard to read on the tint. */
export function Code({
  tokens,
  marks = [],
}: {
  tokens: readonly Token[]
  marks?: readonly Mark[] | undefined
}) {
  const between = (from: number, to: number): ReactNode[] => {
    let end = 0
    return tokens.map(({ text, colour }, index) => {
      const start = end
      end += text.length
      const part = text.slice(Math.max(0, from - start), Math.max(0, to - start))
      return part && colour ? (
        <span key={index} style={{ color: `var(--shiki-token-${colour})` }}>
          {spelt(part)}
        </span>
      ) : (
        spelt(part)
      )
    })
  }
  const line = tokens.map((token) => token.text).join('')
  const pieces = marks.flatMap(([from, to], index) => [
    between(marks[index - 1]?.[1] ?? 0, from),
    <mark key={from}>{spelt(line.slice(from, to))}</mark>,
  ])
  return (
    <code className="lw-code">
      {pieces}
      {between(marks.at(-1)?.[1] ?? 0, Infinity)}
    </code>
  )
}
