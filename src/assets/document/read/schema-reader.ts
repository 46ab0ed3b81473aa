// Readers made from the zod schemas. They walk the containers, so that every spelling is settled in one pass and a
// million bad elements stop after a hundred, and they leave each single value for its schema to judge.

import { z } from "zod";
import { isList, isNumber, isRecord } from "../../../../schemas/bulk-checks.js";
import { isNullable, isVariantUnion, unwrap, variantFor } from "../../../../schemas/introspection.js";
import { foldSpelling } from "../../../../schemas/options.js";
import { type Spelling, spellings } from "../../../../schemas/values.js";
import { refuse } from "../../../core/issues/refusal.js";
import { expectation, pointerTo, quote } from "../../../core/issues/wording.js";
import { oncePer } from "../../../core/model/once-per.js";
import { fcurveReader } from "../packed-fcurves.js";
import { floatsReader, readIndices } from "./bulk.js";
import { readMatrix } from "./matrices.js";
import { objectReader } from "./object-reader.js";
import { describe, type Reader, type Reading } from "./reading.js";
import { readWeights } from "./weights.js";

/** The value of a key, however it is spelled. */
export function fieldOf(value: unknown, key: string): unknown {
  if (!isRecord(value)) return undefined;
  if (Object.hasOwn(value, key)) return value[key];
  return value[Object.keys(value).find((written) => foldSpelling(written) === foldSpelling(key)) ?? key];
}

function leafReader(schema: z.ZodType): Reader {
  return (value, reading) => {
    if (typeof value === "number" && !isNumber(value)) return reading.badNumber(value);
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    if (issue.code === "invalid_union") return reading.invalid("a name or a whole number", value);
    return reading.fault("INVALID_FIELD", `${expectation(issue.message)}, got ${describe(value)}`);
  };
}

const readNumber: Reader = (value, reading) => (isNumber(value) ? value : reading.badNumber(value));

const readFlag: Reader = (value, reading) =>
  typeof value === "boolean" || value === 0 || value === 1 ? Boolean(value) : reading.invalid("true or false", value);

function choiceReader(choices: readonly unknown[]): Reader {
  const byFolded = new Map(choices.map((choice) => [foldSpelling(String(choice)), choice]));
  const exact = new Set(choices);
  return (value, reading) => {
    if (exact.has(value)) return value;
    const choice = typeof value === "string" ? byFolded.get(foldSpelling(value)) : undefined;
    return choice ?? reading.invalid(`one of ${choices.join(", ")}`, value);
  };
}

function tupleReader(items: readonly Reader[]): Reader {
  return (value, reading) => {
    if (!isList(value) || value.length !== items.length) return reading.invalid(`a list of ${items.length}`, value);
    return items.map((read, index) => reading.within(index, read, value[index]));
  };
}

function listReader(element: Reader): Reader {
  return (value, reading) => {
    if (!isList(value)) return reading.invalid("a list", value);
    const list = [];
    for (let i = 0; i < value.length; i++) list.push(reading.within(i, element, value[i]));
    return list;
  };
}

/** JavaScript lists an object's whole-number keys first, so replies and indices no longer follow the document. */
function reportLostOrder(names: readonly string[], reading: Reading): void {
  if (reading.path[0] !== "armature" || names.length < 2 || !/^(0|[1-9]\d*)$/.test(names[0])) return;
  const message = `Bones named by a number, such as ${quote(names[0])}, were moved to the front. To keep the order, send a list.`;
  reading.issues.add("BONES_REORDERED", message, { pointer: pointerTo(reading.path) });
}

function withNames(entries: Record<string, unknown>, reading: Reading): unknown[] {
  reading.respelled = true;
  reportLostOrder(Object.keys(entries), reading);
  return Object.entries(entries).map(([name, entry], index) => {
    const ownName = fieldOf(entry, "name");
    if (!isRecord(entry) || ownName === name) return entry;
    if (ownName !== undefined) reading.invalid(`its key, ${quote(name)}`, ownName, index, "name");
    return ownName === undefined ? { ...entry, name } : entry;
  });
}

/** A list, or an object keyed by name. While a bone is read, faults carry its name. */
function namedListReader(element: Reader): Reader {
  const readBones = listReader((entry, reading) => {
    const name = fieldOf(entry, "name");
    reading.bone = typeof name === "string" ? name : undefined;
    const bone = element(entry, reading);
    reading.bone = undefined;
    return bone;
  });
  const readOthers = listReader(element);
  return (value, reading) => {
    const list = isRecord(value) ? withNames(value, reading) : value;
    if (reading.path.at(-1) !== "bones") return readOthers(list, reading);
    if (isList(list) && list.length > reading.limits.bones) {
      const message = `There are ${list.length} bones; the limit is ${reading.limits.bones}.`;
      refuse("LIMIT_EXCEEDED", message, { pointer: pointerTo(reading.path) });
    }
    return readBones(list, reading);
  };
}

const SPELLED_READERS: Record<Spelling, (schema: z.ZodType) => Reader> = {
  matrix: () => readMatrix,
  floats: () => floatsReader(1),
  pairs: () => floatsReader(2),
  points: () => floatsReader(3),
  indices: () => readIndices,
  weights: () => readWeights,
  fcurve: (schema) => fcurveReader(plainReader(schema)),
  "keyed-by-name": (schema) => namedListReader(readerFor((schema as z.ZodArray).element)),
  quaternion(schema) {
    const read = plainReader(schema);
    return (value, reading) => {
      const quaternion = read(value, reading);
      if (quaternion) reading.quaternions.push(quaternion as number[]);
      return quaternion;
    };
  },
  "one-or-many"(schema) {
    const read = plainReader(schema);
    return (value, reading) => {
      reading.respelled ||= isRecord(value);
      return read(isRecord(value) ? [value] : value, reading);
    };
  },
};

function elementReader(schema: z.core.$ZodType): Reader {
  const read = readerFor(schema);
  return isNullable(schema) ? (value, reading) => (value === null ? null : read(value, reading)) : read;
}

function plainReader(schema: z.ZodType): Reader {
  if (schema instanceof z.ZodObject) return objectReader(schema, readerFor);
  if (schema instanceof z.ZodArray) return listReader(elementReader(schema.element));
  if (schema instanceof z.ZodTuple) return tupleReader(schema.def.items.map(readerFor));
  if (schema instanceof z.ZodBoolean) return readFlag;
  if (schema instanceof z.ZodEnum) return choiceReader(schema.options);
  if (schema instanceof z.ZodLiteral) return choiceReader([...schema.values]);
  if (schema instanceof z.ZodUnknown) return () => undefined;
  if (schema instanceof z.ZodNumber && !schema.def.checks?.length && !schema.isInt) return readNumber;
  if (!isVariantUnion(schema)) return leafReader(schema);
  return (value, reading) => readerFor(variantFor(schema, fieldOf(value, "type")))(value, reading);
}

export const readerFor: (schema: z.core.$ZodType) => Reader = oncePer((schema) => {
  const inner = unwrap(schema);
  const spelling = spellings.get(inner)?.spelling;
  return spelling ? SPELLED_READERS[spelling](inner) : plainReader(inner);
});
