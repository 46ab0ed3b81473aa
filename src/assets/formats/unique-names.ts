import type { IssueList } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";

/** The names in their order, each repeat with a number added, as in `Hand_2`. No name that occurs once changes. */
export function uniqueNames(wanted: readonly string[], what: string, issues?: IssueList): string[] {
  const taken = new Set(wanted);
  const lastNumber = new Map<string, number>();
  return wanted.map((name) => {
    let number = lastNumber.get(name);
    if (number === undefined) {
      lastNumber.set(name, 1);
      return name;
    }
    do number++;
    while (taken.has(`${name}_${number}`));
    lastNumber.set(name, number);
    const renamed = `${name}_${number}`;
    taken.add(renamed);
    issues?.add("NAME_CHANGED", `Several ${what} are named ${quote(name)}; one is now ${quote(renamed)}.`, {}, what);
    return renamed;
  });
}
