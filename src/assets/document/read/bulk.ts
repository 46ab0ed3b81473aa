// Long lists of numbers, each read by one tight loop into a typed array.
import { isList, isNumber, isRecord } from "../../../../schemas/bulk-checks.js";
import type { Floats } from "../../../../schemas/values.js";
import type { Reader, Reading } from "./reading.js";

function readFlat(list: ArrayLike<unknown>, reading: Reading): Floats | undefined {
  if (!(list instanceof Float32Array || list instanceof Float64Array)) {
    for (let i = 0; i < list.length; i++) if (!isNumber(list[i])) return reading.badNumber(list[i], i);
    return new Float64Array(list as number[]);
  }
  for (let i = 0; i < list.length; i++)
    if (!Number.isFinite(Math.fround(list[i]))) return reading.badNumber(list[i], i);
  return list;
}

function readGrouped(list: ArrayLike<unknown>, width: number, reading: Reading): Floats | undefined {
  const floats = new Float64Array(width * list.length);
  for (let i = 0; i < list.length; i++) {
    const group = list[i];
    if (!isList(group) || group.length !== width) return reading.invalid(`${width} numbers`, group, i);
    for (let j = 0; j < width; j++) {
      const value = group[j];
      if (!isNumber(value)) return reading.badNumber(value, i, j);
      floats[width * i + j] = value;
    }
  }
  return floats;
}

const STRINGIFIED = "expected a list, got what JSON.stringify makes of a typed array. Use toJson";

/** Numbers that come `width` at a time, flat or in lists of that length. */
export function floatsReader(width: number): Reader<Floats> {
  return (value, reading) => {
    if (isRecord(value) && typeof value[0] === "number") return reading.fault("INVALID_FIELD", STRINGIFIED);
    if (!isList(value)) return reading.invalid("a list of numbers", value);
    if (width > 1 && isList(value[0])) return readGrouped(value, width, reading);
    if (value.length % width !== 0) return reading.invalid(`a multiple of ${width} numbers`, value);
    return readFlat(value, reading);
  };
}

export const AN_INDEX = "a whole number, 0 or more";

/** Flat, or in triples as triangles are. */
export const readIndices: Reader<Uint32Array> = (value, reading) => {
  if (value instanceof Uint32Array) return value;
  const width = isList(value) && isList(value[0]) ? 3 : 1;
  const floats = floatsReader(width)(value, reading);
  if (!floats) return undefined;
  const indices = new Uint32Array(floats);
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] !== floats[i]) return reading.invalid(AN_INDEX, floats[i], Math.floor(i / width));
  }
  return indices;
};
