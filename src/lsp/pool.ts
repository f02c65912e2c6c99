/** The servers of one workspace or plugin instance. This module is loaded at start, so it imports nothing until a server is wanted. */
import { LineworkError } from '../errors.ts'
import type { LanguageServer, Launch } from './server.ts'

interface Slot {
  readonly policyKey: string | undefined
  readonly server: LanguageServer
  /** The state of what the server reads only at its start. */
  readonly stamp: string | undefined
  /** How many servers in a row had failed before this one. */
  failures: number
  /** When a call first found it failed. */
  failedAt?: number
  /** Calls in a row that it has left unanswered. */
  silences: number
  readonly idleTimer: NodeJS.Timeout
}

const IDLE_MS = 10 * 60_000
const MAX_SERVERS = 8
const MAX_SILENCES = 2
const FIRST_BACK_OFF_MS = 2000
const MAX_BACK_OFF_MS = 60_000

export class ServerPool {
  /** The least recently used first. */
  readonly #slots = new Map<string, Slot>()
  readonly #stopping = new Set<Promise<void>>()
  #isClosed = false

  /** The live servers that a call under this sandbox policy may use. */
  running(policyKey: string | undefined): LanguageServer[] {
    return [...this.#slots.values()]
      .filter((slot) => slot.policyKey === policyKey && !slot.server.failure)
      .map((slot) => slot.server)
  }

  /** The server for `identity` under the policy, started if need be. One that has failed is restarted at once, and then ever later. Another `stamp` restarts it too. */
  async obtain(
    identity: string,
    policyKey: string | undefined,
    stamp: string | undefined,
    prepare: () => Promise<Launch>,
  ): Promise<LanguageServer> {
    const key = JSON.stringify([identity, policyKey])
    if (this.#slots.get(key)?.stamp !== stamp) this.#retire(key)
    const live = this.#live(key)
    if (live) return live
    const [launch, { LanguageServer }] = await Promise.all([prepare(), import('./server.ts')])
    if (this.#isClosed)
      throw new LineworkError('CANCELLED', 'Linework is closing, so no server was started.')
    const startedMeanwhile = this.#live(key)
    if (startedMeanwhile) return startedMeanwhile

    const failures = (this.#slots.get(key)?.failures ?? -1) + 1
    this.#retire(key)
    if (this.#slots.size >= MAX_SERVERS) this.#retire(this.#slots.keys().next().value!)
    const server = new LanguageServer(launch)
    this.#slots.set(key, {
      policyKey,
      server,
      stamp,
      failures,
      silences: 0,
      idleTimer: setTimeout(() => this.#retire(key), IDLE_MS).unref(),
    })
    return server
  }

  /** Records how a call went. A server that stays silent, and says of no work, is hung. */
  report(server: LanguageServer, outcome: 'answered' | 'silent' | 'failed'): void {
    const slot = [...this.#slots.values()].find((candidate) => candidate.server === server)
    if (!slot) return
    slot.idleTimer.refresh()
    if (outcome === 'answered') Object.assign(slot, { failures: 0, silences: 0 })
    if (outcome === 'silent') slot.silences++
    if (slot.silences >= MAX_SILENCES) server.abandon('stopped answering')
    if (server.failure) slot.failedAt ??= Date.now()
  }

  async close(): Promise<void> {
    this.#isClosed = true
    for (const key of this.#slots.keys()) this.#retire(key)
    await Promise.all(this.#stopping)
  }

  /** Throws while a restart has to wait. */
  #live(key: string): LanguageServer | undefined {
    const slot = this.#slots.get(key)
    if (!slot) return undefined
    const { failure } = slot.server
    if (!failure) {
      this.#slots.delete(key)
      this.#slots.set(key, slot)
      slot.idleTimer.refresh()
      return slot.server
    }
    const backOff =
      slot.failures === 0
        ? 0
        : Math.min(FIRST_BACK_OFF_MS * 2 ** (slot.failures - 1), MAX_BACK_OFF_MS)
    slot.failedAt ??= Date.now()
    const wait = slot.failedAt + backOff - Date.now()
    if (wait > 0)
      throw new LineworkError(
        'LSP_UNAVAILABLE',
        `${failure.message} It can be started again in ${Math.ceil(wait / 1000)} s.`,
      )
    return undefined
  }

  #retire(key: string): void {
    const slot = this.#slots.get(key)
    if (!slot) return
    this.#slots.delete(key)
    clearTimeout(slot.idleTimer)
    const stopped = slot.server.stop().finally(() => this.#stopping.delete(stopped))
    this.#stopping.add(stopped)
  }
}
