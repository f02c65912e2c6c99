/** The file contents that the journal needs to go either way, by digest. A series of edits costs one copy and small deltas. */
import type { Store } from '../system/store/store.ts'
import { Content } from '../text/content.ts'
import { applyDeltas, encodeDelta } from '../text/delta.ts'
import type { Run } from '../text/line-map.ts'

/** Loading a body reads every delta under it. */
const DEEPEST_DELTA = 64
/** A family expires as a whole, so a large one would take the newest changes along with the oldest. */
const MOST_FAMILY_GROWTH = 8 * 1024 * 1024
/** From this size on, compressing takes less time than writing and syncing the bytes that it saves. */
const LEAST_COMPRESSED_BYTES = 32 * 1024

/** Loaded on use, since most short-lived processes never need it. */
const zlib = () => process.getBuiltinModule('node:zlib')
const chunkSizeFor = (input: Uint8Array) =>
  Math.max(LEAST_COMPRESSED_BYTES, Math.min(input.length, 1 << 20))
const compress = (bytes: Buffer) =>
  zlib().zstdCompressSync(bytes, {
    chunkSize: chunkSizeFor(bytes),
    params: { [zlib().constants.ZSTD_c_compressionLevel]: -5 },
  })

interface BodyRow {
  readonly id: number
  readonly family: number
  readonly depth: number
  readonly familyBytes: number
}

function findBody(store: Store, { digest }: Content): BodyRow | undefined {
  return store.get<BodyRow>(
    'SELECT bodies.id, family, depth, bytes AS familyBytes FROM bodies JOIN families ON families.id = family WHERE digest = ?',
    digest,
  )
}

/** Stores `content` unless it is there already; as a delta, if `source` says what it was made from. */
export function saveBody(
  store: Store,
  now: number,
  content: Content,
  source?: { content: Content; kept: readonly Run[] },
): void {
  const touch = (family: number, bytes: number) =>
    store.run('UPDATE families SET used = ?, bytes = bytes + ? WHERE id = ?', now, bytes, family)
  const known = findBody(store, content)
  if (known) return void touch(known.family, 0)
  const candidate = source && findBody(store, source.content)
  const base =
    candidate &&
    candidate.depth < DEEPEST_DELTA &&
    candidate.familyBytes < content.bytes.length + MOST_FAMILY_GROWTH
      ? candidate
      : undefined
  const plain = source && base ? encodeDelta(source.content, content, source.kept) : content.bytes
  const isZstd = plain.length >= LEAST_COMPRESSED_BYTES
  const data = isZstd ? compress(plain) : plain
  const family =
    base?.family ?? store.run('INSERT INTO families (used, bytes) VALUES (?, ?)', now, data.length)
  store.run(
    "INSERT INTO bodies (digest, family, base, depth, is_zstd, data) VALUES (?, ?, ?, ?, ?, coalesce(?, x''))",
    content.digest,
    family,
    base?.id ?? null,
    base ? base.depth + 1 : 0,
    Number(isZstd),
    data,
  )
  if (base) touch(family, data.length)
}

/** Undefined once the body has expired, and if it does not come back exactly. `relative` is a version of the file in hand, and only saves work. */
export function loadBody(store: Store, digest: string, relative?: Content): Content | undefined {
  if (relative?.digest === digest && findBody(store, relative)) return relative
  const chain = store.all<{ is_zstd: number; data: Uint8Array }>(
    `WITH RECURSIVE chain (id, base) AS (SELECT id, base FROM bodies WHERE digest = ? UNION SELECT bodies.id, bodies.base FROM bodies, chain WHERE bodies.id = chain.base)
     SELECT is_zstd, data FROM bodies WHERE id IN (SELECT id FROM chain) ORDER BY depth`,
    digest,
  )
  if (chain.length === 0) return undefined
  const [whole, ...deltas] = chain.map(({ is_zstd, data }) =>
    is_zstd
      ? zlib().zstdDecompressSync(data, { chunkSize: chunkSizeFor(data) })
      : Buffer.from(data.buffer, data.byteOffset, data.length),
  )
  const content = new Content(applyDeltas(whole!, deltas), relative)
  return content.digest === digest ? content : undefined
}
