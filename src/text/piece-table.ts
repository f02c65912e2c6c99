import { firstIndex } from './line-map.ts'

/** Bytes held as views of other bytes, so that a chain of deltas copies the whole once, and not once for each. */
export class PieceTable {
  readonly #pieces: Uint8Array[] = []
  /** The offset at which each piece ends. */
  readonly #ends: number[] = []

  static of(bytes: Uint8Array): PieceTable {
    return new PieceTable().add(bytes)
  }

  add(bytes: Uint8Array): this {
    if (bytes.length > 0) {
      this.#ends.push((this.#ends.at(-1) ?? 0) + bytes.length)
      this.#pieces.push(bytes)
    }
    return this
  }

  /** Adds the bytes `from` up to `to` of `source`. */
  copy(source: PieceTable, from: number, to: number): void {
    const ends = source.#ends
    for (
      let index = firstIndex(ends.length, (candidate) => ends[candidate]! > from);
      index < ends.length;
      index++
    ) {
      const piece = source.#pieces[index]!
      const start = ends[index]! - piece.length
      if (start >= to) break
      this.add(
        start >= from && ends[index]! <= to
          ? piece
          : piece.subarray(Math.max(0, from - start), to - start),
      )
    }
  }

  join(): Buffer {
    return Buffer.concat(this.#pieces)
  }
}
