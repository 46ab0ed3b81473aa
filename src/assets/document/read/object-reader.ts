import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { isRecord } from "../../../../schemas/bulk-checks.js";
import { isLoose, isNullable } from "../../../../schemas/introspection.js";
import { foldSpelling } from "../../../../schemas/options.js";
import { nearest, pointerTo, quote } from "../../../core/issues/wording.js";
import type { Reader, Reading } from "./reading.js";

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

/** A key that resembles nothing is the user's own, and is ignored. One that is nearly a known key is an error. */
export function reportUnknown(key: string, keys: readonly string[], object: object, reading: Reading): void {
  const place = reading.path.filter((step) => typeof step === "string").join(".");
  const subject = `The key ${quote(key)}${place && ` in ${place}`}`;
  const details = { pointer: pointerTo([...reading.path, key]), bone: reading.bone };
  const intended = intendedKey(key, keys, object);
  if (intended === undefined) {
    const message = `${subject} was ignored. The nearest known key is "${nearest(key, keys)?.candidate}".`;
    reading.issues.add("UNKNOWN_FIELD", message, details);
    return;
  }
  const message = `${subject} is not known, and is close to "${intended}". Correct it, or remove it.`;
  reading.issues.add("UNKNOWN_FIELD", message, { ...details, severity: "error" });
  reading.hasMisspelling = true;
}

/** Matches keys whatever their spelling, reports the unknown, and fills in defaults. */
export function objectReader(schema: z.ZodObject, readerFor: (schema: z.ZodType) => Reader): Reader {
  const fields = Object.entries<z.ZodType>(schema.shape).map(([key, field]) => {
    // Null means "left out" unless the field can hold it.
    return { key, schema: field, read: readerFor(field), holdsNull: isNullable(field) };
  });
  const keys = Object.keys(schema.shape);
  const byKey = new Map(fields.map((field) => [field.key, field]));
  const byFoldedKey = new Map(fields.map((field) => [foldSpelling(field.key), field]));
  const neverAbsent = fields.filter((field) => !(field.schema instanceof z.ZodOptional));

  return (value, reading) => {
    if (!isRecord(value)) return reading.invalid("an object", value);
    const read: Record<string, unknown> = {};
    for (const written of Object.keys(value)) {
      const field = byKey.get(written) ?? byFoldedKey.get(foldSpelling(written));
      const given = value[written];
      if (given === undefined) continue;
      if (!field) {
        if (!isLoose(schema)) reportUnknown(written, keys, value, reading);
        else if (written !== "__proto__") read[written] = given;
        continue;
      }
      if (given === null && !field.holdsNull) continue;
      reading.respelled ||= written !== field.key;
      if (read[field.key] !== undefined) reading.fault("DUPLICATE_KEY", `given again as ${quote(written)}`, field.key);
      read[field.key] = given === null ? null : reading.within(field.key, field.read, given);
    }
    for (const { key, schema: field } of neverAbsent) {
      if (key in read) continue;
      if (field instanceof z.ZodDefault) read[key] = field.def.defaultValue;
      else reading.fault("INVALID_FIELD", `"${key}" is required`);
    }
    return read;
  };
}
