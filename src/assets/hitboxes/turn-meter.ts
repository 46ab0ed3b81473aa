import { quat } from "gl-matrix";
import { createMatrix } from "../../core/math/matrix.js";
import { createTransform, decompose } from "../../core/math/transform.js";
import type { Moment } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { skinMatrix } from "../../runtime/pose/bone.js";
import { spread } from "../bake/plans.js";

const POSES_SAMPLED = 32;

/** Gives the largest angle by which one bone has turned against another, over a sample of the moments. */
export function turnMeter(rig: Rig, moments: readonly Moment[]): (bone: number, other: number) => number {
  const evaluator = new Evaluator(rig);
  const matrix = createMatrix();
  const rotations = spread(moments, POSES_SAMPLED).map((moment) => {
    const pose = evaluator.evaluate(moment);
    return rig.skeleton.bones.map(
      (_, bone) => decompose(createTransform(), skinMatrix(matrix, rig, pose, bone)).rotation,
    );
  });
  return (bone, other) => {
    const cosine = rotations.reduce((least, each) => Math.min(least, Math.abs(quat.dot(each[bone], each[other]))), 1);
    return 2 * Math.acos(cosine) || 0;
  };
}
