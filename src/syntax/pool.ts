/**
 * Runs the parsers in child processes. They are native code that cannot be interrupted, can abort on odd input, and hold
 * memory that Node's collector does not see; a process can be killed, and takes none of that out on the host.
 */
import { fork, type ChildProcess } from 'node:child_process'
import { dirname } from 'node:path'
import { LineworkError } from '../errors.ts'
import type { Jobs, Reply } from './engine/main.ts'
import type { Language } from './languages.ts'
import { packageFile } from '../system/package-files.ts'

const MAX_JOBS_IN_A_QUEUE = 2
const MAX_IDLE_PROCESSES = 2
const IDLE_MS = 300_000
const MAX_WARM_UP_MS = 5000

export interface JobLimits {
  /** Counted from when the job starts. */
  readonly timeoutMs: number
  readonly signal?: AbortSignal | undefined
  /** A long job has a queue of its own, so that it never holds up one that runs under the store's lock. */
  readonly isLong?: boolean
}

const idle = new Map<ChildProcess, NodeJS.Timeout>()
const queues = {
  short: { running: 0, waiting: [] as (() => void)[] },
  long: { running: 0, waiting: [] as (() => void)[] },
}

let warmingUp: Promise<unknown> | undefined

/** Starts a process ahead of its first job, unless there is one. That takes many times as long as an edit. */
export function warmUp(language: Language): void {
  if (warmingUp || idle.size + queues.short.running + queues.long.running > 0) return
  // A failure is reported by the job that needs the parser.
  warmingUp = ask(
    'searchText',
    { pattern: 'a', language, text: '', keep: 0 },
    { timeoutMs: MAX_WARM_UP_MS },
  )
    .catch(() => undefined)
    .finally(() => (warmingUp = undefined))
}

export async function runJob<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  limits: JobLimits,
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  await warmingUp
  const queue = limits.isLong ? queues.long : queues.short
  if (queue.running < MAX_JOBS_IN_A_QUEUE) queue.running++
  else await new Promise<void>((resolve) => queue.waiting.push(resolve))
  try {
    return (await ask(name, input, limits)) as Awaited<ReturnType<Jobs[Name]>>
  } finally {
    const next = queue.waiting.shift()
    if (next) next()
    else queue.running--
  }
}

async function ask(
  name: string,
  input: unknown,
  { timeoutMs, signal }: JobLimits,
): Promise<unknown> {
  signal?.throwIfAborted()
  const child = take()
  const { promise, resolve, reject } = Promise.withResolvers<Reply>()
  const fail = (reason: string) =>
    reject(
      new LineworkError(
        'PARSER_FAILED',
        `The parser ${reason}. Narrow \`path\`, or work with grep, read and edit.`,
      ),
    )
  const onExit = () => fail('stopped unexpectedly')
  const onError = (error: Error) => fail(`could not run (${error.message})`)
  const onAbort = () => reject(new LineworkError('CANCELLED', 'The call was cancelled.'))
  // This timer is also what keeps the host alive while it waits.
  const timer = setTimeout(fail, timeoutMs, `was stopped after ${timeoutMs / 1000} s`)
  child.on('message', resolve).on('exit', onExit).on('error', onError)
  signal?.addEventListener('abort', onAbort)
  let reply: Reply | undefined
  try {
    if (child.connected) child.send({ name, input })
    reply = await promise
  } finally {
    clearTimeout(timer)
    child.off('message', resolve).off('exit', onExit).off('error', onError)
    signal?.removeEventListener('abort', onAbort)
    if (reply && !reply.isBloated && idle.size < MAX_IDLE_PROCESSES) rest(child)
    else stop(child)
  }
  if (reply.error) throw new LineworkError(reply.error.code, reply.error.message)
  return reply.output
}

function take(): ChildProcess {
  const child = [...idle.keys()].findLast((candidate) => candidate.connected) ?? start()
  clearTimeout(idle.get(child))
  idle.delete(child)
  return child
}

function start(): ChildProcess {
  // The host's NODE_OPTIONS and flags, such as a debugger's port, are not meant for this process.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_')),
  )
  const child = fork(
    packageFile({ built: 'dist/syntax-engine.cjs', source: 'src/syntax/engine/main.ts' }),
    {
      // On Windows, a process keeps its working folder from being deleted.
      cwd: dirname(process.execPath),
      env,
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    },
  )
  child.on('error', () => stop(child)).on('exit', () => stop(child))
  child.unref()
  child.channel?.unref()
  return child
}

function rest(child: ChildProcess): void {
  idle.set(child, setTimeout(stop, IDLE_MS, child).unref())
}

function stop(child: ChildProcess): void {
  clearTimeout(idle.get(child))
  idle.delete(child)
  if (child.pid !== undefined && !child.killed) child.kill('SIGKILL')
}
