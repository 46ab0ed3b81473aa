// The text of an entry of `allow`: CODE or CODE:NAME, then at most one cap of each kind: @DISTANCE and @count=N.
import { type Length, parseLength } from "./lengths.js";

export interface AllowEntry {
  readonly code: string;
  /** As written: `*` stands for any text, and a backslash takes the special meaning from `*`, `,`, `@` or itself. */
  readonly name?: string;
  /** The largest error that is accepted. */
  readonly cap?: Length;
  /** The most that the counts of all the findings that it fits may add up to. */
  readonly count?: number;
}

/** Splits at each separator that no backslash escapes. The pieces keep their escapes. */
function splitAt(separator: string, text: string): string[] {
  const pieces = [""];
  for (const [token] of text.matchAll(/\\[\\*,@]|./gs)) {
    if (token === separator) pieces.push("");
    else pieces[pieces.length - 1] += token;
  }
  return pieces;
}

/** The entries of a list that commas divide. */
export const splitEntries = (list: string): string[] => splitAt(",", list).filter(Boolean);

/** Only a length or a count after the last `@` is a cap, so a name such as `Hero@Walk` needs no escape. */
export function parseEntry(text: string): AllowEntry {
  const pieces = splitAt("@", text);
  const last = (): string => (pieces.length > 1 ? pieces[pieces.length - 1] : "");
  const count = /^\s*count=\d{1,15}\s*$/i.test(last()) ? Number(pieces.pop()?.split("=")[1]) : undefined;
  const cap = parseLength(last());
  if (cap !== undefined) pieces.pop();
  const [code, ...name] = pieces.join("@").split(":");
  return { code: code.trim(), name: name.length > 0 ? name.join(":") : undefined, cap, count };
}

export function entryText({ code, name, cap, count }: AllowEntry): string {
  const part = (mark: string, value: Length | undefined): string => (value === undefined ? "" : mark + value);
  return code + part(":", name) + part("@", cap) + part("@count=", count);
}

/** The pattern that matches this name alone. */
export const patternOf = (name: string): string => name.replace(/[\\*,@]/g, "\\$&");

/** A regular expression could take exponential time on a pattern with many stars, so the pieces are found in turn. */
export function matcherOf(pattern: string): (name: string) => boolean {
  const [first, ...middle] = splitAt("*", pattern).map((piece) => piece.replace(/\\([\\*,@])/g, "$1"));
  const last = middle.pop();
  if (last === undefined) return (name) => name === first;
  return (name) => {
    let end = first.length;
    for (const piece of middle) {
      const start = name.indexOf(piece, end);
      if (start < 0) return false;
      end = start + piece.length;
    }
    return name.startsWith(first) && name.endsWith(last) && end <= name.length - last.length;
  };
}
