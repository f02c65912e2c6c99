import { once } from 'node:events'
import { killProcess, startProcess, type StartOptions } from './start.ts'

const MAX_STDERR_LENGTH = 4000
const MAX_OUTPUT_BYTES = 128 * 1024 * 1024

export interface RunOptions extends StartOptions {
  readonly timeoutMs: number
  readonly signal?: AbortSignal | undefined
  readonly input?: string | Uint8Array | undefined
  /** Takes the output as it comes. Without it, up to 128 MiB are collected in `stdout`. */
  readonly onOutput?: (chunk: Buffer) => void
}

export interface ProcessResult {
  /** Undefined if it was stopped: it took too long, or gave too much output. */
  readonly exitCode: number | undefined
  readonly stdout: Buffer
  /** Its first 4,000 characters. */
  readonly stderr: string
}

/** Runs a program to its end. It rejects only if the program cannot start, or `signal` is aborted. */
export async function runProcess(
  argv: readonly string[],
  { timeoutMs, signal, input, onOutput, ...options }: RunOptions,
): Promise<ProcessResult> {
  signal?.throwIfAborted()
  const child = startProcess(argv, options)
  let isStopped = false
  const stop = () => {
    isStopped = true
    killProcess(child)
    // A process that it has started may still hold the pipes open.
    child.stdout.destroy()
    child.stderr.destroy()
  }
  const chunks: Buffer[] = []
  let size = 0
  const collect = (chunk: Buffer) => {
    size += chunk.length
    if (size > MAX_OUTPUT_BYTES) stop()
    else chunks.push(chunk)
  }
  let stderr = ''
  child.stdout.on('data', onOutput ?? collect)
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (stderr = (stderr + text).slice(0, MAX_STDERR_LENGTH)))
  // A program that ends without reading its input is reported by its exit code.
  child.stdin.on('error', () => undefined).end(input)

  const timer = setTimeout(stop, timeoutMs)
  signal?.addEventListener('abort', stop)
  try {
    const [code] = (await once(child, 'close')) as [number | null]
    signal?.throwIfAborted()
    return {
      exitCode: isStopped ? undefined : (code ?? undefined),
      stdout: Buffer.concat(chunks),
      stderr,
    }
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', stop)
  }
}
