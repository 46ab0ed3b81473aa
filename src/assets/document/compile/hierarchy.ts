import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { NONE } from "../../../core/model/skeleton.js";

const [UNSEEN, CLIMBING, PLACED] = [0, 1, 2];

/** The indices with each parent before its children, otherwise in order. Cycles are reported, and cut anywhere. */
export function sortParentsFirst(
  parents: Int32Array,
  names: readonly string[],
  issues: IssueList,
  placeOf: (index: number) => IssueDetails,
): Int32Array {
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
    if (top !== NONE && marks[top] === CLIMBING) {
      const cycle = climbed.slice(climbed.indexOf(top)).map((index) => names[index]);
      if (cycle.length === 1) issues.add("SELF_PARENT", `${quote(cycle[0])} is its own parent.`, placeOf(top));
      else issues.add("PARENT_CYCLE", `The parents of ${quoteAll(cycle)} form a cycle.`, placeOf(top));
    }
    for (let index = climbed.pop(); index !== undefined; index = climbed.pop()) {
      marks[index] = PLACED;
      order[placed++] = index;
    }
  }
  return order;
}
