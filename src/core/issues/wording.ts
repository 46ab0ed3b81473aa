// Pieces of messages.
import { distance } from "fastest-levenshtein";

const LONGEST_QUOTED = 80;

/** A user's text, quoted, with control characters escaped and a bound on its length. */
export function quote(text: string | number): string {
  if (typeof text === "number") return String(text);
  return JSON.stringify(text.length > LONGEST_QUOTED ? `${text.slice(0, LONGEST_QUOTED)}…` : text);
}

/** `"a", "b" and 3 more`. */
export function quoteAll(names: readonly string[], most = 20): string {
  const shown = names.slice(0, most).map(quote).join(", ");
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** Three significant digits. */
export function figure(value: number): string {
  const rounded = Number(value.toPrecision(3));
  return rounded !== 0 && Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
}

export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** The candidate that is the fewest edits from the word, ignoring case, and how many edits that is. */
export function nearest(word: string, candidates: Iterable<string>): { candidate: string; edits: number } | undefined {
  const plain = (text: string): string => text.slice(0, LONGEST_QUOTED).toLowerCase();
  let best: { candidate: string; edits: number } | undefined;
  for (const candidate of candidates) {
    const edits = distance(plain(word), plain(candidate));
    if (!best || edits < best.edits) best = { candidate, edits };
  }
  return best;
}

/** ` Did you mean "x"?` if a candidate is close, else nothing. */
export function suggestion(word: string, candidates: Iterable<string>): string {
  const best = nearest(word, candidates);
  return best && best.edits <= Math.max(1, word.length / 3) ? ` Did you mean ${quote(best.candidate)}?` : "";
}

export function pointerTo(path: readonly PropertyKey[]): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** A zod message from "expected" on, without its account of what it got. */
export const expectation = (message: string): string => message.replace(/^[^:]*: (?=expected)|, received .*$/g, "");
