/** The index at which `value` is or belongs in `items`, which are ordered by their `key` property. */
export function findSortedIndex<Key extends string>(
  items: readonly Record<Key, string>[],
  key: Key,
  value: string,
): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((items[middle] as Record<Key, string>)[key] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The item whose `key` property is `value`. `items` are ordered by that property. */
export function findSortedItem<Key extends string, Item extends Record<Key, string>>(
  items: readonly Item[],
  key: Key,
  value: string,
): Item | undefined {
  const item = items[findSortedIndex(items, key, value)];
  return item?.[key] === value ? item : undefined;
}
