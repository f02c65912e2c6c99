import type { ReactNode } from 'react'
import type { Token } from './highlight.ts'
import type { Mark } from './marks.ts'

/** One line of code. Marked text drops its colours, which would be hard to read on the tint. */
export function Code({ tokens, marks = [] }: { tokens: readonly Token[]; marks?: readonly Mark[] | undefined }) {
  const between = (from: number, to: number): ReactNode[] => {
    let end = 0
    return tokens.map(({ text, colour }, index) => {
      const start = end
      end += text.length
      const part = text.slice(Math.max(0, from - start), Math.max(0, to - start))
      return part && colour ? <span key={index} style={{ color: `var(--shiki-token-${colour})` }}>{part}</span> : part
    })
  }
  const line = tokens.map((token) => token.text).join('')
  const pieces = marks.flatMap(([from, to], index) => [between(marks[index - 1]?.[1] ?? 0, from), <mark key={from}>{line.slice(from, to)}</mark>])
  return <code className="lw-code">{pieces}{between(marks.at(-1)?.[1] ?? 0, Infinity)}</code>
}
