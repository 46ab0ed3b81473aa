// The text of an entry of `allow`: CODE, CODE:NAME, CODE@DISTANCE or CODE:NAME@DISTANCE.

export interface AllowEntry {
  readonly code: string;
  /** As written: `*` stands for any text, and a backslash takes the special meaning from `*`, `,`, `@` or itself. */
  readonly name?: string;
  /** The largest error that is accepted, in world units. */
  readonly cap?: number;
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

const DISTANCE = /^\s*(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;

/** Only a number after the last `@` is a cap, so a name such as `Hero@Walk` needs no escape. */
export function parseEntry(text: string): AllowEntry {
  const pieces = splitAt("@", text);
  const cap = pieces.length > 1 && DISTANCE.test(pieces[pieces.length - 1]) ? Number(pieces.pop()) : undefined;
  const [code, ...name] = pieces.join("@").split(":");
  return { code: code.trim(), name: name.length > 0 ? name.join(":") : undefined, cap };
}

export const entryText = ({ code, name, cap }: AllowEntry): string =>
  `${code}${name === undefined ? "" : `:${name}`}${cap === undefined ? "" : `@${cap}`}`;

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
