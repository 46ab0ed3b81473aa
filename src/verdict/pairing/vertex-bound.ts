// How far a mesh's vertices can be off, from its joints alone. With linear skinning a vertex goes to a weighted mean of
// where its bones take it, so it is no further off than the worst of them, plus what the two meshes differ by at rest.

import {
  createMatrix,
  IDENTITY,
  inverseOf,
  isSameMatrix,
  type Mat4,
  type MatrixList,
  multiplyAffine,
  product,
  transformPoints,
} from "../../core/math/matrix.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Motion } from "../../core/model/motion.js";
import type { Reference, ReferenceBone } from "../../core/model/reference.js";
import { ARMATURE } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { distanceAt, pointsDifference } from "../../runtime/compare/differences.js";
import { cornerError } from "../../runtime/compare/node-meter.js";
import { nodeToWorld } from "../../runtime/compare/pose-differences.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { shapeValue } from "../../runtime/skin/shape-keys.js";
import { weightTotals } from "../../runtime/skin/vertex-weights.js";
import { type BindPose, weightedBones } from "./bind-pose.js";
import { bonesOfJoints } from "./joints/pair-joints.js";
import type { PairedMesh, VertexPairs } from "./meshes/pair-vertices.js";
import { VertexSignatures } from "./meshes/vertex-signatures.js";
import type { Pairing } from "./pairing.js";

/** Both sides in one pose, and the export's joints as bones in the world. */
type VertexBound = (source: Evaluator, exported: Evaluator, bones: readonly ReferenceBone[]) => number;

const ZERO = new Float64Array(16);

/** No vector is lengthened by more than this by the axes of `a` less those of `b`. */
function gainOf(a: Mat4, b: Mat4 = ZERO): number {
  let square = 0;
  for (let at = 0; at < 11; at++) square += (a[at] - b[at]) * (a[at] - b[at]);
  return Math.sqrt(square);
}

const actual = createMatrix();

/** Blender leaves a vertex where it is if its weights sum to almost nothing. */
const LEAST_WEIGHT = 1e-3;

/** Whether each vertex goes to a weighted mean of where these bones take it. */
function isPlainSkin(mesh: Mesh, { rig }: BindPose, paired: ReadonlySet<number>): boolean {
  const { modifier, groupBones, weights } = mesh;
  if (!modifier?.usesGroups || modifier.usesEnvelopes || modifier.preservesVolume) return false;
  const bones = [...groupBones].flatMap((bone) => rig.skeleton.bones[bone] ?? []);
  return (
    modifier.maskGroup === NONE &&
    new Set(bones).size === bones.length &&
    !bones.some(({ bbone_segments = 1, use_envelope_multiply }) => bbone_segments > 1 || use_envelope_multiply) &&
    [...weightedBones(rig, [mesh])].every((bone) => paired.has(bone)) &&
    weights.values.every((weight) => weight >= 0) &&
    weightTotals(rig, mesh).every((total) => total > LEAST_WEIGHT)
  );
}

/** Whether the mesh stands in its armature as it does at rest. */
function staysBound(mesh: Mesh, side: BindPose): (posed: Evaluator) => boolean {
  const meshToArmature = product(inverseOf(side.armatureToWorld), side.meshToWorld(mesh));
  const isBound = ({ at }: MatrixList): boolean =>
    isSameMatrix(multiplyAffine(actual, at[ARMATURE], meshToArmature), at[mesh.object], 1e-9);
  return ({ pose }) => mesh.inverseBinds !== undefined || isBound(pose.objectToWorld);
}

/** By bone, two opposite corners of the box round those of the vertices that it moves. */
function boxesOf({ weights, groupBones, positions }: Mesh, vertices: Uint32Array): Map<number, Float64Array> {
  const { offsets, groups, values } = weights;
  const boxes = Array.from(groupBones, () => new Float64Array(6).fill(Infinity).fill(-Infinity, 3));
  for (const vertex of vertices) {
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      const box = boxes[groups[i]];
      for (let axis = 0; axis < 3 && values[i] > 0; axis++) {
        box[axis] = Math.min(box[axis], positions[3 * vertex + axis]);
        box[3 + axis] = Math.max(box[3 + axis], positions[3 * vertex + axis]);
      }
    }
  }
  return new Map(boxes.flatMap((box, group) => (box[0] < Infinity ? [[groupBones[group], box] as const] : [])));
}

/** Undefined unless both sides skin every vertex linearly, by bones that are paired. */
function vertexBoundOf(paired: PairedMesh, pairs: VertexPairs, pairing: Pairing): VertexBound | undefined {
  const { source, exported, bones, shapeKeys } = pairing;
  const [ours, theirs, { own, partners }] = [pairs.source, paired.mesh, pairs];
  const [ourBinds, theirBinds] = [source.meshToBones(ours), exported.meshToBones(theirs)];
  const bound = bones.filter(({ bone, joint }) => ourBinds.has(bone) && theirBinds.has(joint));
  if (paired.binding || !isPlainSkin(ours, source, new Set(bound.map(({ bone }) => bone)))) return undefined;
  if (!isPlainSkin(theirs, exported, new Set(bound.map(({ joint }) => joint)))) return undefined;

  // How far apart the two sides' vertices are at rest in the world, and how much their weights differ.
  const [ourPoints, theirPoints] = [new Float64Array(ours.positions), new Float64Array(theirs.positions)];
  transformPoints(ourPoints, ourPoints, source.meshToWorld(ours));
  transformPoints(theirPoints, theirPoints, paired.toWorld);
  const moved = pointsDifference(ourPoints, theirPoints, IDENTITY, 0, { actual: partners, expected: own }).distance;
  const boneOf = bonesOfJoints(pairing.jointOf, pairing);
  const ourWeights = new VertexSignatures(ours, source);
  const theirWeights = new VertexSignatures(theirs, exported, (joint) => boneOf[joint]);
  const changeAt = (pair: number): number => 2 * ourWeights.distanceTo(partners[pair], theirWeights, own[pair]);
  const reweighted = own.reduce((most, _, pair) => Math.max(most, changeAt(pair)), 0);

  // In each bone's own space: how far its vertices reach, and how far apart the two binds put them.
  const [ourBoxes, theirBoxes] = [boxesOf(ours, partners), boxesOf(theirs, own)];
  const [worldToOurs, worldToTheirs] = [inverseOf(source.meshToWorld(ours)), inverseOf(paired.toWorld)];
  const used = bones.flatMap(({ bone, joint, boneToJoint }, at) => {
    const [ourBind, theirBind] = [ourBinds.get(bone), theirBinds.get(joint)];
    const [ourBox, theirBox] = [ourBoxes.get(bone), theirBoxes.get(joint)];
    if (!ourBind || !theirBind || !(ourBox ?? theirBox)) return [];
    const theirsToBone = product(inverseOf(boneToJoint), theirBind);
    const [ourWay, theirWay] = [product(ourBind, worldToOurs), product(theirsToBone, worldToTheirs)];
    const apart = (a: Mat4, b: Mat4, box?: Float64Array): number => (box ? cornerError(a, b, box) : 0);
    const reach = Math.max(apart(ourBind, ZERO, ourBox), apart(theirsToBone, ZERO, theirBox));
    const misfit = apart(ourBind, product(theirWay, source.meshToWorld(ours)), ourBox);
    return { at, bone, reach, misfit, bindGain: gainOf(ourWay), misfitGain: gainOf(ourWay, theirWay) };
  });
  const keys = shapeKeys.flatMap(({ target, ...each }) =>
    target && each.source === ours && each.exported === theirs ? { ...each, target } : [],
  );
  const ourSpare = ours.shapeKeys.slice(1).filter((key) => !keys.some((each) => each.key === key));
  const theirSpare = theirs.shapeKeys.slice(1).filter((key) => !keys.some((each) => each.target === key));
  const [oursStays, theirsStays] = [staysBound(ours, source), staysBound(theirs, exported)];
  return (posed, played, joints) => {
    const [wanted, found] = [posed.state.channels, played.state.channels];
    const playsSpare =
      ourSpare.some((key) => shapeValue(key, wanted)) || theirSpare.some((key) => shapeValue(key, found));
    if (playsSpare || !oursStays(posed) || !theirsStays(played)) return Infinity;
    // How far the shape keys move our vertices, and how far apart that leaves the two sides' before skinning.
    let morphed = 0;
    let apart = moved;
    for (const { key, target, reach, error } of keys) {
      const [value, theirValue] = [shapeValue(key, wanted), shapeValue(target, found)];
      morphed += Math.abs(value) * reach;
      apart += Math.abs(value - theirValue) * reach + Math.abs(theirValue) * error;
    }
    const first = joints[used[0].at].value;
    let worst = 0;
    let extent = 0;
    for (const { at, bone, reach, misfit, bindGain, misfitGain } of used) {
      const joint = joints[at].value;
      const radius = reach + bindGain * morphed;
      const misplaced = misfit + misfitGain * (morphed + apart) + bindGain * apart;
      const gain = gainOf(joint);
      nodeToWorld(actual, posed.pose, bone);
      worst = Math.max(worst, distanceAt(actual, joint, 12) + gainOf(actual, joint) * radius + gain * misplaced);
      extent = Math.max(extent, distanceAt(joint, first, 12) + gain * (radius + misplaced));
    }
    return worst + reweighted * extent;
  };
}

/** Below this many vertices, skinning costs no more than bounding. */
const FEWEST_VERTICES_BOUNDED = 1000;
/** A mesh is skinned if it could be off by this share of the tolerance. */
const PROVEN_WITHIN = 0.25;
/** It is also skinned whenever its bound rises by this factor in an action, so that the worst error is a measured one. */
const NEW_RECORD = 1.25;

/** For one pass through all the frames: tells whether the joints prove a mesh right in the pose that both sides hold. */
export function vertexProver(pairing: Pairing, source: Evaluator, exported: Evaluator) {
  const bounds = new Map<VertexPairs, { at: VertexBound; record: number; motion?: Motion }>();
  for (const paired of pairing.moments.length > 1 ? pairing.meshes : []) {
    for (const pairs of paired.pairs) {
      const at = pairs.own.length >= FEWEST_VERTICES_BOUNDED && vertexBoundOf(paired, pairs, pairing);
      if (at) bounds.set(pairs, { at, record: -1 });
    }
  }
  return (pairs: VertexPairs, { bones, moment: { motion } }: Reference): boolean => {
    const known = bounds.get(pairs);
    const bound = known?.at(source, exported, bones) ?? Infinity;
    if (!known || !(bound <= PROVEN_WITHIN * pairing.tolerances.tolerance)) return false;
    if (motion === known.motion && bound <= NEW_RECORD * known.record) return true;
    Object.assign(known, { motion, record: bound });
    return false;
  };
}
