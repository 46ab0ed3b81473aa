import { z } from "zod";
import { boneSchema } from "./bone.js";
import { curveSchema } from "./curve.js";
import {
  boneReferenceSchema,
  channelsShape,
  indicesSchema,
  matrixSchema,
  pairsSchema,
  pointsSchema,
  spelled,
  weightsSchema,
} from "./values.js";

const placementShape = {
  matrix_world: matrixSchema.optional().describe("In place of a parent, a basis and channels."),
  parent: z.string().nullish().describe("The name of the armature, a mesh or an object."),
  parent_bone: boneReferenceSchema.optional(),
  matrix_parent_inverse: matrixSchema.optional(),
  matrix_basis: matrixSchema.optional(),
  ...channelsShape,
};
export type Placement = z.output<z.ZodObject<typeof placementShape>>;

export const armatureSchema = z.object({
  name: z.string().default("Armature"),
  ...placementShape,
  ik_solver: z.enum(["LEGACY", "ITASC"]).optional().describe("Default: LEGACY, Blender's standard solver."),
  bones: spelled(z.array(boneSchema), "keyed-by-name").describe("A list in any order, or an object keyed by name."),
});

export const objectSchema = z.object({
  name: z.string(),
  ...placementShape,
  curve: curveSchema.optional().describe("For Spline IK to follow."),
});
export type DocumentObject = z.output<typeof objectSchema>;

const shapeKeySchema = z.object({
  name: z.string(),
  positions: pointsSchema.describe("Absolute, not offsets."),
  value: z.number().optional(),
  relative_key: z.string().optional().describe("Default: the first key."),
  vertex_group: z.string().optional(),
  mute: z.boolean().optional(),
  slider_min: z.number().optional(),
  slider_max: z.number().optional(),
});

export const meshSchema = z.object({
  name: z.string(),
  ...placementShape,
  positions: pointsSchema.describe("What the Armature modifier is given, flat or in triples."),
  normals: pointsSchema.optional(),
  triangles: indicesSchema.optional().describe("Three vertex indices a triangle."),
  uvs: pairsSchema.optional().describe("Two numbers a triangle corner."),
  materials: z.array(z.string()).optional(),
  triangle_materials: indicesSchema.optional().describe("An index into `materials` for each triangle."),
  vertex_groups: z.array(z.string()).optional().describe("Left out, group i is bone i."),
  weights: weightsSchema.optional(),
  inverse_bind_matrices: z
    .array(matrixSchema)
    .optional()
    .describe("One a group, from mesh space to bone space, in place of the rest's."),
  modifier: z
    .object({
      use_vertex_groups: z.boolean().optional(),
      use_bone_envelopes: z.boolean().optional(),
      use_deform_preserve_volume: z.boolean().optional(),
      vertex_group: z.string().optional(),
      invert_vertex_group: z.boolean().optional(),
    })
    .optional()
    .describe("The Armature modifier's settings. A mesh with neither this nor `weights` is rigid."),
  shape_keys: z.array(shapeKeySchema).optional().describe("The first is the basis."),
});
export type DocumentMesh = z.output<typeof meshSchema>;
