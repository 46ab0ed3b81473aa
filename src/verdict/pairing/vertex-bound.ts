// How far a mesh's vertices can be off, from its joints alone. With linear skinning a vertex goes to a weighted mean of
// where its bones take it, so it is no further off than the worst of them, plus what the two meshes differ by at rest.
import { mat4 } from "gl-matrix";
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
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { shapeValue } from "../../runtime/skin/shape-keys.js";
import type { BindPose } from "./bind-pose.js";
import type { PairedMesh, VertexPairs } from "./meshes/pair-vertices.js";
import type { Pairing } from "./pairing.js";

/** Both sides in one pose, and the export's joints as bones in the world. */
export type VertexBound = (source: Evaluator, exported: Evaluator, bones: readonly ReferenceBone[]) => number;

/** No vector is lengthened by more than this by the matrix's axes. */
const gainOf = (m: Mat4): number =>
  Math.sqrt(m[0] ** 2 + m[1] ** 2 + m[2] ** 2 + m[4] ** 2 + m[5] ** 2 + m[6] ** 2 + m[8] ** 2 + m[9] ** 2 + m[10] ** 2);

const shiftOf = (m: Mat4): number => Math.sqrt(m[12] ** 2 + m[13] ** 2 + m[14] ** 2);

const [actual, gap] = [createMatrix(), createMatrix()];
const difference = (a: Mat4, b: Mat4): Mat4 => mat4.subtract(gap, a, b) as Mat4;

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
    isSameMatrix(multiplyAffine(gap, objectToWorld.at[ARMATURE], meshToArmature), objectToWorld.at[mesh.object], 1e-9);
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
    const misfit = difference(toBone, product(inverseOf(boneToJoint), theirBind, worldToTheirs)).slice();
    return { at, bone, joint, toBone, gain: gainOf(toBone), misfit, reach: -1, apart: 0 };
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
    const [x, y, z] = [ourPoints[at], ourPoints[at + 1], ourPoints[at + 2]];
    let square = 0;
    for (let axis = 0; axis < 3; axis++)
      square += (m[axis] * x + m[4 + axis] * y + m[8 + axis] * z + m[12 + axis]) ** 2;
    return Math.sqrt(square);
  };
  const shares = new Float64Array(carriers.length);
  const touched: number[] = [];
  let [moved, reweighted] = [0, 0];
  for (let pair = 0; pair < pairs.own.length; pair++) {
    for (const { mesh, vertices, carrierOf, sign } of sides) {
      const { offsets, groups, values } = mesh.weights;
      const [from, to] = [offsets[vertices[pair]], offsets[vertices[pair] + 1]];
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
      carrier.reach = Math.max(carrier.reach, lengthAt(carrier.toBone, 3 * pairs.partners[pair]));
      carrier.apart = Math.max(carrier.apart, lengthAt(carrier.misfit, 3 * pairs.partners[pair]));
      change += Math.abs(shares[at]);
      shares[at] = 0;
    }
    let square = 0;
    for (let axis = 0; axis < 3; axis++)
      square += (ourPoints[3 * pairs.partners[pair] + axis] - theirPoints[3 * pairs.own[pair] + axis]) ** 2;
    moved = Math.max(moved, Math.sqrt(square));
    reweighted = Math.max(reweighted, change);
  }

  const used = carriers.flatMap((each) =>
    each && each.reach >= 0 ? { ...each, misfitGain: gainOf(each.misfit) } : [],
  );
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
    let [morphed, apart] = [0, moved];
    for (const { key, target, reach, error } of keys) {
      const [value, theirValue] = [shapeValue(key, wanted), shapeValue(target, found)];
      morphed += Math.abs(value) * reach;
      apart += Math.abs(value - theirValue) * reach + Math.abs(theirValue) * error;
    }
    const { objectToWorld, boneToArmature } = posed.pose;
    const first = joints[used[0].at].value;
    let [worst, extent] = [0, 0];
    for (const carrier of used) {
      const joint = joints[carrier.at].value;
      const reach = carrier.reach + carrier.gain * morphed;
      const misplaced = carrier.apart + carrier.misfitGain * (morphed + apart) + carrier.gain * apart;
      const gain = gainOf(joint);
      difference(multiplyAffine(actual, objectToWorld.at[ARMATURE], boneToArmature.at[carrier.bone]), joint);
      worst = Math.max(worst, shiftOf(gap) + gainOf(gap) * reach + gain * misplaced);
      const away = Math.sqrt(
        (joint[12] - first[12]) ** 2 + (joint[13] - first[13]) ** 2 + (joint[14] - first[14]) ** 2,
      );
      extent = Math.max(extent, away + gain * (reach + misplaced));
    }
    return worst + reweighted * extent;
  };
}
