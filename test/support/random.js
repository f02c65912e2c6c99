/** A seeded generator (mulberry32), so that a failure can be replayed. */
export function seeded(seed) {
  let state = seed * 0x9e3779b1
  const fraction = () => {
    state = (state + 0x6d2b79f5) | 0
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state)
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32
  }
  const below = (limit) => Math.floor(fraction() * limit)
  return {
    below,
    chance: (probability) => fraction() < probability,
    pick: (items) => items[below(items.length)],
  }
}

/** The seeds of a property test. `PROPERTY_SCALE=50` runs fifty times as many. */
export function seeds(count) {
  return Array.from(
    { length: count * Number(process.env.PROPERTY_SCALE ?? 1) },
    (_, index) => index + 1,
  )
}
