/** Keeps the tab's data up to date. A plugin cannot push to the page, so the tab asks while it is in view. */
import { useEffect, useMemo, useState } from 'react'
import type {
  FileKey,
  ListedFile,
  ListedTurn,
  Listing,
  ShownFile,
} from '../../src/hosts/dsh/review/types.ts'
import type { Ask, Failure } from './client.ts'

export const PAGE_SIZE = 20
const POLL_MS = 700
/** The person's own saves and commits change no stamp, so the list is read anew this often, or less if that is slow. */
const RELIST_MS = 3000
const RELIST_RATIO = 20

export interface View {
  readonly byTurn: boolean
  /** Only files whose path holds this. */
  readonly filter: string
  /** How many files to draw of each group whose button has been pressed, by its turn. */
  readonly limits: Readonly<Record<number, number>>
}

/** The files of one turn or, without `turn`, of all. */
export interface Group {
  readonly turn?: ListedTurn | undefined
  readonly files: readonly ListedFile[]
  readonly drawn: readonly ListedFile[]
}

export interface Data {
  readonly listing: Listing
  readonly groups: readonly Group[]
  /** By `keyOf`. */
  readonly shown: ReadonlyMap<string, ShownFile>
}

export const keyOf = ({ version, turn }: FileKey) => `${turn} ${version}`

function groupsOf({ files, turns }: Listing, { byTurn, filter, limits }: View): Group[] {
  const matching = files.filter((file) => file.path.toLowerCase().includes(filter.toLowerCase()))
  const ofTurn = Map.groupBy(matching, (file) => file.turn)
  const outside = ofTurn.has(0)
    ? [{ turn: 0, canUndo: false, canRedo: false, isIncomplete: false }]
    : []
  let room = PAGE_SIZE
  return (byTurn ? [...turns, ...outside] : [undefined]).map((turn) => {
    const own = ofTurn.get(turn?.turn) ?? []
    const drawn = own.slice(0, Math.max(room, limits[turn?.turn ?? 0] ?? 0))
    room = Math.max(0, room - drawn.length)
    return { turn, files: own, drawn }
  })
}

/** Loads one thing at a time, and hands over a list only together with the diffs that it draws. */
class Loader {
  view: View | undefined
  readonly #ask: Ask
  readonly #onLoad: (data: Data | undefined, failure?: Failure) => void
  #listing: Listing | undefined
  #isByTurn = false
  #relistAt = 0
  #shown = new Map<string, ShownFile>()
  #queue = Promise.resolve()

  constructor(ask: Ask, onLoad: (data: Data | undefined, failure?: Failure) => void) {
    this.#ask = ask
    this.#onLoad = onLoad
  }

  readonly load = (isOutdated = false): Promise<void> => {
    this.#queue = this.#queue
      .then(() => this.#load(isOutdated))
      .then(this.#onLoad, (error: Failure) => this.#onLoad(undefined, error))
    return this.#queue
  }

  async #load(isOutdated: boolean): Promise<Data> {
    const view = this.view!
    const isDue = isOutdated || view.byTurn !== this.#isByTurn || Date.now() > this.#relistAt
    const status = isDue ? undefined : await this.#ask('status', {})
    if (status && status.stamp === this.#listing?.stamp)
      this.#listing = { ...this.#listing, obstacle: status.obstacle }
    else {
      const start = Date.now()
      this.#listing = await this.#ask('list', { byTurn: view.byTurn })
      this.#isByTurn = view.byTurn
      this.#relistAt = Date.now() + Math.max(RELIST_MS, RELIST_RATIO * (Date.now() - start))
    }
    const groups = groupsOf(this.#listing, view)
    const drawn = groups.flatMap((group) => group.drawn)
    const shown = new Map(
      drawn
        .flatMap((file) => this.#shown.get(keyOf(file)) ?? [])
        .map((file) => [keyOf(file), file]),
    )
    const missing = drawn.filter((file) => !shown.has(keyOf(file)))
    while (missing.length > 0)
      for (const file of await this.#ask('show', { files: missing.splice(0, PAGE_SIZE) }))
        shown.set(keyOf(file), file)
    // A file that changed between the two calls has no diff yet.
    if (shown.size < drawn.length) this.#relistAt = 0
    this.#shown = shown
    return { listing: this.#listing, groups, shown }
  }
}

export function useReviewData(ask: Ask, view: View) {
  const [state, setState] = useState<{ data?: Data | undefined; failure?: Failure | undefined }>({})
  const loader = useMemo(
    () =>
      new Loader(ask, (data, failure) => setState((old) => ({ data: data ?? old.data, failure }))),
    [ask],
  )
  useEffect(() => {
    loader.view = view
    let isActive = true
    const poll = async () => {
      if (!isActive) return
      if (!document.hidden) await loader.load()
      setTimeout(poll, POLL_MS)
    }
    const relist = () => loader.load(true)
    // Typing in the filter changes the view with each key.
    setTimeout(poll, view.filter ? 150 : 0)
    window.addEventListener('focus', relist)
    return () => {
      isActive = false
      window.removeEventListener('focus', relist)
    }
  }, [loader, view])
  return { ...state, reload: loader.load }
}
