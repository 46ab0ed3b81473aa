// Mistakes about the space that an object or a bone is in.
import { mat4 } from "gl-matrix";
import { quote } from "../../../core/issues/wording.js";
import { alongY, IDENTITY, inverseOf, type Mat4, product, transformPoints } from "../../../core/math/matrix.js";
import { ARMATURE, type Rig, type RigObject } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { naming, saying } from "../fault.js";
import { skinByOtherPose } from "../mistakes/mesh-edits.js";
import { type Evaluation, type Mistake, rare, type Skinning } from "../mistakes/mistake.js";
import { chain, unchain } from "../mistakes/pose-edits.js";
import { relabel, respace } from "../mistakes/reference-edits.js";
import type { RigDetectors } from "../search/detector.js";

/** Moves the armature, its meshes and all that hangs from them, by a matrix made from the armature's. */
const moveCharacter =
  (offsetOf: (armatureToWorld: Mat4) => Mat4) =>
  ({ rig, pose }: Evaluation): void => {
    const { at } = pose.objectToWorld;
    const [offset, moves] = [offsetOf(at[ARMATURE]), new Uint8Array(rig.objects.length)];
    for (const object of rig.objectOrder) {
      if (object !== ARMATURE && !rig.meshes[object - 1]?.modifier && !moves[rig.objects[object].parent]) continue;
      moves[object] = 1;
      mat4.multiply(at[object], offset, at[object]);
    }
  };

const ofArmature = ({ objects: [{ name }] }: Rig, what: string) =>
  saying(`The transform of the armature object ${quote(name)} ${what}.`, { objects: [name] });

const meshDoubled: Mistake = {
  skin: skinByOtherPose(({ objectToWorld: { at } }, { mesh }) => {
    mat4.multiply(at[ARMATURE], at[mesh.object], at[ARMATURE]);
    mat4.multiply(at[mesh.object], at[mesh.object], at[mesh.object]);
  }),
  describe: naming(
    "meshes",
    "The mesh object's transform was applied again to vertices that were already in the world.",
  ),
};

const takenFor = (place: string) => naming("meshes", `The mesh's own coordinates were taken for the ${place}'s.`);

/** Only the way into the armature's space is lost. The way back to the mesh's own is right. */
function fromArmatureSpace(next: Skinning): Skinning {
  const skin = skinByOtherPose(({ objectToWorld: { at } }, { mesh }) => at[mesh.object].set(at[ARMATURE]))(next);
  return (job) => {
    const [skinned, { at }] = [skin(job), job.pose.objectToWorld];
    if (job.space === "object" && job.mesh.modifier)
      transformPoints(skinned.positions, skinned.positions, product(inverseOf(at[job.mesh.object]), at[ARMATURE]));
    return skinned;
  };
}

const placedAt = (place: "armature" | "world"): Mistake => ({
  placement({ rig, pose }) {
    const { at } = pose.objectToWorld;
    for (const { object } of rig.meshes) at[object].set(place === "world" ? IDENTITY : at[ARMATURE]);
  },
  describe: takenFor(place),
});

const MESH_FORMS: Mistake[] = [
  { skin: fromArmatureSpace, describe: takenFor("armature") },
  rare(placedAt("armature")),
  rare(placedAt("world")),
  rare({
    undo: respace("world", "object"),
    describe: naming("meshes", "The skinned vertices were left in the mesh's own space."),
  }),
];

function fromHead(object: RigObject, { skeleton }: Rig): RigObject {
  const { parentBone, parentInverse } = object;
  if (parentBone === NONE || skeleton.bones[parentBone].use_relative_parent) return object;
  return { ...object, parentInverse: product(alongY(-skeleton.lengths[parentBone]), parentInverse) };
}

const atHead: Mistake = {
  rig: (rig) => ({ ...rig, objects: rig.objects.map((object) => fromHead(object, rig)) }),
  describe: naming("objects", "What is parented to a bone hangs from its head, not its tail."),
};

export const PLACEMENT = {
  OBJECT_TRANSFORM_MISSING({ rig }) {
    const from = (what: string) => ofArmature(rig, `is missing from ${what}`);
    return [
      { placement: moveCharacter(inverseOf), describe: from("the values in world space") },
      rare({ undo: relabel("matrix_world", "matrix"), describe: from("the bones' matrix_world") }),
      rare({ undo: respace("world", "armature"), describe: from("the vertices") }),
    ];
  },
  OBJECT_TRANSFORM_DOUBLED({ rig }) {
    const applied = (how: string) => ofArmature(rig, `was applied ${how}`);
    return [
      { placement: moveCharacter((matrix) => matrix.slice()), describe: applied("twice") },
      rare({ undo: relabel("matrix", "matrix_world"), describe: applied("to each bone's armature-space matrix") }),
      rare({ undo: respace("armature", "world"), describe: applied("to vertices in armature space") }),
      rare({ undo: respace("object", "world"), describe: applied("to vertices in the mesh's own space") }),
      rare(meshDoubled),
    ];
  },
  MESH_TRANSFORM_MISSING: ({ rig }) => (rig.meshes.length > 0 ? MESH_FORMS : []),
  ATTACHED_AT_HEAD: ({ rig }) => (rig.objects.some(({ parentBone }) => parentBone !== NONE) ? [atHead] : []),
  PARENT_RELATIVE: () => [
    {
      undo: relabel("matrix", "matrix_parent"),
      describe: saying("Each bone's matrix is relative to its parent, not to the armature."),
    },
    {
      undo: relabel("matrix_world", "matrix_parent", false),
      describe: saying("Each bone's matrix_world is relative to its parent, not to the world."),
    },
    rare({
      undo: relabel("matrix_parent", "matrix"),
      describe: saying("Each bone's matrix_parent is in armature space, not relative to its parent."),
    }),
    {
      placement: unchain,
      describe: saying("Matrices relative to the parent were used without multiplying down the hierarchy."),
    },
    {
      bones: chain,
      describe: saying("Armature-space matrices were used as if relative to the parent, so each parent counts twice."),
    },
  ],
} satisfies RigDetectors;
