import { z } from "zod";
import { documentSchema } from "./document.js";
import { packedOf, SPACES } from "./expected.js";
import { float32sSchema, problemSchema, reportSchema } from "./report.js";
import { channelsShape, vector3Schema, vector4Schema } from "./values.js";

const rowsSchema = z.tuple([vector4Schema, vector4Schema, vector4Schema, vector4Schema]).describe("Four rows.");

const boneIdentityShape = { name: z.string(), id: z.int().optional() };

const boneReplySchema = z.object({
  ...boneIdentityShape,
  matrix: rowsSchema.optional().describe("Bone to armature: Blender's `PoseBone.matrix`."),
  matrix_world: rowsSchema.optional().describe("Bone to world."),
  matrix_parent: rowsSchema.optional().describe("Bone to its posed parent."),
  matrix_skin: rowsSchema.optional().describe("Rest to pose, in armature space."),
  head: vector3Schema.optional().describe("In armature space."),
  tail: vector3Schema.optional().describe("In armature space."),
});
export type BoneReply = z.output<typeof boneReplySchema>;

const meshReplySchema = z.object({
  name: z.string(),
  positions: float32sSchema.optional(),
  normals: float32sSchema.optional(),
  bounds: z.object({ min: vector3Schema, max: vector3Schema }).optional(),
});
export type MeshReply = z.output<typeof meshReplySchema>;

export const poseReplySchema = z.object({
  action: z.string().optional().describe("Given if the rig has several."),
  frame: z.number().optional(),
  space: z.enum(SPACES).optional().describe("Of `positions`, `normals` and `bounds`. Given unless it is `world`."),
  bones: z.array(boneReplySchema).optional().describe("In the request's order. Absent with `layout=packed`."),
  packed: packedOf(float32sSchema)
    .optional()
    .describe("With `layout=packed`: 16 numbers a bone, column-major; 3 for `head` and `tail`."),
  objects: z.array(z.object({ name: z.string(), matrix_world: rowsSchema })),
  meshes: z.array(meshReplySchema),
});
export type PoseReply = z.output<typeof poseReplySchema>;

export const reconstructReplySchema = poseReplySchema.extend({ verification: reportSchema });
export type ReconstructReply = z.output<typeof reconstructReplySchema>;

export const sampleReplySchema = z.object({ frames: z.array(poseReplySchema), verification: reportSchema });

export const streamItemSchema = z
  .union([poseReplySchema, z.object({ verification: reportSchema }), z.object({ problem: problemSchema })])
  .describe("A pose for each frame, then `verification`, or `problem` if the stream failed midway.");

export const statusSchema = z.object({ status: z.literal("ok") });

export const basisReplySchema = z.object({
  bones: z.array(z.object({ ...boneIdentityShape, matrix_basis: rowsSchema, ...channelsShape })),
  verification: reportSchema,
});
export type BasisReply = z.output<typeof basisReplySchema>;

/** A rig document that can be posted again as it is. */
export const rigReplySchema = documentSchema.extend({ verification: reportSchema });
export type RigReply = z.output<typeof rigReplySchema>;
