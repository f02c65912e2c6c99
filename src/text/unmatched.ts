/** Two items match under a rule if it gives them the same key. */
export type MatchingRule<Item> = readonly [
  keyOfOld: (item: Item) => unknown,
  keyOfNew?: (item: Item) => unknown,
]

/** The `present` items, such as a file's errors, that no `old` one accounts for. Each old one accounts for one, under the first rule that matches. */
export function unmatched<Item>(
  old: readonly Item[],
  present: readonly Item[],
  rules: readonly MatchingRule<Item>[],
): readonly Item[] {
  let [left, fresh] = [old, present]
  for (const [keyOfOld, keyOfNew = keyOfOld] of rules) {
    const groups = Map.groupBy(left, keyOfOld)
    fresh = fresh.filter((item) => !groups.get(keyOfNew(item))?.pop())
    left = [...groups.values()].flat()
  }
  return fresh
}
