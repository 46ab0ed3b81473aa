interface CauseEntry {
  summary: string;
  /** What to do about it, in Blender's terms. */
  fix: string;
  /** What to do where the mistake is in a file, in the words of that format's export dialog. */
  fixIn: Readonly<Record<string, string | undefined>>;
}

const cause = (summary: string, fix: string, fixIn: { gltf?: string; fbx?: string } = {}): CauseEntry => ({
  summary,
  fix,
  fixIn,
});

const exportAgain = (edit: string): string => `Export again. ${edit} since the export, or a tool changed the file.`;

export const TURN_ON_SAMPLING = "Turn on Animation > Sampling Animations in the glTF exporter.";

/** Every mistake that a report can name. A released code keeps its meaning. */
export const CAUSES = {
  // A layer differs, and no detector says why
  PLACEMENT_DIFFERS: cause(
    "The armature or a mesh is in another place, by one offset in every pose.",
    exportAgain("The object was moved, turned or scaled"),
  ),
  MESH_DIFFERS: cause("A mesh has vertices in other places at rest.", exportAgain("The mesh was edited")),
  REST_POSE_DIFFERS: cause(
    "Bones have another rest pose, with inverse binds that fit it.",
    exportAgain("The bones were moved in Edit Mode"),
  ),
  BINDS_DIFFER: cause(
    "Inverse bind matrices do not fit their joints.",
    "Export again, and leave out any tool that changes the skin afterwards.",
  ),
  WEIGHTS_DIFFER: cause("Vertices have other weights.", exportAgain("The weights were painted")),
  KEYS_DIFFER: cause(
    "A clip's keys, or the default pose, have other values.",
    exportAgain("The action or the pose was edited"),
  ),
  SHAPE_KEY_MISMATCH: cause("A morph target differs from its shape key.", exportAgain("The shape key was edited")),
  SOURCE_DIFFERS: cause(
    "The export shares neither its meshes nor its skeleton with the rig.",
    "Export again from this .blend file, or check the export against the one that it was made from.",
  ),

  // Conventions
  TRANSPOSED: cause(
    "The matrices, or their rotation parts, have rows and columns swapped.",
    "Iterating over a `mathutils.Matrix` gives rows. Write `matrix.transposed()` if the reader wants columns, and only then.",
  ),
  QUATERNION_ORDER: cause(
    "Quaternions were written with w at one end and read with w at the other.",
    "Blender's quaternions are w, x, y, z; glTF's and most engines' are x, y, z, w. Reorder them once.",
  ),
  EULER_ORDER: cause(
    "Euler angles were applied in another order than the bone's.",
    "Read each bone's `rotation_mode`, or export `matrix_basis.to_quaternion()` in place of the angles.",
  ),
  ROTATIONS_INVERTED: cause(
    "Each bone turns the opposite way.",
    "Blender's rotations are right-handed and act on column vectors. Remove a stray conjugate, transpose or minus sign.",
  ),
  DEGREES_FOR_RADIANS: cause(
    "Angles in radians were read as degrees, or the reverse.",
    "`rotation_euler` and `rotation_axis_angle` are in radians, though Blender shows degrees. Convert them once.",
  ),
  AXES: cause(
    "The values are in another coordinate system, such as Y up.",
    "Blender is right-handed with Z up. Match the exporter's Up and Forward settings to the reader, or declare the export's `conventions.axes`.",
    {
      gltf: "glTF is always Y up. Turn on Transform > +Y Up in the glTF exporter, and let no later tool turn the model again.",
      fbx: "In the FBX exporter, under Transform, check that Use Space Transform is on, so that the file is in the axes that it states.",
    },
  ),
  BONE_AXES: cause(
    "The bones are in the right places, but point along another of their own axes.",
    "Blender's bones point along Y. Set the exporter's Primary Bone Axis to Y and its Secondary to X, or turn the inverse binds too.",
    { gltf: "Write the inverse bind matrices from the same joint axes as the nodes." },
  ),
  UNIT_SCALE: cause(
    "The values are in another unit of length.",
    "Check the scene's Unit Scale and the exporter's Scale, or declare the export's `conventions.meters_per_unit`.",
    {
      gltf: "glTF is in metres. Look for a scale on the file's root node, or in a tool that ran after the export.",
      fbx: "In the FBX exporter, under Transform, check that Scale is 1 and that Apply Unit is on.",
    },
  ),
  TRANSLATION_SCALED: cause(
    "The animated translations are in another unit of length than the mesh.",
    "Convert the translation keys by the same factor as the mesh and the bind pose. Look for a unit conversion that reaches only one of them.",
  ),
  BONE_ORDER: cause(
    "Some bones have the values of other bones.",
    "Pair bones by name. `pose.bones`, `data.bones` and `vertex_groups` can each have a different order.",
    {
      gltf: "A skin's `joints`, its inverse bind matrices and the vertices' joint indices must share one order, and each animation channel must name its own node. Look for a tool that reorders one of them.",
    },
  ),

  // Spaces
  PARENT_RELATIVE: cause(
    "A bone's values are relative to its parent where they should not be, or the reverse.",
    "`PoseBone.matrix` is in armature space. Relative to the parent it is `parent.matrix.inverted() @ bone.matrix`.",
  ),
  MULTIPLY_ORDER: cause(
    "A bone's matrices were multiplied in the wrong order.",
    "With column vectors the pose is `parent.matrix @ rest_in_parent @ matrix_basis`. With row vectors, reverse all three.",
  ),
  OBJECT_TRANSFORM_MISSING: cause(
    "The armature object's own transform was left out.",
    "Multiply by `armature.matrix_world`, or use Object > Apply > All Transforms before exporting.",
    {
      gltf: "Use Object > Apply > All Transforms on the armature before exporting, or keep the armature's node in the file.",
      fbx: "Use Object > Apply > All Transforms on the armature before exporting, or keep the armature's node in the file.",
    },
  ),
  OBJECT_TRANSFORM_DOUBLED: cause(
    "The armature object's own transform was applied once too often.",
    "Put `armature.matrix_world` on the root node or into the bones, and not both.",
    {
      gltf: "Use Object > Apply > All Transforms on the armature and its meshes before exporting.",
      fbx: "Use Object > Apply > All Transforms on the armature and its meshes before exporting.",
    },
  ),
  MESH_TRANSFORM_MISSING: cause(
    "The mesh was skinned as if it had no transform of its own.",
    "Take vertices into armature space with `armature.matrix_world.inverted() @ mesh.matrix_world`, or apply the mesh's transform.",
    {
      gltf: "Use Object > Apply > All Transforms on the mesh before exporting.",
      fbx: "Use Object > Apply > All Transforms on the mesh before exporting.",
    },
  ),
  MESH_MOTION_IGNORED: cause(
    "A skinned mesh's object moves relative to its armature in Blender, and in the export only the joints move it.",
    "Animate a bone in place of the mesh object. An engine ignores the transform of a skinned mesh.",
  ),
  ATTACHED_AT_HEAD: cause(
    "An object that is parented to a bone hangs from the bone's head.",
    "Blender hangs it from the tail. Move it by the bone's `length` along the bone's Y.",
  ),
  ATTACHMENT_LOST: cause(
    "A mesh that is parented to a bone is not a child of its joint.",
    "Export that bone and keep the objects' hierarchy, or skin the mesh to the bone with a weight of 1.",
    {
      gltf: "Export that bone and turn off Flatten Object Hierarchy, or skin the mesh to the bone with a weight of 1.",
    },
  ),
  ATTACHMENT_OFFSET: cause(
    "A mesh that is parented to a bone follows it, with one wrong offset on every frame.",
    "Carry the mesh's `matrix_parent_inverse`, or skin the mesh to its bone with a weight of 1.",
    {
      gltf: "Skin the mesh to its bone with a weight of 1, in place of parenting it to the bone.",
      fbx: "Skin the mesh to its bone with a weight of 1, in place of parenting it to the bone.",
    },
  ),
  INVERSE_BIND_MISSING: cause(
    "Vertices were multiplied by the bones' poses without the inverse of their rests.",
    "Skin with `pose_bone.matrix @ bone.matrix_local.inverted()`.",
    {
      gltf: "Give the skin its `inverseBindMatrices`: for each joint, the inverse of its matrix in the bind pose. Blender writes them, so look at any tool that ran after it.",
    },
  ),
  SKIN_SHARED: cause(
    "Linked duplicates share one skin in an FBX, so they all lie where one of them was bound.",
    "Use Object > Relations > Make Single User > Object & Data on the duplicates, and export again.",
  ),
  SKINNED_TWICE: cause(
    "Vertices that were already posed were skinned again.",
    "Export the mesh with its Armature modifier off, or with the armature in Rest Position. Remove any second Armature modifier.",
  ),

  // Blender's rules
  INHERIT_FLAGS_IGNORED: cause(
    "Inherit Rotation, Inherit Scale or Local Location was ignored.",
    "Engines have no such flags. Export `parent.matrix.inverted() @ bone.matrix` at each frame, in place of `matrix_basis`.",
  ),
  CONNECTED_LOCATION_APPLIED: cause(
    "The location of a connected bone was applied. Blender ignores it.",
    "Skip `location` where `use_connect` is set, or clear it and delete its curves.",
  ),
  OLD_BLENDER_RULES: cause(
    "The values follow the rules of an older Blender.",
    "Read `PoseBone.matrix` in place of computing it with an old formula. If the rig is from that version, set `blender_version`.",
  ),
  SHEAR_LOST: cause(
    "A bone is sheared relative to its parent, and was stored as location, rotation and scale.",
    "Scale the parent evenly, set the bone's Inherit Scale to Full, or export with `flatten`.",
  ),
  SCALE_DROPPED: cause(
    "The bones' scale was left out.",
    "Export the scale channels. If the format has none, use shape keys or move the bones in place of scaling them.",
  ),
  CONSTRAINTS_IGNORED: cause(
    "Constraints or IK were not evaluated.",
    "Turn on the exporter's sampling, or use Pose > Animation > Bake Action with Visual Keying.",
    {
      gltf: TURN_ON_SAMPLING,
      fbx: "Use Pose > Animation > Bake Action with Visual Keying before exporting.",
    },
  ),
  BBONES_IGNORED: cause(
    "Bendy Bones were skinned as straight bones.",
    "Engines have no B-Bones. Replace each with a chain of bones, or set its Segments to 1 to see what the engine shows.",
  ),
  PRESERVE_VOLUME_IGNORED: cause(
    "A mesh with Preserve Volume was skinned linearly.",
    "Turn off Preserve Volume on the Armature modifier and add twist bones, or use dual-quaternion skinning in the engine.",
  ),
  SHAPE_KEYS_IGNORED: cause(
    "Shape keys were left out.",
    "Export the shape keys with their values and curves. Blender's exporters drop them when they apply other modifiers.",
  ),
  ENVELOPES_IGNORED: cause(
    "Bone envelopes were left out of the skinning.",
    "Engines have only weights. Use Weights > Assign from Bone Envelopes, then turn off Bone Envelopes on the modifier.",
  ),
  MODIFIER_MASK_IGNORED: cause(
    "The Armature modifier's vertex group, which limits its effect, was ignored.",
    "Clear the modifier's Vertex Group, and weight what should stay to a bone that never moves.",
  ),
  MODIFIERS_NOT_APPLIED: cause(
    "A modifier shapes the mesh in Blender, and the export has the mesh without it.",
    "Turn on the exporter's Apply Modifiers, or apply the modifier in Blender before exporting.",
  ),
  MESH_SIMPLIFIED: cause(
    "An optimiser removed vertices from a mesh and kept its shape at rest.",
    "Turn off the optimiser's mesh simplification, such as with `--simplify false` in gltf-transform.",
  ),

  // Weights
  SKIN_MISSING: cause(
    "The joints move, but the mesh is not bound to them.",
    "Export the mesh with its skin: its joints, weights and inverse bind matrices. The armature must be exported with it.",
    {
      gltf: "Export the armature with the mesh, and check that Data > Skinning is on. The exporter skins only a child of the armature that has an Armature modifier.",
      fbx: "Export the armature with the mesh: Include > Object Types must have Armature. The exporter skins only a mesh that has an Armature modifier.",
    },
  ),
  NON_DEFORMING_BONES_USED: cause(
    "Weights on bones with Deform off were used. Blender ignores them.",
    "Delete those vertex groups, or turn on the exporter's Deformation Bones Only.",
    { fbx: "Delete those vertex groups, or turn on Armature > Only Deform Bones in the FBX exporter." },
  ),
  WEIGHTS_NOT_NORMALIZED: cause(
    "Weights were used without dividing them by their sum.",
    "Use Weights > Normalize All, or divide each vertex's weights by the sum of those on deforming bones.",
  ),
  INFLUENCES_TRUNCATED: cause(
    "Only some of each vertex's weights were kept.",
    "Use Weights > Limit Total, then Normalize All, so that Blender shows what the engine will; or export all influences.",
    {
      gltf: "Use Weights > Limit Total, then Normalize All, so that Blender shows what the engine will. If the engine takes more weights, turn on Data > Skinning > Include All Bone Influences.",
      fbx: "Use Weights > Limit Total, then Normalize All, so that Blender shows what the file does.",
    },
  ),
  UNWEIGHTED_COLLAPSED: cause(
    "Vertices without weights collapsed to the origin, or followed the first bone. Blender leaves them in place.",
    "Find them with Select > Select All by Trait > Ungrouped Vertices and weight them, or bind them to a joint that never moves.",
  ),

  // Time
  FRAME_OFFSET: cause(
    "The motion is shifted in time.",
    "Frame f is at f ÷ fps seconds, so frame 1 is not at zero. Start the action at frame 0, or give `time_offset`.",
  ),
  FRAME_RATE: cause(
    "The motion runs at another frame rate.",
    "Turn frames into seconds with the scene's `render.fps / render.fps_base`, and give the rig the same `fps`.",
    {
      gltf: "Export at the scene's frame rate, with its Base at 1: some exporters ignore the Base. Then check the rate in any tool that runs afterwards.",
      fbx: "Export at the scene's frame rate, with its Base at 1: some exporters ignore the Base. Then check the rate in any tool that runs afterwards.",
    },
  ),
  TRACK_MISSING: cause(
    "A channel that moves in the action has no track in the export, or a constant one.",
    "Export every animated channel, with the animation sampled, and check that no later tool removes tracks.",
    {
      gltf: "Look for a step that removes tracks, such as root-motion extraction or an optimiser. Blender's exporter writes every channel that an action moves.",
      fbx: "In the FBX exporter, under Animation, set Simplify to 0. All Actions and NLA Strips key only the armature in its clips, so parent other objects to their bones. Then look for a later step that removes tracks.",
    },
  ),
  KEYS_THINNED: cause(
    "The export has too few keys: it is right at each key, and drifts between them.",
    "Keep a key at every frame: turn off key reduction in the exporter and in any optimiser that follows it.",
    {
      gltf: "Set Animation > Sampling Rate to 1 in the glTF exporter, and turn off key reduction in any optimiser that runs after it.",
      fbx: "In the FBX exporter, under Animation, Simplify must be 0 and Sampling Rate 1. Lower whichever is higher.",
    },
  ),
  KEYS_AS_LINEAR: cause(
    "The action's keys were joined by straight lines, ignoring their interpolation.",
    "Sample the action at every frame, or set the keys' interpolation to Linear.",
    {
      gltf: "Turn on Animation > Sampling Animations in the glTF exporter, and turn off key reduction in any optimiser that runs after it.",
    },
  ),
  INTERPOLATED_IN_ARMATURE_SPACE: cause(
    "Between keys, the bones' armature-space matrices were blended.",
    "Blend each bone's location, rotation and scale relative to its parent, then multiply down the hierarchy.",
  ),
  SAMPLED_AT_WHOLE_FRAMES: cause(
    "The motion was sampled at whole frames and is interpolated linearly, so it differs between the samples.",
    "For more samples, stretch the action and raise the frame rate. Allow this cause if only the samples matter.",
  ),
  UNKEYED_CHANNELS_DIFFER: cause(
    "Channels that the action does not key hold other values, such as the rest pose or another action's.",
    "Key these channels in every action, or clear the pose before exporting each one.",
    {
      gltf: "Key these channels in every action. If they hold the pose of another action, Animation > Armature > Reset Pose Bones Between Actions in the glTF exporter also helps.",
      fbx: "Key these channels in every action. The FBX exporter does not reset the pose between actions.",
    },
  ),
} as const satisfies Record<string, CauseEntry>;

export type CauseCode = keyof typeof CAUSES;

/** The causes that say only where the two sides differ, which mostly means that the export is out of date. */
export const LAYER_CAUSES: readonly CauseCode[] = [
  "PLACEMENT_DIFFERS",
  "MESH_DIFFERS",
  "REST_POSE_DIFFERS",
  "BINDS_DIFFER",
  "WEIGHTS_DIFFER",
  "KEYS_DIFFER",
  "SHAPE_KEY_MISMATCH",
  "SOURCE_DIFFERS",
];

/** `format` is the name of the export's format, if there is an export. */
export const fixFor = (code: CauseCode, format = ""): string => CAUSES[code].fixIn[format] ?? CAUSES[code].fix;
