import { messageOf } from '../errors.ts'
import { LANGUAGES, type Language } from './languages.ts'
import { runJob } from './pool.ts'

/** Loads every grammar and parses with it. `problem` says why one does not work. */
export async function grammarStatus(): Promise<{ language: Language; problem?: string }[]> {
  return runJob('probeGrammars', undefined, { timeoutMs: 15_000 }).catch((error: unknown) =>
    LANGUAGES.map((language) => ({ language, problem: messageOf(error) })),
  )
}
