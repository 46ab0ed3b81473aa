// Numbers as SMD and QC files hold them.
import { refuse } from "../../../../core/issues/refusal.js";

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
