// A target that lies along a bone, or along its curve.
import { mat4, vec3 } from "gl-matrix";
import { createMatrix, createVector, type Mat4 } from "../../core/math/matrix.js";
import { type BendyBone, jointBefore } from "../../core/model/bendy-bone.js";
import { ARMATURE } from "../../core/model/rig.js";
import type { PoseContext, Read } from "../../core/model/steps.js";
import { blendMatrices } from "./blend.js";

const point = createVector();
const joint = createMatrix();

/** Moves a bone's matrix `distance` along its Y axis. */
export function slideAlongBone(m: Mat4, distance: number): void {
  for (let i = 0; i < 3; i++) m[12 + i] += distance * m[4 + i];
}

/** Moves a B-Bone's matrix a share of the way along its curve. If it `follows`, it takes the axes there too. */
export function slideAlongCurve(
  m: Mat4,
  bendy: BendyBone,
  share: number,
  follows: boolean,
  context: PoseContext,
): void {
  const joints = bendy.bend(context.rig, context.state, context.pose).at;
  const place = share * bendy.segments;
  const first = jointBefore(bendy, place);
  const t = place - first;
  if (follows) mat4.multiply(m, m, blendMatrices(joint, joints[first], joints[first + 1], t));
  else {
    for (let i = 0; i < 3; i++) point[i] = (1 - t) * joints[first][12 + i] + t * joints[first + 1][12 + i];
    m.set(vec3.transformMat4(point, point, m), 12);
  }
}

/** What must be posed before a B-Bone's curve is known. */
export const curveReads = (bone: number, bendy: BendyBone | undefined): Read[] =>
  [bone, ...(bendy?.handles ?? [])].map((read) => ({ object: ARMATURE, bone: read, isFinal: true }));
