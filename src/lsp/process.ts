/** A server's process, and the JSON-RPC connection to it. It never keeps our own process alive, and does not outlive it. */
import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import type { Socket } from 'node:net'
import { stripVTControlCharacters } from 'node:util'
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
  type MessageConnection,
} from 'vscode-jsonrpc/node'
import { unlessAborted } from '../event-loop.ts'
import { killProcess, startProcess } from '../system/process/start.ts'
import { clip } from '../text/words.ts'
import { withDeadline } from './deadline.ts'

const SHUTDOWN_MS = 500
const MAX_ERROR_CHARACTERS = 4000
const MAX_CAUSE_LENGTH = 400
/** How long its last output may take to arrive, where a child of its own holds the pipes open. */
const LAST_OUTPUT_MS = 200

export class ServerProcess {
  readonly connection: MessageConnection
  /** Resolves with the cause, once the process is gone. */
  readonly ended: Promise<string>
  readonly #child: ChildProcessWithoutNullStreams
  #isKilled = false

  constructor(argv: readonly string[], cwd: string, env: NodeJS.ProcessEnv) {
    const child = startProcess(argv, { cwd, env, hasOwnGroup: true })
    this.#child = child
    for (const handle of [child, child.stdin, child.stdout, child.stderr])
      (handle as Partial<Socket>).unref?.()
    process.on('exit', this.kill)

    let stderr = ''
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_ERROR_CHARACTERS)
    })
    const reader = new StreamMessageReader(child.stdout)
    reader.partialMessageTimeout = 0
    this.connection = createMessageConnection(reader, new StreamMessageWriter(child.stdin))

    this.ended = new Promise<string>((resolve) => {
      reader.onError((error) =>
        resolve(`it does not speak the protocol: ${clip(error.message, MAX_CAUSE_LENGTH)}`),
      )
      child.on('error', (error) => resolve(error.message))
      child.on('exit', (code, signal) => {
        const explain = () => resolve(`${signal ?? `exit code ${code}`}${lastError(stderr)}`)
        child.on('close', explain)
        setTimeout(explain, LAST_OUTPUT_MS).unref()
      })
    }).finally(() => {
      this.kill()
      this.connection.dispose()
    })
  }

  /** Asks first, so that the server can clean up. */
  async stop(): Promise<void> {
    const ask = async () => {
      await this.connection.sendRequest('shutdown')
      await this.connection.sendNotification('exit')
      await this.ended
    }
    await withDeadline(SHUTDOWN_MS, undefined, (signal) => unlessAborted(ask(), signal)).catch(
      this.kill,
    )
  }

  readonly kill = (): void => {
    if (this.#isKilled) return
    this.#isKilled = true
    process.off('exit', this.kill)
    killProcess(this.#child)
  }
}

function lastError(stderr: string): string {
  const lines = stripVTControlCharacters(stderr)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
  const cause = lines.find((line) => /error/i.test(line)) ?? lines.at(-1)
  return cause ? `: ${clip(cause, MAX_CAUSE_LENGTH)}` : ''
}
