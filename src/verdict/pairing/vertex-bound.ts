// How far a mesh's vertices can be off, from its joints alone. With linear skinning a vertex goes to a weighted mean of
// where its bones take it, so it is no further off than the worst of them, plus what the two meshes differ by at rest.

import {
  createMatrix,
  inverseOf,
  isSameMatrix,
  type Mat4,
  multiplyAffine,
  product,
  transformPoints,
} from "../../core/math/matrix.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { ReferenceBone } from "../../core/model/reference.js";
import { ARMATURE } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { distanceAt } from "../../runtime/compare/differences.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { shapeValue } from "../../runtime/skin/shape-keys.js";
import type { BindPose } from "./bind-pose.js";
import type { PairedMesh, VertexPairs } from "./meshes/pair-vertices.js";
import type { Pairing } from "./pairing.js";

/** Both sides in one pose, and the export's joints as bones in the world. */
export type VertexBound = (source: Evaluator, exported: Evaluator, bones: readonly ReferenceBone[]) => number;

const ZERO = new Float64Array(16);

/** No vector is lengthened by more than this by the axes of `a` less those of `b`. */
function gainOf(a: Mat4, b: Mat4 = ZERO): number {
  let square = 0;
  for (let at = 0; at < 11; at++) square += (a[at] - b[at]) * (a[at] - b[at]);
  return Math.sqrt(square);
}

const actual = createMatrix();

function isPlainSkin({ modifier, groupBones }: Mesh, { rig: { skeleton } }: BindPose): boolean {
  const isPlainBone = (bone: number): boolean =>
    bone === NONE || !((skeleton.bones[bone].bbone_segments ?? 1) > 1 || skeleton.bones[bone].use_envelope_multiply);
  const bones = groupBones.filter((bone) => bone !== NONE);
  if (!modifier?.usesGroups || modifier.usesEnvelopes || modifier.preservesVolume) return false;
  return modifier.maskGroup === NONE && bones.every(isPlainBone) && new Set(bones).size === bones.length;
}

/** Whether the mesh stands in its armature as it does at rest. */
function staysBound(mesh: Mesh, side: BindPose): (posed: Evaluator) => boolean {
  const meshToArmature = product(inverseOf(side.armatureToWorld), side.meshToWorld(mesh));
  return ({ pose: { objectToWorld } }) =>
    mesh.inverseBinds !== undefined ||
    isSameMatrix(
      multiplyAffine(actual, objectToWorld.at[ARMATURE], meshToArmature),
      objectToWorld.at[mesh.object],
      1e-9,
    );
}

/** Blender leaves a vertex where it is if its weights sum to almost nothing. */
const LEAST_WEIGHT = 1e-3;

/** Undefined unless both sides skin every vertex linearly, by bones that are paired. */
export function vertexBoundOf(paired: PairedMesh, pairs: VertexPairs, pairing: Pairing): VertexBound | undefined {
  const { source, exported, bones, shapeKeys } = pairing;
  const [ours, theirs] = [pairs.source, paired.mesh];
  if (paired.binding || !isPlainSkin(ours, source) || !isPlainSkin(theirs, exported)) return undefined;
  const [ourBinds, theirBinds] = [source.meshToBones(ours), exported.meshToBones(theirs)];
  const [worldToOurs, worldToTheirs] = [inverseOf(source.meshToWorld(ours)), inverseOf(paired.toWorld)];
  // All is measured in each bone's own space, from the source's world at rest.
  const carriers = bones.map(({ bone, joint, boneToJoint }, at) => {
    const [ourBind, theirBind] = [ourBinds.get(bone), theirBinds.get(joint)];
    if (!ourBind || !theirBind) return undefined;
    const toBone = product(ourBind, worldToOurs);
    const misfit = product(inverseOf(boneToJoint), theirBind, worldToTheirs).map((value, i) => toBone[i] - value);
    return { at, bone, joint, toBone, misfit };
  });
  const byGroup = ({ groupBones }: Mesh, { rig }: BindPose, key: "bone" | "joint"): (number | undefined)[] => {
    const places = new Map(carriers.flatMap((each) => (each ? [[each[key], each.at] as const] : [])));
    return Array.from(groupBones, (bone) => (rig.skeleton.deforms[bone] ? places.get(bone) : NONE));
  };
  const sides = [
    { mesh: ours, vertices: pairs.partners, carrierOf: byGroup(ours, source, "bone"), sign: 1 },
    { mesh: theirs, vertices: pairs.own, carrierOf: byGroup(theirs, exported, "joint"), sign: -1 },
  ];
  const [ourPoints, theirPoints] = [new Float64Array(ours.positions), new Float64Array(theirs.positions)];
  transformPoints(ourPoints, ourPoints, source.meshToWorld(ours));
  transformPoints(theirPoints, theirPoints, paired.toWorld);
  const lengthAt = (m: Mat4, at: number): number => {
    let square = 0;
    for (let axis = 0; axis < 3; axis++)
      square +=
        (m[axis] * ourPoints[at] + m[4 + axis] * ourPoints[at + 1] + m[8 + axis] * ourPoints[at + 2] + m[12 + axis]) **
        2;
    return Math.sqrt(square);
  };
  const shares = new Float64Array(carriers.length);
  // For each bone, how far its vertices are from it, and how far the two binds put them apart.
  const [reaches, misfits] = [new Float64Array(carriers.length).fill(-1), new Float64Array(carriers.length)];
  const touched: number[] = [];
  let moved = 0;
  let reweighted = 0;
  for (let pair = 0; pair < pairs.own.length; pair++) {
    for (const { mesh, vertices, carrierOf, sign } of sides) {
      const { offsets, groups, values } = mesh.weights;
      const from = offsets[vertices[pair]];
      const to = offsets[vertices[pair] + 1];
      let sum = 0;
      for (let i = from; i < to; i++) if (carrierOf[groups[i]] !== NONE) sum += values[i];
      if (!(sum > LEAST_WEIGHT)) return undefined;
      for (let i = from; i < to; i++) {
        const at = carrierOf[groups[i]];
        if (at === NONE || values[i] === 0) continue;
        if (at === undefined || values[i] < 0) return undefined;
        if (shares[at] === 0) touched.push(at);
        shares[at] += (sign * values[i]) / sum;
      }
    }
    let change = 0;
    for (let at = touched.pop(); at !== undefined; at = touched.pop()) {
      const carrier = carriers[at] as NonNullable<(typeof carriers)[number]>;
      reaches[at] = Math.max(reaches[at], lengthAt(carrier.toBone, 3 * pairs.partners[pair]));
      misfits[at] = Math.max(misfits[at], lengthAt(carrier.misfit, 3 * pairs.partners[pair]));
      change += Math.abs(shares[at]);
      shares[at] = 0;
    }
    let square = 0;
    for (let axis = 0; axis < 3; axis++)
      square += (ourPoints[3 * pairs.partners[pair] + axis] - theirPoints[3 * pairs.own[pair] + axis]) ** 2;
    moved = Math.max(moved, Math.sqrt(square));
    reweighted = Math.max(reweighted, change);
  }

  const used = carriers.flatMap((each) => (each && reaches[each.at] >= 0 ? each : []));
  const [gains, misfitGains] = [used.map(({ toBone }) => gainOf(toBone)), used.map(({ misfit }) => gainOf(misfit))];
  const keys = shapeKeys.flatMap(({ target, ...each }) =>
    target && each.source === ours && each.exported === theirs ? { ...each, target } : [],
  );
  const [ourSpare, theirSpare] = [
    ours.shapeKeys.slice(1).filter((key) => !keys.some((each) => each.key === key)),
    theirs.shapeKeys.slice(1).filter((key) => !keys.some((each) => each.target === key)),
  ];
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
    const { objectToWorld, boneToArmature } = posed.pose;
    const first = joints[used[0].at].value;
    let worst = 0;
    let extent = 0;
    for (let i = 0; i < used.length; i++) {
      const { at, bone } = used[i];
      const joint = joints[at].value;
      const reach = reaches[at] + gains[i] * morphed;
      const misplaced = misfits[at] + misfitGains[i] * (morphed + apart) + gains[i] * apart;
      const gain = gainOf(joint);
      multiplyAffine(actual, objectToWorld.at[ARMATURE], boneToArmature.at[bone]);
      worst = Math.max(worst, distanceAt(actual, joint, 12) + gainOf(actual, joint) * reach + gain * misplaced);
      extent = Math.max(extent, distanceAt(joint, first, 12) + gain * (reach + misplaced));
    }
    return worst + reweighted * extent;
  };
}
