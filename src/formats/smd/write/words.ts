// Names and numbers as an SMD can hold them. The format has no escapes.
import type { IssueList } from "../../../issues/issue-list.js";
import { refuse } from "../../../issues/refusal.js";
import { quote } from "../../../issues/wording.js";
import { uniqueNames } from "../../unique-names.js";

/** Nine decimals at most, and never an exponent, which older readers do not know. */
export function decimal(value: number): string {
  if (!(Math.abs(value) < 1e21)) refuse("NON_FINITE", `The export would hold ${value}, which an SMD cannot.`);
  const fixed = value.toFixed(Math.abs(value) < 1 ? 9 : 7).replace(/(?<=\.\d{6})0+$|(?<=\.\d{7,8})0+$/, "");
  return fixed === "-0.000000" ? "0.000000" : fixed;
}

export function decimals(values: ArrayLike<number>, at: number, count: number): string {
  let text = decimal(values[at]);
  for (let i = 1; i < count; i++) text += ` ${decimal(values[at + i])}`;
  return text;
}

/** What would end a name or its line, or start a comment. */
const UNSAFE = /["\p{Cc}\p{Zl}\p{Zp}]|\/(?=\/)/gu;

function reported(given: string, safe: string, what: string, issues: IssueList): string {
  const message = `An SMD cannot hold the ${what}'s name ${quote(given)}; it is now ${quote(safe)}.`;
  if (safe !== given) issues.add("NAME_CHANGED", message, {}, what);
  return safe;
}

/** Files are joined by their nodes' names, so these are also made to differ. */
export function nodeNames(given: readonly string[], issues: IssueList): string[] {
  const safe = given.map((name) => reported(name, name.replace(UNSAFE, "_") || "_", "node", issues));
  return uniqueNames(safe, "nodes", issues);
}

/** A material stands unquoted on a line of its own, so it must not look like a comment, a corner or `end`. */
export function materialName(given: string | undefined, issues: IssueList): string {
  if (!given) return "no_material";
  const plain = given.replace(UNSAFE, "_").replace(/^\s|\s$/g, "_");
  const misleads = /^([#;]|end(\s|$)|[\d.+-]+\s)/i.test(plain);
  return reported(given, misleads ? `_${plain}` : plain, "material", issues);
}
