import type { ReactNode } from 'react'
import type { Token } from './highlight.ts'
import type { Mark } from './marks.ts'
import { spelt } from './spelling.tsx'

/** One line of code. Marked text drops its colours, which would be hard to read on the tint. */
export function Code({
  tokens,
  marks = [],
  isChanged = false,
}: {
  tokens: readonly Token[]
  marks?: readonly Mark[] | undefined
  /** The marks are what a change touched. */
  isChanged?: boolean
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
    <mark key={from} data-blank={isChanged ? blankKindOf(line.slice(from, to)) : undefined}>
      {spelt(line.slice(from, to), isChanged)}
    </mark>,
  ])
  return (
    <code className="lw-code">
      {pieces}
      {between(marks.at(-1)?.[1] ?? 0, Infinity)}
    </code>
  )
}

/** Marked blanks get a pattern, so that a tab differs from as many spaces. */
function blankKindOf(text: string): 'tab' | 'space' | undefined {
  if (!/^[ \t]+$/.test(text)) return undefined
  return text.includes('\t') ? 'tab' : 'space'
}
