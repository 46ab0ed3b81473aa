/** A binary heap that gives the cheapest item first. */
export class CheapestFirst<Item extends { readonly cost: number }> {
  readonly #items: Item[] = [];

  push(item: Item): void {
    const items = this.#items;
    let at = items.length;
    for (let above = (at - 1) >> 1; at > 0 && items[above].cost > item.cost; above = (at - 1) >> 1) {
      items[at] = items[above];
      at = above;
    }
    items[at] = item;
  }

  pop(): Item | undefined {
    const items = this.#items;
    const cheapest = items[0];
    const last = items.pop();
    if (!last || items.length === 0) return last;
    let at = 0;
    for (let below = 1; below < items.length; below = 2 * at + 1) {
      if (items[below + 1]?.cost < items[below].cost) below++;
      if (last.cost <= items[below].cost) break;
      items[at] = items[below];
      at = below;
    }
    items[at] = last;
    return cheapest;
  }
}
