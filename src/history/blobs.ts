/** The file contents that the journal needs to go either way, by digest. A series of edits costs one copy and small deltas. */
import zlib from 'node:zlib'
import { LineworkError } from '../errors.ts'
import type { Store } from '../system/store/store.ts'
import { Content } from '../text/content.ts'
import { applyDeltas, encodeDelta } from '../text/delta.ts'
import type { LineMap } from '../text/line-map.ts'

/** Loading a blob reads every delta under it. */
const MAX_DELTA_DEPTH = 64
/** A family is a whole copy and the deltas on it. It expires as a whole, so a large one would take the newest changes along with the oldest. */
const MAX_FAMILY_GROWTH = 8 * 1024 * 1024
/** From this size on, compressing takes less time than writing and syncing the bytes that it saves. */
const MIN_COMPRESSED_BYTES = 32 * 1024

const chunkSizeFor = (input: Uint8Array) =>
  Math.max(MIN_COMPRESSED_BYTES, Math.min(input.length, 1 << 20))
const compress = (bytes: Buffer) =>
  zlib.zstdCompressSync(bytes, {
    chunkSize: chunkSizeFor(bytes),
    params: { [zlib.constants.ZSTD_c_compressionLevel]: -5 },
  })

export interface BlobRow {
  readonly id: number
  readonly family: number
  readonly depth: number
  readonly familyBytes: number
}

function findBlob(store: Store, { digest }: Content): BlobRow | undefined {
  // SQLite 3.54 would prepare a join anew for each digest, which takes ten times as long.
  return store.get<BlobRow>(
    'SELECT id, family, depth, (SELECT bytes FROM families WHERE id = family) AS familyBytes FROM bodies WHERE digest = ?',
    digest,
  )
}

export function hasBlob(store: Store, content: Content): boolean {
  return findBlob(store, content) !== undefined
}

/** Stores `content` unless it is there already; as a delta, if `source` says what it was made from. Its `row` spares a search. */
export function saveBlob(
  store: Store,
  now: number,
  content: Content,
  source?: { content: Content; lineMap: LineMap; row?: BlobRow | undefined },
): BlobRow {
  const touch = (family: number, bytes: number) =>
    store.run('UPDATE families SET used = ?, bytes = bytes + ? WHERE id = ?', now, bytes, family)
  const known = findBlob(store, content)
  if (known) {
    touch(known.family, 0)
    return known
  }
  const candidate = source && (source.row ?? findBlob(store, source.content))
  const base =
    candidate &&
    candidate.depth < MAX_DELTA_DEPTH &&
    candidate.familyBytes < content.bytes.length + MAX_FAMILY_GROWTH
      ? candidate
      : undefined
  const plain =
    source && base ? encodeDelta(source.content, content, source.lineMap) : content.bytes
  const isZstd = plain.length >= MIN_COMPRESSED_BYTES
  const data = isZstd ? compress(plain) : plain
  const family =
    base?.family ?? store.run('INSERT INTO families (used, bytes) VALUES (?, ?)', now, data.length)
  const depth = base ? base.depth + 1 : 0
  const id = store.run(
    "INSERT INTO bodies (digest, family, base, depth, is_zstd, data) VALUES (?, ?, ?, ?, ?, coalesce(?, x''))",
    content.digest,
    family,
    base?.id ?? null,
    depth,
    Number(isZstd),
    data,
  )
  if (base) touch(family, data.length)
  return { id, family, depth, familyBytes: (base?.familyBytes ?? 0) + data.length }
}

/** Undefined once the blob has expired, and if it does not come back exactly. */
export function loadBlob(store: Store, digest: string): Buffer | undefined {
  const chain = store.all<{ is_zstd: number; data: Uint8Array }>(
    `WITH RECURSIVE chain (id, base) AS (SELECT id, base FROM bodies WHERE digest = ? UNION SELECT bodies.id, bodies.base FROM bodies, chain WHERE bodies.id = chain.base)
     SELECT is_zstd, data FROM bodies WHERE id IN (SELECT id FROM chain) ORDER BY depth`,
    digest,
  )
  if (chain.length === 0) return undefined
  const [whole, ...deltas] = chain.map(({ is_zstd, data }) =>
    is_zstd
      ? zlib.zstdDecompressSync(data, { chunkSize: chunkSizeFor(data) })
      : Buffer.from(data.buffer, data.byteOffset, data.length),
  )
  const content = new Content(applyDeltas(whole!, deltas))
  return content.digest === digest ? content.bytes : undefined
}

/** A stored copy, which is loaded when its bytes are first used. That throws `UNDO_EXPIRED` if they are gone. */
export function storedContent(store: Store, digest: string, entry: number): Content {
  const load = () => {
    const bytes = loadBlob(store, digest)
    if (bytes) return bytes
    throw new LineworkError(
      'UNDO_EXPIRED',
      `The journal no longer holds the files of change #${entry}, so it cannot be taken back. Edit them instead.`,
    )
  }
  return new Content(load, digest)
}
