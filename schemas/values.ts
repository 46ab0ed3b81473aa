// The values that documents are made of. A schema's type is the canonical form; its JSON Schema lists every spelling.
import { z } from "zod";
import { EULER_ORDERS } from "../src/core/math/euler.js";
import type { Rows } from "../src/core/math/matrix.js";
import { isGrouped, isIndices, isMatrix, isWeights } from "./bulk-checks.js";

export type Spelling =
  | "matrix"
  | "quaternion"
  | "floats"
  | "pairs"
  | "points"
  | "indices"
  | "weights"
  | "keyed-by-name"
  | "one-or-many"
  | "fcurve";

/** Marks the schemas whose values can be written in several ways. `src/assets/document` has a reader for each mark. */
export const spellings = z.registry<{ spelling: Spelling }>();

export function spelled<Schema extends z.ZodType>(schema: Schema, spelling: Spelling): Schema {
  spellings.add(schema as z.ZodType, { spelling });
  return schema;
}

export type Floats = Float32Array | Float64Array;

/** Vertex `v` has `counts[v]` entries of `groups` and `values`, after those of the vertices before it. */
export interface PackedWeights {
  counts: Uint32Array;
  groups: Uint32Array;
  values: Floats;
}

const NUMBER = { type: "number" } as const;
const INDEX = { type: "integer", minimum: 0 } as const;
const listOf = (items: object, length?: number): object => ({
  type: "array",
  items,
  ...(length && { minItems: length, maxItems: length }),
});

/** Parsing only checks such a value. Its reader in `src/assets/document` also packs it, and says which element is wrong. */
function bulk<Value>(
  spelling: Spelling,
  check: (value: unknown) => boolean,
  jsonSchema: object,
): z.ZodType<Value, Value> {
  return spelled(z.custom<Value>(check).meta({ ...jsonSchema }), spelling);
}

export const matrixSchema = bulk<Rows>("matrix", isMatrix, {
  description: "Four rows of four, three rows of four, or 16 numbers.",
  anyOf: [listOf(listOf(NUMBER, 4), 4), listOf(listOf(NUMBER, 4), 3), listOf(NUMBER, 16)],
});
export const floatsSchema = bulk<Floats>("floats", (value) => isGrouped(value, 1), listOf(NUMBER));
export const pairsSchema = bulk<Floats>("pairs", (value) => isGrouped(value, 2), {
  anyOf: [listOf(NUMBER), listOf(listOf(NUMBER, 2))],
});
export const pointsSchema = bulk<Floats>("points", (value) => isGrouped(value, 3), {
  anyOf: [listOf(NUMBER), listOf(listOf(NUMBER, 3))],
});
export const indicesSchema = bulk<Uint32Array>("indices", isIndices, {
  anyOf: [listOf(INDEX), listOf(listOf(INDEX, 3))],
});
export const weightsSchema = bulk<PackedWeights>("weights", isWeights, {
  description: 'For each vertex `[[group, weight], …]` or `{"Bone": weight}`; or packed, `{counts, groups, values}`.',
  anyOf: [
    listOf({ anyOf: [listOf(listOf(NUMBER, 2)), { type: "object", additionalProperties: NUMBER }] }),
    {
      type: "object",
      required: ["counts", "groups", "values"],
      properties: { counts: { anyOf: [INDEX, listOf(INDEX)] }, groups: listOf(INDEX), values: listOf(NUMBER) },
    },
  ],
});

export const vector2Schema = z.tuple([z.number(), z.number()]);
export const vector3Schema = z.tuple([z.number(), z.number(), z.number()]);
export const vector4Schema = z.tuple([z.number(), z.number(), z.number(), z.number()]);
const quaternionSchema = spelled(vector4Schema.clone(), "quaternion");

export const boneReferenceSchema = z
  .union([z.string(), z.int()])
  .describe("A bone's name, or its `id`, or its index if the bones have no ids.");
export type BoneReference = z.output<typeof boneReferenceSchema>;

export const ROTATION_MODES = ["QUATERNION", "AXIS_ANGLE", ...EULER_ORDERS] as const;
export type RotationMode = (typeof ROTATION_MODES)[number];

export const channelsShape = {
  location: vector3Schema.optional(),
  rotation_mode: z.enum(ROTATION_MODES).optional().describe("Without it, the one rotation that is given decides."),
  rotation_quaternion: quaternionSchema.optional().describe("w, x, y, z unless `conventions` says otherwise."),
  rotation_euler: vector3Schema.optional().describe("Radians about x, y, z."),
  rotation_axis_angle: vector4Schema.optional().describe("The angle in radians, then the axis."),
  scale: vector3Schema.optional(),
};
export type Channels = z.output<z.ZodObject<typeof channelsShape>>;
