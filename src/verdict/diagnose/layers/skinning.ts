// What is left when the export has all the source's values: the things that Blender does to a mesh, and a file cannot.

import { mat4 } from "gl-matrix";
import { quote } from "../../../core/issues/wording.js";
import { createMatrixList, inverseOf, product } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { weightedBones } from "../../pairing/bind-pose.js";
import type { Pairing } from "../../pairing/pairing.js";
import type { Blamed } from "../accounts.js";
import { linearSkinning, straightSkinning } from "../causes/skinning.js";
import { blaming, fault } from "../fault.js";
import { editKeys, editSkinned } from "../mistakes/mesh-edits.js";
import type { Stages } from "../mistakes/mistake.js";
import { FAULTS } from "./faults.js";

/** A fault that is made on the source, since the export has no value to mend. */
type SkinningFault = Stages & Blamed;

function keysLeftOut({ shapeKeys, original }: Pairing, mesh: Mesh): SkinningFault[] {
  const lost = shapeKeys.filter(({ source, target }) => source === mesh && !target).map(({ key }) => key);
  const fix = original.meshes[mesh.index].entry.stack?.modifiers.length
    ? "Blender's exporters drop a mesh's shape keys when they apply its modifiers. Apply the modifiers to each shape key in Blender, or remove them."
    : "Export the mesh with its shape keys, and check that no later step removes them.";
  const named = fault("SHAPE_KEYS_IGNORED", (at) => `The export lacks shape keys of ${at.meshes}: ${at.parts}.`, {
    fix,
  });
  const rig = editKeys(({ slot }) => (lost.some((key) => key.slot === slot) ? { muted: true } : {}));
  return lost.length > 0 ? [{ fault: named, rig, blamed: blaming("shape_key", lost) }] : [];
}

/** Blender deforms a mesh wherever its object is. In a file, only the joints move a skinned mesh. */
function motionIgnored({ source }: Pairing, mesh: Mesh): SkinningFault {
  const toArmature = product(inverseOf(source.armatureToWorld), source.meshToWorld(mesh));
  const { parent, parentBone } = source.rig.objects[mesh.object];
  const isChild = parent === ARMATURE && parentBone === NONE;
  const fix = `Parent ${quote(mesh.name)} to the armature object itself, so that Blender shows what the export does.`;
  const how = "moves relative to its armature, and in the export only its joints move it";
  return {
    fault: fault("MESH_MOTION_IGNORED", (at) => `In Blender ${at.meshes} ${how}.`, isChild ? {} : { fix }),
    blamed: [],
    placement: ({ pose }) =>
      mat4.multiply(pose.objectToWorld.at[mesh.object], pose.objectToWorld.at[ARMATURE], toArmature),
  };
}

/** A mesh that was bound anew in another pose bends in another way between its joints. */
function boundElsewhere({ meshes, source }: Pairing, mesh: Mesh): SkinningFault[] {
  const paired = meshes.find(({ binding, pairs }) => binding && pairs.some((pair) => pair.source === mesh));
  const rebound = paired?.pairs.find((pair) => pair.source === mesh)?.rebound;
  if (!rebound) return [];
  const inverseBinds = createMatrixList(mesh.groupBones.length);
  for (const [group, bone] of mesh.groupBones.entries()) {
    if (bone === NONE) continue;
    const boneToWorld = paired.binding?.boneToWorld.get(bone) ?? source.restToWorld(bone);
    inverseBinds.at[group].set(product(inverseOf(boneToWorld), source.meshToWorld(mesh)));
  }
  const { positions, shapeKeys } = rebound;
  const rig = editSkinned(({ index }) => (index === mesh.index ? { positions, shapeKeys, inverseBinds } : {}));
  return [{ fault: FAULTS.REST_POSE_DIFFERS, rig, blamed: [] }];
}

export function skinningFaults(pairing: Pairing, mesh: Mesh): SkinningFault[] {
  const { rig } = pairing.source;
  if (!mesh.modifier) return keysLeftOut(pairing, mesh);
  const reached = mesh.modifier.usesEnvelopes ? rig.bendyBones.keys() : weightedBones(rig, [mesh]);
  const bendy = [...reached].filter((bone) => rig.bendyBones.has(bone)).map((bone) => rig.skeleton.bones[bone]);
  return [
    ...boundElsewhere(pairing, mesh),
    ...keysLeftOut(pairing, mesh),
    ...(bendy.length > 0
      ? [{ ...straightSkinning, fault: FAULTS.BBONES_IGNORED, blamed: blaming("bone", bendy) }]
      : []),
    ...(mesh.modifier.preservesVolume
      ? [{ ...linearSkinning, fault: FAULTS.PRESERVE_VOLUME_IGNORED, blamed: [] }]
      : []),
    motionIgnored(pairing, mesh),
  ];
}
