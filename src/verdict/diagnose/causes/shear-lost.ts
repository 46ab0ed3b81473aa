import { mat4 } from "gl-matrix";
import { quoteAll } from "../../../core/issues/wording.js";
import { axisLength, shearOf } from "../../../core/math/axes.js";
import { createMatrix, inverseOf, invert, type Mat4, product } from "../../../core/math/matrix.js";
import { compose, createTransform, decompose } from "../../../core/math/transform.js";
import { objectNode, type Rig } from "../../../core/model/rig.js";
import type { CauseDetector } from "../detector.js";
import { isSheared, LEAST_SHEAR } from "../export/channels.js";
import type { ExportedFile } from "../export/exported-file.js";
import { jointSpaceOf } from "../export/joint-space.js";
import type { Evaluation } from "../mistakes/evaluation.js";
import { type Affected, type Mistake, naming } from "../mistakes/mistake.js";
import { editBakedBases, editLocals, editPoses } from "../mistakes/pose-edits.js";

const parts = createTransform();

const split = (matrix: Mat4): Mat4 => compose(matrix, decompose(parts, matrix));

/** Shear comes from an unevenly scaled parent, in one of several ways. Only the one that applies is worth changing. */
function fixOf({ skeleton }: Rig, file: ExportedFile | undefined, { bones, objects }: Affected): string {
  if (bones.length === 0 && objects.length > 0) {
    return `Scale the parent of ${quoteAll(objects, 1)} evenly, or apply its scale with Object > Apply > Scale.`;
  }
  const sheared = bones.map((name) => skeleton.lookup.find(name));
  const advice = ["Scale the parents of these bones evenly"];
  const stretches = ({ type }: { type: string }): boolean => type === "STRETCH_TO" || type === "SPLINE_IK";
  if (skeleton.bones.some(({ constraints }) => constraints?.some(stretches))) advice.push("turn off their stretching");
  const inheritsPartly = (bone: number): boolean =>
    skeleton.inheritScale[bone] !== "FULL" && !skeleton.bones[bone].constraints?.length;
  if (sheared.length > 0 && sheared.every(inheritsPartly)) advice.push("set their Inherit Scale to Full");
  const parents = file?.pairing.exported.rig.skeleton.parents;
  const isNested = (bone: number): boolean =>
    !file || file.pairing.jointOf.includes(parents?.[file.pairing.jointOf[bone]] ?? NaN);
  if (sheared.some(isNested))
    advice.push(`${file?.format === "gltf" ? "repair the file" : "use `rigproof export`"} with \`flatten\``);
  return `${advice.join("; or ")}.`;
}

const describing =
  (what: string, decomposed: string, rig: Rig, file: ExportedFile | undefined): Mistake["describe"] =>
  (affected) => {
    const message = `Shear was lost when ${file ? "each node's matrix" : what} was split into location, rotation and scale.`;
    const named = naming(affected.bones.length > 0 ? "bones" : "objects", message, { decomposed })(affected);
    return { ...named, fix: fixOf(rig, file, affected) };
  };

/** As Blender's glTF exporter does it. */
export const shearLostFromBasis = { bones: editBakedBases(split) };

/** A node holds its object's transform relative to the parent, with the parent inverse multiplied in. */
function splitObjects({ rig, state }: Evaluation): void {
  for (const [object, { parentInverse }] of rig.objects.entries()) {
    const basis = state.bases.at[objectNode(rig.skeleton, object)];
    const local = product(parentInverse, basis);
    if (isSheared(local)) basis.set(product(inverseOf(parentInverse), split(local)));
  }
}

type JointSplit = (wanted: Mat4, stored: Mat4, rest: Mat4) => unknown;

const inverse = createMatrix();

const splitWithinRest: JointSplit = (wanted, _, rest) => {
  invert(inverse, rest);
  mat4.multiply(wanted, inverse, wanted);
  mat4.multiply(wanted, rest, split(wanted));
};

/** Programs split a sheared matrix in many ways. All keep each axis's length, and turn none by much more than the shear. */
const splitAsStored: JointSplit = (wanted, stored) => {
  const mostTurn = 2 * shearOf(wanted) + LEAST_SHEAR;
  const fits = (axis: number): boolean => {
    const length = axisLength(wanted, axis);
    const apart = Math.hypot(...[0, 1, 2].map((row) => wanted[4 * axis + row] - stored[4 * axis + row]));
    return Math.abs(axisLength(stored, axis) / length - 1) < 1e-3 && apart < mostTurn * length;
  };
  if ([0, 1, 2].every(fits)) wanted.set(stored.subarray(0, 12));
  else split(wanted);
};

/** The export's hierarchy decides where there is shear, and it differs from Blender's where bones were left out. */
function inExport(file: ExportedFile, splitJoint: JointSplit): Mistake {
  const joints = jointSpaceOf(file);
  const { source, exported } = file.pairing;
  return {
    rare: splitJoint !== splitWithinRest,
    channels: splitObjects,
    bones(evaluation) {
      joints.read(evaluation);
      const sheared = [...joints.wanted.at.keys()].filter((joint) => isSheared(joints.wanted.at[joint]));
      for (const joint of sheared)
        splitJoint(joints.wanted.at[joint], joints.stored.at[joint], exported.rig.skeleton.restToParent.at[joint]);
      if (sheared.length > 0) joints.write(evaluation);
    },
    describe: describing("each node's matrix", "matrix_parent", source.rig, file),
  };
}

export const shearLost: CauseDetector = {
  code: "SHEAR_LOST",
  propose: ({ problem: { rig, file } }) => [
    { ...shearLostFromBasis, describe: describing("each bone's baked basis", "basis", rig, file) },
    {
      bones: editLocals(split),
      describe: describing("each bone's matrix relative to its parent", "matrix_parent", rig, file),
    },
    {
      bones: editPoses(split),
      describe: describing("each bone's armature-space matrix", "matrix", rig, file),
      rare: true,
    },
    ...(file ? [splitWithinRest, split, splitAsStored].map((splitJoint) => inExport(file, splitJoint)) : []),
  ],
};
