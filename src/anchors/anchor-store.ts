import { randomInt } from 'node:crypto'
import type { Store } from '../system/store/store.ts'
import type { Content } from '../text/content.ts'
import { FIRST_LONG_POSITION } from './names.ts'
import { holdsAnchor, View, type StoredView } from './file-anchors.ts'

export interface SessionIdentity {
  readonly id: string
  /** The sessions that it was forked or spawned from, nearest first. It shares their allocator. */
  readonly ancestors?: readonly string[]
  /** For a fork, the time at which its copy of the conversation ends. It starts with the files that its parent has not looked at since. */
  readonly forkedAt?: number | undefined
  /** Whether it has been shown anchors before. Asked only when the store has no record of it. */
  readonly hasHistory?: () => boolean
}

/** Lost allocators restart at a random one of these, so that losing one twice is unlikely to repeat an anchor either. */
const LONG_START_CHOICES = 5_000_000

/** One session's allocator and views during one call. Nothing is stored until `save`. */
export class Memory {
  readonly #store: Store
  readonly #session: string
  readonly #allocator: string
  readonly #views = new Map<string, View | undefined>()
  /** Each view's digest and state as stored, to spare rewriting those that did not change. */
  readonly #storedAs = new Map<string, string>()
  #position: number
  #storedPosition: number

  constructor(store: Store, identity: SessionIdentity) {
    this.#store = store
    this.#session = identity.id
    this.#allocator =
      allocatorOf(store, identity.id) ?? store.transaction(() => enrol(store, identity))
    this.#position = this.#storedPosition = store.get<{ position: number }>(
      'SELECT position FROM allocators WHERE id = ?',
      this.#allocator,
    )!.position
  }

  readonly mint = (): number => this.#position++

  wasIssued(position: number): boolean {
    return position < this.#position
  }

  /** The session's view of the file as it is now, if it has one. */
  find(path: string, content: Content): View | undefined {
    if (!this.#views.has(path)) {
      const stored = this.#store.get<StoredView>(
        'SELECT digest, state, sketch FROM views WHERE session = ? AND path = ?',
        this.#session,
        path,
      )
      if (!stored) return undefined
      this.#storedAs.set(path, stored.digest + stored.state)
      this.#views.set(path, View.restore(stored, content))
    }
    const view = this.#views.get(path)
    if (!view || view.content.equals(content)) return view
    // The file changed between two looks in one call.
    return this.place(
      path,
      View.restore(
        { digest: view.content.digest, state: view.serialize(), sketch: view.sketch() },
        content,
      ),
    )
  }

  /** Puts a view at `path`, or with `undefined` removes the one there. */
  place<Placed extends View | undefined>(path: string, view: Placed): Placed {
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
      .map((row) => row.path)
  }

  /** The file in which the anchor at `position` was live when last seen. */
  ownerOf(position: number): string | undefined {
    return this.#store
      .all<{ path: string; state: string }>(
        'SELECT path, state FROM views WHERE session = ?',
        this.#session,
      )
      .find((row) => holdsAnchor(row.state, position))?.path
  }

  /** The encodings that the session has named, by path. */
  namedEncodings(): Map<string, string> {
    const sql =
      "SELECT path, state ->> 'encoding' AS encoding FROM views WHERE session = ? AND encoding IS NOT NULL"
    return new Map(
      this.#store
        .all<{ path: string; encoding: string }>(sql, this.#session)
        .map((row) => [row.path, row.encoding]),
    )
  }

  /** Must run in a store transaction, before any anchor of this call is shown. */
  save(): void {
    const store = this.#store
    if (this.#position !== this.#storedPosition)
      store.run('UPDATE allocators SET position = ? WHERE id = ?', this.#position, this.#allocator)
    this.#storedPosition = this.#position
    for (const [path, view] of this.#views) {
      if (!view) store.run('DELETE FROM views WHERE session = ? AND path = ?', this.#session, path)
      if (!view || view.isBlank) continue
      const state = view.serialize()
      const { digest } = view.content
      if (this.#storedAs.get(path) === digest + state) continue
      store.run(
        "INSERT OR REPLACE INTO views VALUES (?, ?, ?, ?, ?, coalesce(?, x''))",
        this.#session,
        path,
        digest,
        Date.now(),
        state,
        view.sketch(),
      )
    }
  }
}

function allocatorOf(store: Store, session: string): string | undefined {
  return store.get<{ allocator: string }>('SELECT allocator FROM sessions WHERE id = ?', session)
    ?.allocator
}

/** Records a session that the store has not met, and returns its allocator. */
function enrol(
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
    const isLost = hasHistory ? hasHistory() : store.fact('replacesLostStore') !== undefined
    store.run(
      'INSERT INTO allocators VALUES (?, ?)',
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
