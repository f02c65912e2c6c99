/** Runs git so that it takes no lock, reaches no network, and starts none of the programs that a repository's configuration can name. */
import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { systemCode } from '../../errors.ts'

const MAX_RUN_MS = 60_000
const MAX_OUTPUT_BYTES = 128 * 1024 * 1024
const SAFE_CONFIGURATION = [
  'core.fsmonitor=false',
  'protocol.allow=never',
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

const argvOf = (top: string, words: readonly string[]) => [
  'git',
  '-C',
  top,
  '--no-pager',
  '--no-optional-locks',
  '--literal-pathspecs',
  ...SAFE_CONFIGURATION,
  ...words,
]

function environment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name))
  return {
    ...Object.fromEntries(inherited),
    LC_ALL: 'C',
    GIT_NO_LAZY_FETCH: '1',
    GIT_TERMINAL_PROMPT: '0',
  }
}

/** For a question that git answers at once. Undefined if it has no answer. */
export function gitSync(top: string, words: readonly string[]): string | undefined {
  const [program, ...args] = argvOf(top, words)
  const { status, stdout } = spawnSync(program!, args, {
    env: environment(),
    encoding: 'utf8',
    windowsHide: true,
  })
  return (status === 0 && stdout.trim()) || undefined
}

function start(
  [program, ...words]: readonly string[],
  signal: AbortSignal | undefined,
): { child: ChildProcessWithoutNullStreams; ended: Promise<void> } {
  const child = spawn(program!, words, { env: environment(), signal, windowsHide: true })
  const timer = setTimeout(() => child.kill(), MAX_RUN_MS).unref()
  let stderr = ''
  child.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(0, 2000)))
  // A git that has ended is reported by its exit.
  child.stdin.on('error', () => undefined)
  const ended = new Promise<void>((resolve, reject) => {
    child.on('error', (error) =>
      reject(
        error.name === 'AbortError'
          ? error
          : new GitError(systemCode(error) === 'ENOENT' ? 'git is not installed' : error.message),
      ),
    )
    child.on('close', (code) => {
      if (code === 0) return resolve()
      reject(
        new GitError(
          code === null
            ? 'git took too long or gave too much output'
            : `git failed (${/^fatal: (.*)/m.exec(stderr)?.[1] ?? stderr.split('\n')[0]})`,
        ),
      )
    })
  })
  return { child, ended: ended.finally(() => clearTimeout(timer)) }
}

/** Its standard output. */
export async function git(
  { top, signal, confine }: GitPlace,
  words: readonly string[],
): Promise<string> {
  const argv = argvOf(top, words)
  const { child, ended } = start(confine ? await confine(argv) : argv, signal)
  const chunks: Buffer[] = []
  let size = 0
  child.stdin.end()
  child.stdout.on('data', (chunk: Buffer) =>
    (size += chunk.length) > MAX_OUTPUT_BYTES ? child.kill() : chunks.push(chunk),
  )
  await ended
  return Buffer.concat(chunks).toString()
}

export interface GitObject {
  readonly sha: string
  readonly type: string
  readonly bytes: Buffer
}

/** One `git cat-file --batch` for all the objects that an answer needs. Close it when done. */
export class ObjectReader {
  readonly #child: ChildProcessWithoutNullStreams
  readonly #failed: Promise<never>
  readonly #waiting: ((object: GitObject | undefined) => void)[] = []
  #chunks: Buffer[] = []
  #size = 0
  #needed = 0

  constructor({ top, signal }: GitPlace) {
    const { child, ended } = start(argvOf(top, ['cat-file', '--batch']), signal)
    this.#child = child
    this.#failed = ended.then(() => Promise.reject(new GitError('git ended early')))
    this.#failed.catch(() => undefined)
    child.stdout.on('data', (chunk: Buffer) => this.#receive(chunk))
  }

  /** Undefined if there is no such object. The protocol cannot name a path that holds a line break. */
  read(name: string): Promise<GitObject | undefined> {
    if (/[\r\n]/.test(name)) return Promise.resolve(undefined)
    this.#child.stdin.write(`${name}\n`)
    return Promise.race([
      new Promise<GitObject | undefined>((resolve) => this.#waiting.push(resolve)),
      this.#failed,
    ])
  }

  close(): void {
    this.#child.stdin.end()
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk)
    if ((this.#size += chunk.length) < this.#needed) return
    let rest = Buffer.concat(this.#chunks)
    for (let end = rest.indexOf('\n'); end !== -1; end = rest.indexOf('\n')) {
      const [, sha, type, size] =
        /^([0-9a-f]{40,}) (\w+) (\d+)$/.exec(rest.toString('latin1', 0, end)) ?? []
      this.#needed = end + 1 + (size === undefined ? 0 : Number(size) + 1)
      if (this.#needed > MAX_OUTPUT_BYTES) this.#child.kill()
      if (rest.length < this.#needed) break
      this.#waiting.shift()?.(
        sha === undefined
          ? undefined
          : { sha, type: type!, bytes: rest.subarray(end + 1, this.#needed - 1) },
      )
      rest = rest.subarray(this.#needed)
      this.#needed = 0
    }
    this.#chunks = [rest]
    this.#size = rest.length
  }
}
