/** Runs git so that it takes no lock, reaches no network, and starts none of the programs that a repository's configuration can name. */
import { spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { messageOf, systemCode } from '../../errors.ts'
import { runProcess } from '../process/run.ts'
import { findProgram, killProcess, startProcess } from '../process/start.ts'

const MAX_RUN_MS = 60_000
const MAX_ONLINE_MS = 600_000
const MAX_OBJECT_BYTES = 128 * 1024 * 1024
const MAX_REASON_LINES = 8
const SAFE_CONFIGURATION = [
  'core.fsmonitor=false',
  'log.showSignature=false',
  'core.quotePath=false',
].flatMap((setting) => ['-c', setting])
/** Inherited from a hook or a rebase, these would point git at another repository. */
const REDIRECTING =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)$/i

/** Git is missing or refused. The message can be shown as the reason for an incomplete answer. */
export class GitError extends Error {}

export interface GitPlace {
  /** The top of the work tree. */
  readonly top: string
  readonly signal?: AbortSignal | undefined
  /** For a command that can run a project's filters. */
  readonly confine?: ((argv: string[]) => Promise<readonly string[]>) | undefined
}

export interface GitOptions {
  readonly input?: string | Uint8Array
  /** For a fetch or a push that the user has asked for. Git may then reach the network, and ask for a password. */
  readonly isOnline?: boolean
}

const argvOf = (top: string, words: readonly string[], isOnline = false) => [
  'git',
  '-C',
  top,
  '--no-pager',
  '--no-optional-locks',
  '--literal-pathspecs',
  ...SAFE_CONFIGURATION,
  ...(isOnline ? [] : ['-c', 'protocol.allow=never']),
  ...words,
]

function environment(isOnline = false): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name))
  return {
    ...Object.fromEntries(inherited),
    LC_ALL: 'C',
    ...(!isOnline && { GIT_NO_LAZY_FETCH: '1', GIT_TERMINAL_PROMPT: '0' }),
  }
}

/** For a question that git answers at once. Undefined if it has no answer. */
export function gitSync(top: string, words: readonly string[]): string | undefined {
  const program = findProgram('git')
  if (!program) return undefined
  const { status, stdout } = spawnSync(program, argvOf(top, words).slice(1), {
    env: environment(),
    encoding: 'utf8',
    maxBuffer: Infinity,
    windowsHide: true,
  })
  return (status === 0 && stdout.trim()) || undefined
}

/** Its standard output. */
export async function git(
  { top, signal, confine }: GitPlace,
  words: readonly string[],
  { input, isOnline }: GitOptions = {},
): Promise<string> {
  const argv = argvOf(top, words, isOnline)
  const { exitCode, stdout, stderr } = await runProcess(confine ? await confine(argv) : argv, {
    env: environment(isOnline),
    timeoutMs: isOnline ? MAX_ONLINE_MS : MAX_RUN_MS,
    signal,
    input,
  }).catch((error: unknown) => {
    throw signal?.aborted ? error : startError(error)
  })
  if (exitCode !== 0) throw exitError(exitCode, stderr, isOnline)
  return stdout.toString()
}

function startError(error: unknown): GitError {
  return new GitError(systemCode(error) === 'ENOENT' ? 'git is not installed' : messageOf(error))
}

function exitError(exitCode: number | undefined, stderr: string, isOnline = false): GitError {
  if (exitCode === undefined) return new GitError('git took too long or gave too much output')
  if (isOnline) return new GitError(`git failed (${lastWords(stderr)})`)
  const reason = /^fatal: (.*)/m.exec(stderr)?.[1] ?? stderr.split('\n')[0]
  return new GitError(`git failed (${reason})`)
}

/** Git's own line seldom says why a fetch or a push failed. The server, ssh or a hook does, in the lines before it. */
function lastWords(stderr: string): string {
  return stderr
    .split(/[\r\n]/)
    .filter((line) => !/^(?:hint:|To |Please make sure|and the repository exists)/.test(line))
    .map((line) => line.replace(/^(?:fatal:|error:| !|remote:\s*$)/, '').trim())
    .filter(Boolean)
    .slice(-MAX_REASON_LINES)
    .join('; ')
}

/** For `.catch`, where git's refusal only means that there is no answer. */
export function ignoreGitError(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error
  return undefined
}

export interface GitObject {
  readonly sha: string
  readonly type: string
  readonly bytes: Buffer
}

interface Request {
  readonly maxBytes: number
  resolve(object: GitObject | undefined): void
}

/** One `git cat-file --batch` for all the objects that an answer needs. It starts on first use. Close it when done. */
export class ObjectReader {
  readonly #place: GitPlace
  readonly #waiting: Request[] = []
  readonly #failure = Promise.withResolvers<never>()
  #child: ChildProcessWithoutNullStreams | undefined
  #chunks: Buffer[] = []
  #size = 0
  /** The size at which the next answer is complete, and the bytes still to pass over. */
  #needed = 0
  #skipped = 0

  constructor(place: GitPlace) {
    this.#place = place
    this.#failure.promise.catch(() => undefined)
  }

  /** Undefined if there is no such object, or it is larger than `maxBytes`. The protocol cannot name a path that holds a line break. */
  async read(name: string, maxBytes = Infinity): Promise<GitObject | undefined> {
    if (/[\r\n]/.test(name)) return undefined
    const child = (this.#child ??= this.#start())
    const { promise, resolve } = Promise.withResolvers<GitObject | undefined>()
    this.#waiting.push({ maxBytes, resolve })
    child.stdin.write(`${name}\n`)
    const timer = setTimeout(() => killProcess(child), MAX_RUN_MS)
    return Promise.race([promise, this.#failure.promise]).finally(() => clearTimeout(timer))
  }

  close(): void {
    this.#child?.stdin.end()
  }

  #start(): ChildProcessWithoutNullStreams {
    const { top, signal } = this.#place
    signal?.throwIfAborted()
    let child: ChildProcessWithoutNullStreams
    try {
      child = startProcess(argvOf(top, ['cat-file', '--batch']), { env: environment() })
    } catch (error) {
      throw startError(error)
    }
    const stop = () => killProcess(child)
    signal?.addEventListener('abort', stop)
    let stderr = ''
    child.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk).slice(-2000)))
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk))
    // A git that has ended is reported by its exit.
    child.stdin.on('error', () => undefined)
    child.on('error', (error) => this.#failure.reject(startError(error)))
    child.on('close', (code) => {
      signal?.removeEventListener('abort', stop)
      this.#failure.reject(signal?.aborted ? signal.reason : exitError(code ?? undefined, stderr))
    })
    return child
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(this.#skip(chunk))
    this.#size += this.#chunks.at(-1)!.length
    if (this.#size < this.#needed) return
    let rest: Buffer = Buffer.concat(this.#chunks)
    for (let end = rest.indexOf('\n'); end !== -1; end = rest.indexOf('\n')) {
      const [, sha, type, size] =
        /^([0-9a-f]{40,}) (\w+) (\d+)$/.exec(rest.toString('latin1', 0, end)) ?? []
      const isWanted = sha !== undefined && Number(size) <= this.#waiting[0]!.maxBytes
      const length = end + 1 + (size === undefined ? 0 : Number(size) + 1)
      if (isWanted && length > MAX_OBJECT_BYTES) killProcess(this.#child!)
      this.#needed = isWanted && rest.length < length ? length : 0
      if (this.#needed > 0) break
      const bytes = rest.subarray(end + 1, length - 1)
      this.#waiting.shift()!.resolve(isWanted ? { sha, type: type!, bytes } : undefined)
      this.#skipped = length
      rest = this.#skip(rest)
    }
    this.#chunks = [rest]
    this.#size = rest.length
  }

  #skip(bytes: Buffer): Buffer {
    const count = Math.min(this.#skipped, bytes.length)
    this.#skipped -= count
    return bytes.subarray(count)
  }
}
