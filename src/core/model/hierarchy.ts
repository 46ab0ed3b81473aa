import { NONE } from "./skeleton.js";

const [UNSEEN, CLIMBING, PLACED] = [0, 1, 2];

/** The indices with each parent before its children, otherwise in order. A cycle goes to `onCycle`, and is cut anywhere. */
export function parentsFirst(parents: ArrayLike<number>, onCycle?: (members: number[]) => void): Int32Array {
  const order = new Int32Array(parents.length);
  const marks = new Uint8Array(parents.length);
  const climbed: number[] = [];
  let placed = 0;
  for (let start = 0; start < parents.length; start++) {
    let top = start;
    for (; top !== NONE && marks[top] === UNSEEN; top = parents[top]) {
      marks[top] = CLIMBING;
      climbed.push(top);
    }
    if (top !== NONE && marks[top] === CLIMBING) onCycle?.(climbed.slice(climbed.indexOf(top)));
    for (let index = climbed.pop(); index !== undefined; index = climbed.pop()) {
      marks[index] = PLACED;
      order[placed++] = index;
    }
  }
  return order;
}
