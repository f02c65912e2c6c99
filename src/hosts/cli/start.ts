import { existsSync } from 'node:fs'
import module from 'node:module'
import { join } from 'node:path'
import { nodeProblem } from '../../node-version.ts'
import { defaultStateDirectory } from '../library/state-folder.ts'

/** Starts a bin. Nothing that needs a new Node is loaded before the check, so an old one gets a message and no stack trace. */
export async function start(words: string[]): Promise<void> {
  // Until a command says otherwise: one that never finishes has not succeeded.
  process.exitCode = 1
  const problem = nodeProblem()
  if (problem) return console.error(problem)
  // Not in the temporary folder, where a sandboxed agent could plant code for its hook to run. Only a store may create `stores`.
  const stores = join(defaultStateDirectory(), 'stores')
  if (existsSync(stores)) module.enableCompileCache(join(stores, 'code'))
  // Node 22 warns that node:sqlite is experimental, which a user can do nothing about.
  process.removeAllListeners('warning')
  // An agent waits for its hook, which therefore loads no other command.
  const isHook = words[0] === 'hook' && !words.some((word) => word.startsWith('-'))
  process.exitCode = isHook
    ? await (await import('../hooks/main.ts')).main(words.slice(1))
    : await (await import('./main.ts')).main(words)
}
