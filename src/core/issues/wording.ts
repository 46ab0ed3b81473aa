// Pieces of messages.
import { distance } from "fastest-levenshtein";

const LONGEST_QUOTED = 80;

/** A user's text, quoted, with control characters escaped and a bound on its length. */
export function quote(text: string | number): string {
  if (typeof text === "number") return String(text);
  return JSON.stringify(text.length > LONGEST_QUOTED ? `${text.slice(0, LONGEST_QUOTED)}…` : text);
}

/** A name as one word of a command. One that some shell would read as more than text becomes a placeholder. */
export function shellWord(name: string, placeholder = "NAME"): string {
  if (!/^[\p{L}\p{N}_./][\p{L}\p{M}\p{N} _.@+()/:-]*$/u.test(name)) return placeholder;
  return /[ ()]/.test(name) ? `"${name}"` : name;
}

/** `a, b and 3 more`. */
export function shortList(names: readonly string[], most: number, show = (name: string): string => name): string {
  const shown = names.slice(0, most).map(show).join(", ");
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

export const quoteAll = (names: readonly string[], most = 20): string => shortList(names, most, quote);

/** The codes whose own words would not be clear to an artist. */
const TITLES: Readonly<Partial<Record<string, string>>> = {
  AXES: "Wrong axes",
  BONE_AXES: "Wrong bone axes",
  UNIT_SCALE: "Wrong unit",
  FRAME_RATE: "Wrong frame rate",
  BONE_ORDER: "Bones mixed up",
  BBONES_IGNORED: "Bendy Bones ignored",
  BBONES_NOT_REPRESENTABLE: "Bendy Bones not supported",
  PRESERVE_VOLUME_IGNORED: "Preserve Volume ignored",
  PRESERVE_VOLUME_NOT_REPRESENTABLE: "Preserve Volume not supported",
  OLD_BLENDER_RULES: "Old Blender rules",
  INFLUENCES_TRUNCATED: "Weights cut",
  TOO_MANY_INFLUENCES: "Too many weights",
  VERTEX_MISMATCH: "Vertices differ",
  POSE_MISMATCH: "Bones differ",
  OBJECT_MISMATCH: "Objects differ",
  EXPECTED_MISMATCH: "Blender shows something else",
  NOTHING_COMPARED: "Rig not compared",
  NOT_EXTRACTED: "Cannot be checked",
  UNPAIRED_CLIP: "Extra clip",
  UNPAIRED_MESH: "Extra mesh",
  UNPAIRED_JOINT: "Extra joint",
  UNPAIRED_VERTICES: "Extra vertices",
  BETWEEN_FRAMES: "Wrong between frames",
};

/** A code or cause in plain words: "Keys thinned". */
export const titleOf = (code: string): string =>
  TITLES[code] ?? code[0] + code.slice(1).toLowerCase().replaceAll("_", " ");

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
