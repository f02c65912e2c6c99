/** The errors and warnings that a change brought, each under its line. */
import type { Problem } from '../../src/hosts/dsh/cards/types.ts'
import { Listing } from '../cards/parts.tsx'
import { Code } from '../code/code.tsx'
import { highlight } from '../code/highlight.ts'
import { spelt } from '../code/spelling.tsx'
import { useWords } from '../words.ts'

export function ProblemNotes({ problems }: { problems: readonly Problem[] }) {
  const words = useWords()
  return problems.map(({ severity, message, source }, index) => (
    <p key={index} className="lw-note lw-problem-note" data-severity={severity}>
      {source === 'syntax' && words.syntaxError}
      {spelt(message)}
    </p>
  ))
}

/** For problems of one file whose lines are not among the diff's rows. */
export function ProblemLines({ problems }: { problems: readonly Problem[] }) {
  if (problems.length === 0) return null
  const lines = new Map(problems.map((problem) => [problem.line, problem]))
  return (
    <Listing>
      {Array.from(lines.values(), ({ path, line, text }) => (
        <div key={line} className="lw-row lw-run" data-sign=" ">
          <span className="lw-number lw-old" />
          <span className="lw-number lw-new">{line}</span>
          <span className="lw-sign" />
          <div className="lw-line">
            <Code tokens={highlight(path, [text])[0]!} />
            <ProblemNotes problems={problems.filter((problem) => problem.line === line)} />
          </div>
        </div>
      ))}
    </Listing>
  )
}
