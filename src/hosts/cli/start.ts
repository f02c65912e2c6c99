import { nodeProblem } from '../../node-version.ts'
import { loadBundle } from './load-bundle.ts'

interface Bundle {
  /** Returns the exit code. */
  main(words: string[]): Promise<number>
}

/** Starts a bin. Nothing that needs a new Node is loaded before the check, so an old one gets a message and no stack trace. */
export async function start(words: string[]): Promise<void> {
  // Until a command says otherwise: one that never finishes has not succeeded.
  process.exitCode = 1
  const problem = nodeProblem()
  if (problem) return console.error(problem)
  // Node 22 warns that node:sqlite is experimental, which a user can do nothing about.
  process.removeAllListeners('warning')
  // An agent waits for its hook, which therefore loads no other command.
  const isHook = words[0] === 'hook' && !words.some((word) => word.startsWith('-'))
  const [command = ''] = words
  // Only the commands that scripts and agents run again and again get a cache of their own.
  const cacheName = /^(?:call|grep|patch|read|run)$/.test(command) ? command : 'other'
  const bundle = isHook ? loadBundle('hook.cjs', 'hook') : loadBundle('cli.cjs', cacheName)
  process.exitCode = await (bundle as Bundle).main(isHook ? words.slice(1) : words)
}
