import { randomUUID } from 'node:crypto'
import type { Delivery } from '../../anchors/anchor-store.ts'

/** Tells each call which others have overlapped it. Its caller cannot have had their results. */
export class Deliveries {
  readonly #underWay = new Map<string, Set<string>>()

  during<Result>(call: (delivery: Delivery) => Promise<Result>): Promise<Result> {
    const callId = randomUUID().slice(0, 8)
    const unreceived = new Set(this.#underWay.keys())
    for (const others of this.#underWay.values()) others.add(callId)
    this.#underWay.set(callId, unreceived)
    return call({ callId, unreceived }).finally(() => this.#underWay.delete(callId))
  }
}
