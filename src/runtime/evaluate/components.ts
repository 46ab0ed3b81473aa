/**
 * A graph's strongly connected components, each after those that it needs. One with several nodes is a cycle.
 * Tarjan's method, with a stack of its own.
 */
export function componentsInOrder(needs: readonly (readonly number[])[]): number[][] {
  const UNSEEN = 0;
  const PLACED = 2 ** 31 - 1;
  const arrival = new Int32Array(needs.length);
  const earliest = new Int32Array(needs.length);
  const nextNeed = new Int32Array(needs.length);
  const components: number[][] = [];
  const waiting: number[] = [];

  for (let start = 0; start < needs.length; start++) {
    const path = arrival[start] === UNSEEN ? [start] : [];
    while (path.length > 0) {
      const node = path[path.length - 1];
      // A node's arrival is its place in `waiting`, counted from 1.
      if (arrival[node] === UNSEEN) arrival[node] = earliest[node] = waiting.push(node);
      const need = needs[node][nextNeed[node]];
      if (need === undefined) {
        path.pop();
        if (earliest[node] < arrival[node]) continue;
        const component = waiting.splice(arrival[node] - 1);
        for (const member of component) earliest[member] = PLACED;
        components.push(component);
      } else if (arrival[need] === UNSEEN) path.push(need);
      else {
        earliest[node] = Math.min(earliest[node], earliest[need]);
        nextNeed[node]++;
      }
    }
  }
  return components;
}
