/** The parser process: one job at a time, text in and plain data out. It writes no file, and ends with its parent. */
import { explainError, type ErrorCode } from '../../errors.ts'
import { findStructure } from './declarations.ts'
import { probeGrammars } from './grammars.ts'
import { isBloated, releaseTrees } from './memory.ts'
import { findParseErrors } from './parse-errors.ts'
import { rewriteText } from './rewrite.ts'
import { explainPattern, searchFiles, searchText } from './search.ts'

const jobs = {
  explainPattern,
  findStructure,
  findParseErrors,
  probeGrammars,
  rewriteText,
  searchFiles,
  searchText,
}

export type Jobs = typeof jobs

export interface Reply {
  readonly output?: unknown
  readonly error?: { readonly code: ErrorCode; readonly message: string }
  /** The process holds so much memory that it is better replaced. */
  readonly isBloated: boolean
}

process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
process.on('message', async ({ name, input }: { name: keyof Jobs; input: never }) => {
  let outcome: Omit<Reply, 'isBloated'>
  try {
    outcome = { output: await jobs[name](input) }
  } catch (error) {
    const { code, message } = explainError(error)
    outcome = { error: { code, message } }
  }
  process.send!({ ...outcome, isBloated: isBloated() } satisfies Reply, releaseTrees)
})
