import { mat4, vec4 } from "gl-matrix";
import { isSingular, shearOf } from "../../../core/math/axes.js";
import { boundsOf, diagonalOf } from "../../../core/math/bounds.js";
import {
  createMatrix,
  IDENTITY,
  inverseOf,
  invert,
  type Mat4,
  product,
  scaling,
  transformPoints,
} from "../../../core/math/matrix.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { pointsDifference } from "../../../runtime/compare/differences.js";
import type { CauseDetector } from "../detector.js";
import { naming } from "../mistakes/mistake.js";
import type { PoseComparison } from "../search/hypothesis-result.js";

/** A map has 12 numbers, so it takes well over four vertices to bear one out. */
const FEWEST_VERTICES = 8;
/** Pulls the map towards the identity along any direction in which the points have no spread. */
const RIDGE = 1e-9;

/** The affine map that takes `from` nearest to `to`, by least squares: (Σ to·fromᵀ) × (Σ from·fromᵀ)⁻¹. */
function fitMap(from: ArrayLike<number>, to: ArrayLike<number>): Mat4 | undefined {
  // The points are fitted in a unit box, since the ridge would outweigh a small mesh that is far from the origin.
  const bounds = boundsOf(from);
  const fromUnit = scaling(diagonalOf(bounds));
  fromUnit.set(bounds.min, 12);
  if (isSingular(fromUnit)) return undefined;
  const toUnit = inverseOf(fromUnit);
  const [spread, reach] = [createMatrix(), createMatrix()].map((m) => m.map((value) => RIDGE * value));
  for (let at = 0; at < from.length; at += 3) {
    const [own, wanted] = [from, to].map((points) =>
      vec4.transformMat4([0, 0, 0, 0], [points[at], points[at + 1], points[at + 2], 1], toUnit),
    );
    for (let i = 0; i < 16; i++) {
      spread[i] += own[i % 4] * own[i >> 2];
      reach[i] += wanted[i % 4] * own[i >> 2];
    }
  }
  return invert(spread, spread) ? product(fromUnit, reach, spread, toUnit) : undefined;
}

/** The one change, in its own space, that puts a rigid mesh on its given values, if it is off and there is one. */
function offsetIn({ reference, prediction }: PoseComparison, index: number, tolerance: number): Mat4 | undefined {
  const { rig, pose, skinned } = prediction;
  const { mesh, positions, vertices = new Uint32Array() } = reference.meshes[index];
  const { object, modifier } = rig.meshes[mesh];
  const { parentBone } = rig.objects[object];
  if (modifier || parentBone === NONE || !positions || new Set(vertices).size < FEWEST_VERTICES) return undefined;

  // If the bone is wrong too, the mesh is measured from where the given bone would carry it.
  const ownBone = product(pose.objectToWorld.at[ARMATURE], pose.boneToArmature.at[parentBone]);
  const givenBone = reference.bones.find(({ bone, output }) => bone === parentBone && output === "matrix_world");
  const carried = givenBone ? product(givenBone.value, inverseOf(ownBone)) : IDENTITY;
  const own = Float64Array.from(
    positions,
    (_, at) => skinned[index].positions[3 * vertices[Math.floor(at / 3)] + (at % 3)],
  );
  transformPoints(own, own, carried);
  if (pointsDifference(own, positions, IDENTITY, tolerance).count === 0) return undefined;

  const inWorld = fitMap(own, positions);
  if (!inWorld || isSingular(inWorld) || shearOf(inWorld) > 0.5) return undefined;
  transformPoints(own, own, inWorld);
  if (pointsDifference(own, positions, IDENTITY, tolerance).count > 0) return undefined;
  const toWorld = product(carried, pose.objectToWorld.at[object]);
  return product(inverseOf(toWorld), inWorld, toWorld);
}

const describe = naming("meshes", "What is parented to a bone follows it, but from another place on the bone.");

export const attachmentOffset: CauseDetector = {
  code: "ATTACHMENT_OFFSET",
  propose({ rig, result }) {
    const offsets = new Map<number, Mat4>();
    for (const comparison of result.comparisons.filter(({ reference }) => reference.space === "world")) {
      for (const [index, { mesh }] of comparison.reference.meshes.entries()) {
        const { object } = rig.meshes[mesh];
        const offset = offsets.get(object) ?? offsetIn(comparison, index, result.samples.tolerance);
        if (offset) offsets.set(object, offset);
      }
    }
    if (offsets.size === 0) return [];
    return [
      {
        rare: true,
        placement({ pose }) {
          for (const [object, offset] of offsets) {
            mat4.multiply(pose.objectToWorld.at[object], pose.objectToWorld.at[object], offset);
          }
        },
        describe,
      },
    ];
  },
};
