import { distance } from "fastest-levenshtein";
import { foldSpelling } from "../../../../schemas/options.js";

const SHORT = 5;
const LONG = 8;

/** Whether two neighbouring letters have changed places, which counts as two edits. */
function isSwap(word: string, known: string): boolean {
  const at = [...known].findIndex((letter, index) => letter !== word[index]);
  return at >= 0 && word === known.slice(0, at) + known[at + 1] + known[at] + known.slice(at + 2);
}

/** Many real words are one letter from `id` or `co`, so the shorter the key, the closer a word must be. */
function isNear(word: string, known: string): boolean {
  if (Math.abs(word.length - known.length) > 2) return false;
  if (isSwap(word, known) || [`${word}s`, `${word}es`].includes(known)) return true;
  return distance(word, known) <= (known.length >= LONG ? 2 : known.length > 3 ? 1 : 0);
}

/** The known key that an unknown one was probably meant to be. `object` is where it was written. */
export function intendedKey(key: string, known: readonly string[], object: object): string | undefined {
  const word = foldSpelling(key);
  const near = known.filter((candidate) => isNear(word, foldSpelling(candidate)));
  // Beside a `name`, a `game` is the user's own key.
  const open = near.filter((candidate) => candidate.length > SHORT || !Object.hasOwn(object, candidate));
  const edits = (candidate: string): number => distance(word, foldSpelling(candidate));
  return open.toSorted((a, b) => edits(a) - edits(b))[0];
}
