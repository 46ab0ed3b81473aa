// What is left when the export has all the source's values: the things that Blender does to a mesh, and a file cannot.
import { mat4 } from "gl-matrix";
import { quoteAll } from "../../../core/issues/wording.js";
import { createMatrixList, inverseOf, product } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { weightedBones } from "../../pairing/bind-pose.js";
import type { Pairing } from "../../pairing/pairing.js";
import { straightSkinning } from "../causes/bbones-ignored.js";
import { linearSkinning } from "../causes/preserve-volume-ignored.js";
import { editKeys } from "../causes/shape-keys-ignored.js";
import { editSkinned } from "../mistakes/mesh-edits.js";
import type { Stages } from "../mistakes/mistake.js";
import { type Blame, type Fault, fault, meshesOf, partsOf } from "./fault.js";
import { REST_MOVED } from "./placement.js";

/** A fault that is made on the source, since the export has no value to mend. */
export interface SkinningFault {
  readonly fault: Fault;
  readonly stages: Stages;
  readonly blamed?: readonly Blame[];
}

const blaming = (kind: Blame["kind"], names: readonly string[]): Blame[] =>
  names.map((name) => ({ kind, name, error: Infinity }));

function keysLeftOut({ shapeKeys, original }: Pairing, mesh: Mesh): SkinningFault[] {
  const lost = shapeKeys.filter(({ source, target }) => source === mesh && !target).map(({ key }) => key);
  const fix = original.meshes[mesh.index].entry.stack?.modifiers.length
    ? "Blender's exporters drop a mesh's shape keys when they apply its modifiers. Apply the modifiers to each shape key in Blender, or remove them."
    : "Export the mesh with its shape keys, and check that no later step removes them.";
  const named = fault("SHAPE_KEYS_IGNORED", (at) => `The export lacks shape keys of ${meshesOf(at)}: ${partsOf(at)}.`, {
    fix,
  });
  const stages = { rig: editKeys(({ slot }) => (lost.some((key) => key.slot === slot) ? { muted: true } : {})) };
  return lost.length > 0
    ? [
        {
          fault: named,
          stages,
          blamed: blaming(
            "shape_key",
            lost.map(({ name }) => name),
          ),
        },
      ]
    : [];
}

/** Blender deforms a mesh wherever its object is. In a file, only the joints move a skinned mesh. */
function motionIgnored({ source }: Pairing, mesh: Mesh): SkinningFault {
  const toArmature = product(inverseOf(source.armatureToWorld), source.meshToWorld(mesh));
  const { parent, parentBone } = source.rig.objects[mesh.object];
  const isChild = parent === ARMATURE && parentBone === NONE;
  const fix = `Parent ${quoteAll([mesh.name])} to the armature object itself, so that Blender shows what the export does.`;
  return {
    fault: fault(
      "MESH_MOTION_IGNORED",
      (at) => `In Blender ${meshesOf(at)} moves relative to its armature, and in the export only its joints move it.`,
      {
        fix: isChild ? undefined : fix,
      },
    ),
    stages: {
      placement: ({
        pose: {
          objectToWorld: { at },
        },
      }) => void mat4.multiply(at[mesh.object], at[ARMATURE], toArmature),
    },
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
  return [{ fault: REST_MOVED, stages: { rig } }];
}

export function skinningFaults(pairing: Pairing, mesh: Mesh): SkinningFault[] {
  const { rig } = pairing.source;
  if (!mesh.modifier) return keysLeftOut(pairing, mesh);
  const reached = mesh.modifier.usesEnvelopes ? rig.bendyBones.keys() : weightedBones(rig, [mesh]);
  const bendy = [...reached].filter((bone) => rig.bendyBones.has(bone)).map((bone) => rig.skeleton.bones[bone].name);
  const straight = fault("BBONES_IGNORED", (at) => `The export skins B-Bones as straight bones: ${partsOf(at)}.`);
  const linear = fault(
    "PRESERVE_VOLUME_IGNORED",
    (at) => `Blender skins ${meshesOf(at)} with Preserve Volume, and the export linearly.`,
  );
  return [
    ...boundElsewhere(pairing, mesh),
    ...keysLeftOut(pairing, mesh),
    ...(bendy.length > 0 ? [{ fault: straight, stages: straightSkinning, blamed: blaming("bone", bendy) }] : []),
    ...(mesh.modifier.preservesVolume ? [{ fault: linear, stages: linearSkinning }] : []),
    motionIgnored(pairing, mesh),
  ];
}
