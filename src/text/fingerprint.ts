/**
 * A fingerprint is a 62-bit hash held in a finite, non-negative double, so that `===` and `Map` compare it whole.
 * Fingerprints are stored with a session's anchors: changing the function retires stored anchors at the next outside change.
 */
const result = new Float64Array(1)
const resultWords = new Uint32Array(result.buffer)

export function fingerprint(bytes: DataView, from: number, to: number): number {
  let low = to - from + 0x2545f491
  let high = 0x1b873593
  let at = from
  for (; at + 4 <= to; at += 4) {
    const word = bytes.getInt32(at, true)
    low = stir(low ^ word, 0x9e3779b1)
    high = stir((high + word) | 0, 0x85ebca77)
  }
  let tail = 0
  for (; at < to; at++) tail = (tail << 8) | bytes.getUint8(at)
  low = stir(low ^ tail, 0x9e3779b1)
  resultWords[0] = stir(low, 0xc2b2ae3d)
  resultWords[1] = stir(stir((high + tail) | 0, 0x85ebca77) ^ low, 0x27d4eb2f) >>> 2
  return result[0]!
}

function stir(state: number, multiplier: number): number {
  const product = Math.imul(state, multiplier)
  return product ^ (product >>> 15)
}

export function dataViewOf(array: ArrayBufferView): DataView {
  return new DataView(array.buffer, array.byteOffset, array.byteLength)
}
