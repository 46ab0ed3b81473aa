import { isIndex, isList, isNumber, isRecord } from "../../../../schemas/bulk-checks.js";
import type { MeshGeometry } from "../../../../schemas/objects.js";
import { foldSpelling } from "../../../../schemas/options.js";
import type { PackedWeights } from "../../../../schemas/values.js";
import { quote } from "../../../core/issues/wording.js";
import { AN_INDEX, floatsReader, readIndices } from "./bulk.js";
import { reportUnknown } from "./object-reader.js";
import type { Reader, Reading } from "./reading.js";

const PACKED_KEYS = ["counts", "groups", "values"];
const A_WEIGHT = "a weight of 0 or more";

function readPacked(value: Record<string, unknown>, reading: Reading): PackedWeights | undefined {
  const fields = new Map<string, unknown>();
  for (const [written, field] of Object.entries(value)) {
    const key = foldSpelling(written);
    if (!PACKED_KEYS.includes(key)) reportUnknown(written, PACKED_KEYS, value, reading);
    else if (fields.has(key)) reading.fault("DUPLICATE_KEY", `given again as ${quote(written)}`, key);
    fields.set(key, field);
  }
  const groups = reading.within("groups", readIndices, fields.get("groups"));
  const values = reading.within("values", floatsReader(1), fields.get("values"));
  if (!groups || !values) return undefined;
  if (values.length !== groups.length) return reading.invalid(`${groups.length}, one a group`, values, "values");
  for (let i = 0; i < values.length; i++) if (values[i] < 0) return reading.invalid(A_WEIGHT, values[i], "values", i);

  const given = fields.get("counts");
  const isEven = isIndex(given) && groups.length % given === 0;
  if (!isEven && !isList(given)) return reading.invalid(`a list, or a divisor of ${groups.length}`, given, "counts");
  const counts = isEven
    ? new Uint32Array(groups.length / given).fill(given)
    : reading.within("counts", readIndices, given);
  if (!counts) return undefined;
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (total !== groups.length) return reading.invalid(`counts that sum to ${groups.length}`, total, "counts");
  return { counts, groups, values };
}

function readPerVertex(vertices: ArrayLike<unknown>, reading: Reading): PackedWeights | undefined {
  const counts = new Uint32Array(vertices.length);
  let total = 0;
  for (let vertex = 0; vertex < vertices.length; vertex++) {
    const entry = vertices[vertex];
    if (!Array.isArray(entry) && !isRecord(entry)) {
      return reading.invalid('[[group, weight], …] or {"Bone": weight}', entry, vertex);
    }
    counts[vertex] = Array.isArray(entry) ? entry.length : Object.keys(entry).length;
    total += counts[vertex];
  }

  const packed = { counts, groups: new Uint32Array(total), values: new Float64Array(total) };
  const names = new Map<string, number>();
  let numbered = false;
  let at = 0;
  for (let vertex = 0; vertex < vertices.length; vertex++) {
    const entry = vertices[vertex] as unknown[] | Record<string, unknown>;
    const pairs = Array.isArray(entry) ? entry : Object.entries(entry);
    for (let i = 0; i < pairs.length; i++, at++) {
      const pair = pairs[i];
      if (!Array.isArray(pair) || pair.length !== 2) return reading.invalid("[group, weight]", pair, vertex, i);
      const group: unknown = pair[0];
      const weight: unknown = pair[1];
      if (!isNumber(weight)) return reading.badNumber(weight, vertex);
      if (weight < 0) return reading.invalid(A_WEIGHT, weight, vertex);
      packed.values[at] = weight;
      if (typeof group === "string") {
        if (!names.has(group)) names.set(group, names.size);
        packed.groups[at] = names.get(group) as number;
      } else if (isIndex(group)) {
        packed.groups[at] = group;
        numbered = true;
      } else return reading.invalid(`a group's name, or ${AN_INDEX}`, group, vertex, i, 0);
    }
  }
  if (names.size === 0) return packed;
  if (numbered) return reading.fault("INVALID_FIELD", "some groups are numbers and some are names; use one kind");
  reading.weightNames.set(packed, [...names.keys()]);
  return packed;
}

export const readWeights: Reader<PackedWeights> = (value, reading) => {
  if (Array.isArray(value)) return readPerVertex(value, reading);
  if (isRecord(value)) return readPacked(value, reading);
  return reading.invalid("a list with an entry a vertex, or {counts, groups, values}", value);
};

/** Renumbers weights that were given by name to the mesh's groups, adding the names that it lacks. */
export function adoptWeightNames(mesh: MeshGeometry, reading: Reading): void {
  const { weights } = mesh;
  const names = weights && reading.weightNames.get(weights);
  if (!weights || !names) return;
  const groups = mesh.vertex_groups ?? [];
  const known = new Map(groups.map((name, index) => [name, index]));
  const renumbered = names.map((name) => known.get(name) ?? groups.push(name) - 1);
  weights.groups = weights.groups.map((group) => renumbered[group]);
  mesh.vertex_groups = groups;
}
