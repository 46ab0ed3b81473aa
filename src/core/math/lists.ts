// Totals, extremes and groups of lists, which may be too long to spread into a call.

export const sumOf = <Item>(items: readonly Item[], amountOf: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + amountOf(item), 0);

/** It is 0 for an empty list, and never less. */
export const maxOf = <Item>(items: readonly Item[], amountOf: (item: Item) => number): number =>
  items.reduce((most, item) => Math.max(most, amountOf(item)), 0);

/** The first of the items with the least cost. The list must not be empty. */
export function leastBy<Item>(items: readonly Item[], costOf: (item: Item) => number): Item {
  const costs = items.map((item) => costOf(item));
  return items[costs.reduce((least, cost, at) => (cost < costs[least] ? at : least), 0)];
}

/** The map's list for a key, which starts out empty. */
export function listAt<Key, Item>(lists: Map<Key, Item[]>, key: Key): Item[] {
  if (!lists.has(key)) lists.set(key, []);
  return lists.get(key) as Item[];
}

export function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) listAt(groups, keyOf(item)).push(item);
  return groups;
}
