import { z } from "zod";
import { boneReferenceSchema, floatsSchema, matrixSchema, pointsSchema, spelled, vector3Schema } from "./values.js";

export const SPACES = ["world", "armature", "object"] as const;
export type SpaceName = (typeof SPACES)[number];

/** A flat list for each output of the bones. */
export const packedOf = <List extends z.ZodType>(list: List) =>
  z
    .object({ matrix: list, matrix_world: list, matrix_parent: list, matrix_skin: list, head: list, tail: list })
    .partial();

const expectedBoneSchema = z.object({
  name: boneReferenceSchema.optional(),
  id: z.int().optional().describe("It wins over `name`."),
  matrix: matrixSchema.optional(),
  matrix_world: matrixSchema.optional(),
  matrix_parent: matrixSchema.optional(),
  matrix_skin: matrixSchema.optional(),
  head: vector3Schema.optional(),
  tail: vector3Schema.optional(),
});
export type ExpectedBone = z.output<typeof expectedBoneSchema>;

const expectedObjectSchema = z.object({ name: z.string(), matrix_world: matrixSchema.optional() });

const expectedMeshSchema = expectedObjectSchema.extend({
  positions: pointsSchema.optional(),
  normals: pointsSchema.optional(),
  bounds: z.object({ min: vector3Schema, max: vector3Schema }).optional(),
});

export const expectedPoseSchema = z.object({
  action: z.string().optional(),
  frame: z.number().optional(),
  space: z.enum(SPACES).optional().describe("Of `positions`, `normals` and `bounds`. Default: world."),
  bones: spelled(z.array(expectedBoneSchema), "keyed-by-name").optional(),
  packed: packedOf(floatsSchema)
    .optional()
    .describe("In place of `bones`, as `layout=packed` gives it: every bone in the document's order, column-major."),
  objects: spelled(z.array(expectedObjectSchema), "keyed-by-name").optional(),
  meshes: spelled(z.array(expectedMeshSchema), "keyed-by-name").optional(),
  verification: z.unknown().optional().describe("Ignored, so that a reply can be pasted here."),
});
export type ExpectedPose = z.output<typeof expectedPoseSchema>;
