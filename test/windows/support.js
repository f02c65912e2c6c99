import { fork } from 'node:child_process'
import { once } from 'node:events'
import { openSync } from 'node:fs'

/** Has another process keep a file open, as a scanner or an editor does. Gives the function that lets go. */
export async function holdOpen(context, path) {
  const child = fork(import.meta.filename, [path], { execArgv: [], stdio: 'ignore' })
  const exited = once(child, 'exit')
  const release = async () => child.kill() && (await exited)
  context.after(release)
  await once(child, 'message')
  return release
}

if (process.argv[1] === import.meta.filename) {
  openSync(process.argv[2], 'r')
  process.on('message', () => undefined).send('open')
}
