import { fromRows, product, type Rows, toRows } from "../../../core/math/matrix.js";
import type { CoordinateChange } from "../../../core/model/coordinate-change.js";

type Mappers<Entry> = { [Key in keyof Entry]?: (value: NonNullable<Entry[Key]>) => Entry[Key] };

/** A copy of the entry in which each named field that it has is mapped. */
export function mapFields<Entry extends object>(entry: Entry, mappers: NoInfer<Mappers<Entry>>): Entry {
  const mapped = { ...entry };
  for (const key of Object.keys(mappers) as (keyof Entry)[]) {
    const value = entry[key];
    const mapper = mappers[key];
    if (mapper && value !== undefined && value !== null) mapped[key] = mapper(value);
  }
  return mapped;
}

/** `M` to `C × M × C⁻¹`. */
export const conjugateRows =
  (change: CoordinateChange) =>
  (rows: Rows): Rows =>
    toRows(change.conjugate(fromRows(rows)));

/** `M` to `C × M`. */
export const carryRows =
  (change: CoordinateChange) =>
  (rows: Rows): Rows =>
    toRows(product(change.matrix, fromRows(rows)));
