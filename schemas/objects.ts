import { z } from "zod";
import { boneSchema } from "./bone.js";
import { curveSchema } from "./curve.js";
import {
  boneReferenceSchema,
  channelsShape,
  floatsSchema,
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
  parent_bone_head_tail_factor: z.number().optional().describe("Where along that bone it hangs. Default: 1, the tail."),
  matrix_parent_inverse: matrixSchema.optional(),
  matrix_basis: matrixSchema.optional(),
  matrix_basis_at_rest: matrixSchema
    .optional()
    .describe("If another armature's pose moves it: its basis with that armature at rest. Only `verify` reads it."),
  ...channelsShape,
};
export type ObjectPlacement = z.output<z.ZodObject<typeof placementShape>>;

export const armatureSchema = z.object({
  name: z.string().default("Armature"),
  ...placementShape,
  pose_position: z
    .enum(["POSE", "REST"])
    .optional()
    .describe("As the file was saved. The rig is posed either way, but REST freezes some exporters' clips."),
  excluded: z
    .boolean()
    .optional()
    .describe("Whether it is in no view layer of the open scene. Beside other armatures, an export may then lack it."),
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
  vertices: indicesSchema
    .optional()
    .describe("Those that `positions` lists, rising. The others are as in the first key, or else in the mesh."),
  value: z.number().optional(),
  relative_key: z.string().optional().describe("Default: the first key."),
  vertex_group: z.string().optional(),
  mute: z.boolean().optional(),
  slider_min: z.number().optional(),
  slider_max: z.number().optional(),
});
export type DocumentShapeKey = z.output<typeof shapeKeySchema>;

const geometryShape = {
  positions: pointsSchema.describe("What the Armature modifier is given, flat or in triples."),
  triangles: indicesSchema.optional().describe("Three vertex indices a triangle."),
  corner_normals: pointsSchema.optional().describe("The basis shape's shading normals, one a triangle corner."),
  uvs: pairsSchema.optional().describe("Two numbers a triangle corner."),
  materials: z.array(z.string()).optional(),
  triangle_materials: indicesSchema.optional().describe("An index into `materials` for each triangle."),
  vertex_groups: z.array(z.string()).optional().describe("Left out, group i is bone i."),
  weights: weightsSchema.optional(),
  shape_keys: z.array(shapeKeySchema).optional().describe("The first is the basis."),
};
const geometrySchema = z.object(geometryShape);
export type MeshGeometry = z.output<typeof geometrySchema>;

const stackEntrySchema = z.object({
  name: z.string(),
  type: z.string().describe("Blender's own, such as MIRROR."),
  stage: z.enum(["BEFORE", "AFTER"]).describe("Relative to the Armature modifier. On a rigid mesh, BEFORE."),
});
export type StackEntry = z.output<typeof stackEntrySchema>;

const finalPoseSchema = z.object({
  action: z.string().optional().describe("Left out, with `frame`, for the still pose."),
  frame: z.number().optional(),
  positions: pointsSchema.describe("In the world, one a vertex of `applied`, or of the mesh if there is no `applied`."),
});
export type FinalPose = z.output<typeof finalPoseSchema>;

/** It holds positions in Blender's axes and units, so whatever changes the mesh or its motion must drop it. */
const modifierStackSchema = z.object({
  modifiers: z.array(stackEntrySchema).describe("Those that can shape the mesh, in their order."),
  unmodified: geometrySchema.optional().describe("The mesh without its modifiers, if that differs."),
  applied: geometrySchema
    .optional()
    .describe("The mesh with every modifier applied and no skinning, if some follow the Armature modifier."),
  final_poses: z
    .array(finalPoseSchema)
    .optional()
    .describe("What Blender shows, if a modifier can move the surface after the skinning, or over time."),
  topology_changes: z
    .boolean()
    .optional()
    .describe("Whether some poses are missing from `final_poses` because the modifiers make other faces there."),
});

export const meshSchema = z.object({
  name: z.string(),
  ...placementShape,
  ...geometryShape,
  normals: pointsSchema.optional(),
  omitted: z
    .array(z.enum(["textures", "uv_maps", "colors"]))
    .optional()
    .describe("What its source has and a document cannot: image textures, further UV maps, colour attributes."),
  inverse_bind_matrices: z
    .array(matrixSchema)
    .optional()
    .describe("One a group, from mesh space to bone space, in place of the rest's."),
  modifier: z
    .object({
      use_vertex_groups: z.boolean().optional(),
      use_bone_envelopes: z.boolean().optional(),
      use_deform_preserve_volume: z.boolean().optional(),
      volume_shares: floatsSchema
        .optional()
        .describe("With Preserve Volume: for each vertex, from 0 for linear skinning to 1. An FBX can have these."),
      scales_in_mesh_space: z
        .boolean()
        .optional()
        .describe("With Preserve Volume: scale is blended about the mesh's origin, as in an FBX, not about each bone."),
      vertex_group: z.string().optional(),
      invert_vertex_group: z.boolean().optional(),
    })
    .optional()
    .describe("The Armature modifier's settings. A mesh with neither this nor `weights` is rigid."),
  stack: modifierStackSchema.optional().describe("Its other modifiers in Blender. Left out, they are not known."),
  skinned_by_parent: z.boolean().optional().describe("Whether the parent type Armature skins it, and no modifier."),
  hide_viewport: z.boolean().optional().describe("Whether Blender's viewport does not show it, for whatever reason."),
  disabled: z.boolean().optional().describe("Whether it, or its collection, is set to Disable in Viewports."),
  object_type: z.enum(["CURVE", "SURFACE", "FONT"]).optional().describe("Its type in Blender, if that is not MESH."),
  shared_data: z.string().optional().describe("The name of its mesh data, if another mesh here has the same."),
  hide_render: z.boolean().optional().describe("Whether Blender does not render it."),
  helper: z.boolean().optional().describe("Whether it is a cage, cutter or target that is not itself drawn."),
});
export type DocumentMesh = z.output<typeof meshSchema>;
