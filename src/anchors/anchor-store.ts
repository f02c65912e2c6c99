import { randomInt } from 'node:crypto'
import { hasRestartedSince } from '../system/store/restart.ts'
import type { Store } from '../system/store/store.ts'
import type { Content } from '../text/content.ts'
import { FileAnchors, holdsAnchor, type StoredAnchors } from './file-anchors.ts'
import { leaseAnchors, skipAnchors } from './leases.ts'
import { FIRST_LONG_POSITION } from './names.ts'

export interface SessionIdentity {
  readonly id: string
  /** The sessions that it was forked or spawned from, nearest first. It shares their allocator. */
  readonly ancestors?: readonly string[]
  /** For a fork, the time at which its copy of the conversation ends. It starts with the files that its parent has not looked at since. */
  readonly forkedAt?: number | undefined
  /** Whether it has been shown anchors before. Asked only when the store has no record of it. */
  readonly hasHistory?: () => boolean
  /** Whether the same id may be used with other roots, which may have other stores. */
  readonly spansStores?: boolean
}

/** A row counts as seen once the model has received it, which it has not if both calls are in one message. */
export interface Delivery {
  readonly callId: string
  /** The session's other calls whose results the model did not have when it sent this one. */
  readonly unreceived: ReadonlySet<string>
  /** The texts that the model's context still holds, if the host has pruned or compacted it. */
  readonly remainingTexts?: (() => string[] | undefined) | undefined
}

/** Lost allocators restart at a random one of these, so that losing one twice is unlikely to repeat an anchor either. */
const LONG_START_CHOICES = 5_000_000
const RESERVED_AT_ONCE = 1024

/** One session's allocator, and what it knows of each file, during one call. Nothing is stored until `save`. */
export class AnchorStore {
  readonly #store: Store
  readonly #session: string
  readonly #allocator: string
  readonly #delivery: Delivery | undefined
  readonly #views = new Map<string, FileAnchors | undefined>()
  /** Each view's digest and state as stored, to spare rewriting those that did not change. */
  readonly #storedAs = new Map<string, string>()
  readonly #spansStores: boolean
  #position: number
  /** The numbers up to here are reserved, in a commit that a power cut cannot take back. */
  #leaseEnd: number
  #stored: { position: number; leaseEnd: number }

  constructor(store: Store, identity: SessionIdentity, delivery?: Delivery) {
    this.#store = store
    this.#delivery = delivery
    this.#session = identity.id
    this.#spansStores = identity.spansStores ?? false
    endLeasesAfterRestart(store)
    this.#allocator =
      allocatorOf(store, identity.id) ?? store.transaction(() => registerSession(store, identity))
    const sql = 'SELECT position, coalesce(lease_end, 0) AS leaseEnd FROM allocators WHERE id = ?'
    this.#stored = store.get<{ position: number; leaseEnd: number }>(sql, this.#allocator)!
    this.#position = this.#stored.position
    this.#leaseEnd = this.#stored.leaseEnd
  }

  readonly mint = (): number => {
    if (this.#position >= this.#leaseEnd) {
      const { start, end } = this.#spansStores
        ? leaseAnchors(this.#store.folder, this.#allocator, this.#position)
        : { start: this.#position, end: this.#position + RESERVED_AT_ONCE }
      this.#position = start
      this.#leaseEnd = end
    }
    return this.#position++
  }

  /** If none was yet, this one may be from a store that is gone, so it is not given out afterwards. */
  wasIssued(position: number): boolean {
    if (this.#spansStores && this.#leaseEnd === 0 && this.#position === 0)
      skipAnchors(this.#store.folder, this.#allocator, position)
    return position < this.#position
  }

  /** The session's view of the file as it is now, if it has one. */
  find(path: string, content: Content): FileAnchors | undefined {
    if (!this.#views.has(path)) {
      const stored = this.#store.get<StoredAnchors>(
        'SELECT digest, state, sketch AS signature FROM views WHERE session = ? AND path = ?',
        this.#session,
        this.#store.toStored(path),
      )
      if (!stored) return undefined
      this.#storedAs.set(path, stored.digest + stored.state)
      this.#views.set(path, FileAnchors.restore(stored, content, this.#delivery?.unreceived))
    }
    const view = this.#views.get(path)
    if (!view || view.content.equals(content)) return view
    // The file changed between two looks in one call.
    return this.place(
      path,
      FileAnchors.restore(
        { digest: view.content.digest, state: view.serialize(), signature: view.signature() },
        content,
        this.#delivery?.unreceived,
      ),
    )
  }

  /** Puts a view at `path`, or with `undefined` removes the one there. */
  place<Placed extends FileAnchors | undefined>(path: string, view: Placed): Placed {
    this.#views.set(path, view)
    return view
  }

  /** The paths at which the session last saw exactly this content. */
  pathsWith(content: Content): string[] {
    return this.#store
      .all<{ path: string }>(
        'SELECT path FROM views WHERE session = ? AND digest = ? LIMIT 8',
        this.#session,
        content.digest,
      )
      .map((row) => this.#store.fromStored(row.path))
  }

  /** The files in which any of these anchors was live when last seen. */
  ownersOf(positions: readonly number[]): string[] {
    const sorted = positions.toSorted((left, right) => left - right)
    return this.#store
      .all<{ path: string; state: string }>(
        'SELECT path, state FROM views WHERE session = ?',
        this.#session,
      )
      .filter((row) => holdsAnchor(row.state, sorted))
      .map((row) => this.#store.fromStored(row.path))
  }

  /** The encodings that the session has named, by path. */
  namedEncodings(): Map<string, string> {
    const sql =
      "SELECT path, state ->> 'encoding' AS encoding FROM views WHERE session = ? AND encoding IS NOT NULL"
    return new Map(
      this.#store
        .all<{ path: string; encoding: string }>(sql, this.#session)
        .map((row) => [this.#store.fromStored(row.path), row.encoding]),
    )
  }

  /** Must run before any anchor of this call is shown. */
  save(): void {
    const write = () => this.#write()
    if (this.#leaseEnd === this.#stored.leaseEnd) this.#store.transaction(write)
    else this.#store.durableTransaction(write)
    this.#stored = { position: this.#position, leaseEnd: this.#leaseEnd }
  }

  #write(): void {
    const store = this.#store
    if (this.#position !== this.#stored.position)
      store.run(
        'UPDATE allocators SET position = ?, lease_end = ? WHERE id = ?',
        this.#position,
        this.#leaseEnd,
        this.#allocator,
      )
    for (const [path, view] of this.#views) {
      if (!view)
        store.run(
          'DELETE FROM views WHERE session = ? AND path = ?',
          this.#session,
          store.toStored(path),
        )
      if (!view || view.isBlank) continue
      const state = view.serialize(this.#delivery?.callId)
      const { digest } = view.content
      if (this.#storedAs.get(path) === digest + state) continue
      store.run(
        "INSERT OR REPLACE INTO views VALUES (?, ?, ?, ?, ?, coalesce(?, x''))",
        this.#session,
        store.toStored(path),
        digest,
        Date.now(),
        state,
        view.signature(),
      )
    }
  }
}

/** The encoding that a session has named for a file, if it has. */
export function namedEncoding(store: Store, session: string, path: string): string | undefined {
  const sql = "SELECT state ->> 'encoding' AS encoding FROM views WHERE session = ? AND path = ?"
  return (
    store.get<{ encoding: string | null }>(sql, session, store.toStored(path))?.encoding ??
    undefined
  )
}

/** A power cut may have lost the record of some anchors that were shown, so the rest of each lease is passed over. */
function endLeasesAfterRestart(store: Store): void {
  if (!hasRestartedSince(store, 'leasesEndedAt')) return
  store.transaction(() => {
    store.run('UPDATE allocators SET position = lease_end WHERE lease_end > position')
    store.setMetadata('leasesEndedAt', Date.now())
  })
}

function allocatorOf(store: Store, session: string): string | undefined {
  return store.get<{ allocator: string }>('SELECT allocator FROM sessions WHERE id = ?', session)
    ?.allocator
}

/** Records a session that the store has not met, and returns its allocator. */
function registerSession(
  store: Store,
  { id, ancestors = [], forkedAt, hasHistory }: SessionIdentity,
): string {
  const allocator =
    ancestors
      .map((ancestor) => allocatorOf(store, ancestor))
      .find((found) => found !== undefined) ??
    ancestors.at(-1) ??
    id
  if (!store.get('SELECT 1 FROM allocators WHERE id = ?', allocator)) {
    // Short anchors may still be in the model's context, and must not come to mean other lines.
    const isLost = hasHistory ? hasHistory() : store.metadata('replacesLostStore') !== undefined
    store.run(
      'INSERT INTO allocators (id, position) VALUES (?, ?)',
      allocator,
      isLost ? FIRST_LONG_POSITION + randomInt(LONG_START_CHOICES) : 0,
    )
  }
  store.run('INSERT INTO sessions VALUES (?, ?)', id, allocator)
  if (forkedAt !== undefined && ancestors[0]) {
    store.run(
      'INSERT INTO views SELECT ?, path, digest, used, state, sketch FROM views WHERE session = ? AND used <= ?',
      id,
      ancestors[0],
      forkedAt,
    )
  }
  return allocator
}
