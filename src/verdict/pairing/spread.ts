/** At most `most` of the items, evenly spaced, with the first and the last. */
export function spread<Item>(items: readonly Item[], most: number): Item[] {
  if (items.length <= most) return [...items];
  return Array.from({ length: most }, (_, index) => items[Math.round((index * (items.length - 1)) / (most - 1))]);
}

/** The same for the numbers `first`, `first + step` and so on up to `last`, which may be very many. */
export function spreadFrames(first: number, last: number, most: number, step = 1): number[] {
  const steps = Math.max(0, Math.floor((last - first) / step + 1e-3));
  const count = Math.min(most, steps + 1);
  return Array.from({ length: count }, (_, index) => first + step * Math.round((index * steps) / (count - 1 || 1)));
}
