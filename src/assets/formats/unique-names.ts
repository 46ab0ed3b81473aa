import type { IssueList } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";

/**
 * The names in their order, each repeat with a number added, as in `Hand_2`. No name that occurs once changes.
 * Names are repeats if `keyOf` makes them equal, and `shorten` makes room for a suffix.
 */
export function numberRepeats(
  wanted: readonly string[],
  keyOf = (name: string): string => name,
  shorten = (name: string, _suffix: string): string => name,
): string[] {
  const taken = new Set(wanted.map(keyOf));
  const lastNumbers = new Map<string, number>();
  return wanted.map((name) => {
    let number = (lastNumbers.get(keyOf(name)) ?? 0) + 1;
    const numbered = (): string => (number > 1 ? `${shorten(name, `_${number}`)}_${number}` : name);
    while (number > 1 && taken.has(keyOf(numbered()))) number++;
    lastNumbers.set(keyOf(name), number);
    taken.add(keyOf(numbered()));
    return numbered();
  });
}

/** The same, with a note on each name that changes. */
export function uniqueNames(wanted: readonly string[], what: string, issues?: IssueList): string[] {
  return numberRepeats(wanted).map((name, at) => {
    if (name === wanted[at]) return name;
    const message = `Several ${what} are named ${quote(wanted[at])}; one is now ${quote(name)}.`;
    issues?.add("NAME_CHANGED", message, {}, what);
    return name;
  });
}

export const freeName = (wanted: string, taken: readonly string[]): string =>
  numberRepeats([...taken, wanted])[taken.length];
