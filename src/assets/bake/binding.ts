// How meshes are bound: in which pose, and with their vertex groups, envelopes and mask resolved into plain weights.
import { IDENTITY, inverseOf, isSameMatrix, type Mat4, product } from "../../core/math/matrix.js";
import { createFrameState, type Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Moment } from "../../core/model/motion.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { placeObjects } from "../../runtime/pose/object.js";
import { restMeshToWorld, restPose } from "../../runtime/pose/rest.js";
import { type Deformer, resolveInfluences, STILL } from "../../runtime/skin/influences.js";
import { basisPositions, ShapeMixer } from "../../runtime/skin/shape-keys.js";
import { modifierMask } from "../../runtime/skin/vertex-weights.js";
import type { JointWeights } from "./scene.js";
import type { BakeSettings } from "./settings.js";

/** The B-Bones that some moment bends, so that they deform otherwise than a plain bone would. */
export function bendingBones(evaluator: Evaluator, moments: readonly Moment[], slack: number): Rig["bendyBones"] {
  const { rig, state, pose } = evaluator;
  const { restToArmature, deforms } = rig.skeleton;
  const weighted = new Set(rig.meshes.flatMap(({ groupBones }) => [...groupBones]));
  const hasEnvelopes = rig.meshes.some(({ modifier }) => modifier?.usesEnvelopes);
  const candidates = [...rig.bendyBones].filter(([bone]) => deforms[bone] && (hasEnvelopes || weighted.has(bone)));
  const straight = new Map(candidates);
  for (let at = 0; at < moments.length && straight.size > 0; at++) {
    evaluator.evaluate(moments[at]);
    for (const [bone, bendy] of straight) {
      const isBent = (jointToBone: Mat4, joint: number): boolean =>
        !isSameMatrix(product(jointToBone, bendy.armatureToRest.at[joint], restToArmature.at[bone]), IDENTITY, slack);
      if (bendy.bend(rig, state, pose).at.some(isBent)) straight.delete(bone);
    }
  }
  return new Map(candidates.filter(([bone]) => !straight.has(bone)));
}

/**
 * For a format without inverse binds: the pose that the meshes' own inverse binds were made in, where they all have
 * them, and otherwise the rest.
 * A bone's matrix comes from the first mesh that binds it. Unbound bones follow their parents.
 */
export function bindPose(rig: Rig): Pose {
  const pose = restPose(rig);
  const skinned = rig.meshes.filter(({ modifier }) => modifier);
  if (skinned.length === 0 || skinned.some(({ inverseBinds }) => !inverseBinds)) return pose;

  const meshToArmature = product(inverseOf(pose.objectToWorld.at[ARMATURE]), restMeshToWorld(pose, skinned[0]));
  const bound = new Map<number, Mat4>();
  for (const { inverseBinds, groupBones } of skinned.toReversed()) {
    inverseBinds?.at.forEach((meshToBone, group) => {
      const boneToArmature = product(meshToArmature, inverseOf(meshToBone));
      if (boneToArmature[15] !== 0) bound.set(groupBones[group], boneToArmature);
    });
  }
  const { parents, restToParent } = rig.skeleton;
  const bones = pose.boneToArmature.at;
  for (const [bone, out] of bones.entries()) {
    out.set(bound.get(bone) ?? product(bones[parents[bone]] ?? IDENTITY, restToParent.at[bone]));
  }
  placeObjects(pose, rig, createFrameState(rig));
  return pose;
}

/** A bone, one of a B-Bone's joints, or with no bone, the armature itself. */
export interface BoundDeformer extends Pick<Deformer, "bone" | "joint"> {
  /** From the mesh's space to the bone's, as they stood when bound. */
  readonly meshToBone: Mat4;
}

export interface BoundMesh {
  readonly mesh: Mesh;
  readonly deformers: readonly BoundDeformer[];
  /** Its `joints` index the deformers, and may repeat or weigh nothing. A rigid mesh has none. */
  readonly influences?: JointWeights;
  readonly needsNeutral: boolean;
}

export const meshToArmatureIn = ({ objectToWorld }: Pose, mesh: Mesh): Mat4 =>
  product(inverseOf(objectToWorld.at[ARMATURE]), objectToWorld.at[mesh.object]);

/** Gives the share of each vertex that the modifier's mask holds still to the STILL deformer. */
function masked(influences: JointWeights, mask: Float32Array): JointWeights {
  const offsets = influences.offsets.map((offset, vertex) => offset + vertex);
  const joints = new Uint32Array(offsets[mask.length]).fill(STILL);
  const weights = new Float32Array(joints.length);
  for (let vertex = 0; vertex < mask.length; vertex++) {
    const share = Math.min(1, Math.max(0, mask[vertex]));
    for (let i = influences.offsets[vertex]; i < influences.offsets[vertex + 1]; i++) {
      joints[i + vertex] = influences.joints[i];
      weights[i + vertex] = share * influences.weights[i];
    }
    weights[offsets[vertex + 1] - 1] = 1 - share;
  }
  return { offsets, joints, weights };
}

/** Envelopes and B-Bones weigh a vertex by where the shape keys have put it. */
function shapedPositions(rig: Rig, mesh: Mesh, { isRigid }: Pick<BakeSettings, "isRigid">): Float32Array {
  if (isRigid) return basisPositions(mesh);
  const mixer = new ShapeMixer(mesh);
  mixer.mix(rig.baseChannels.channels);
  return mixer.positions;
}

/** Weights on the `segmented` B-Bones are shared among their joints. Other B-Bones count as straight. */
export function bindMesh(
  rig: Rig,
  mesh: Mesh,
  rest: Pose,
  settings: Pick<BakeSettings, "isRigid" | "weightTargets">,
  segmented: Rig["bendyBones"],
): BoundMesh {
  if (!mesh.modifier) return { mesh, deformers: [], needsNeutral: false };
  const { armatureToRest, restToArmature } = rig.skeleton;
  const meshToArmature = meshToArmatureIn(rest, mesh);
  const resolved = resolveInfluences(
    { ...rig, bendyBones: segmented },
    mesh,
    meshToArmature,
    shapedPositions(rig, mesh, settings),
  );
  const groupOf = new Map(Array.from(mesh.groupBones, (bone, group) => [bone, group]));
  const deformers = resolved.deformers.map(({ bone, joint, group }): BoundDeformer => {
    if (bone === NONE) return { bone, joint, meshToBone: meshToArmature };
    const target = settings.weightTargets?.[bone] ?? bone;
    const own = mesh.inverseBinds?.at[target === bone || target === NONE ? group : (groupOf.get(target) ?? NONE)];
    if (own && target !== NONE) return { bone: target, joint: target === bone ? joint : NONE, meshToBone: own };
    const given = mesh.inverseBinds?.at[group];
    const toArmature = given ? product(restToArmature.at[bone], given) : meshToArmature;
    const meshToBone = product(armatureToRest.at[target] ?? IDENTITY, toArmature);
    return { bone: target, joint: target === bone ? joint : NONE, meshToBone };
  });

  const plain = { offsets: resolved.offsets, joints: resolved.indices, weights: resolved.weights };
  const mask = modifierMask(mesh);
  const influences = mask ? masked(plain, mask) : plain;
  const needsNeutral = influences.joints.some(
    (deformer, i) => deformers[deformer].bone === NONE && influences.weights[i] > 0,
  );
  return { mesh, deformers, influences, needsNeutral };
}
