// Mistakes in reading a rotation, and in the order of a product.
import { mat4, quat } from "gl-matrix";
import type { RotationMode } from "../../../../schemas/values.js";
import { EULER_ORDERS, type EulerOrder, eulerToMatrix, matrixToEuler } from "../../../core/math/euler.js";
import { createMatrix, createVector } from "../../../core/math/matrix.js";
import { matrixToQuaternion } from "../../../core/math/transform.js";
import { CHANNELS, rotationChannel, slotOf } from "../../../core/model/channels.js";
import { NONE } from "../../../core/model/skeleton.js";
import { naming, saying } from "../fault.js";
import { skinByOtherBones } from "../mistakes/mesh-edits.js";
import { type Evaluation, type Mistake, rare } from "../mistakes/mistake.js";
import {
  byParts,
  editBases,
  editLocals,
  editPoses,
  type MatrixEdit,
  modeOf,
  rebuildBasis,
  removeRest,
  unchain,
} from "../mistakes/pose-edits.js";
import type { RigDetectors } from "../search/detector.js";

const isEuler = (mode: RotationMode): boolean => mode !== "QUATERNION" && mode !== "AXIS_ANGLE";
const hasAngles = (mode: RotationMode): boolean => mode !== "QUATERNION";

/** A `channels` stage for the bones in some modes. `read` edits a rotation's numbers, and gives the mode to read them in. */
const misread = (
  applies: (mode: RotationMode) => boolean,
  read: (values: Float64Array, mode: RotationMode) => RotationMode,
) =>
  editBases((_, bone, evaluation) => {
    const mode = modeOf(evaluation, bone);
    if (!applies(mode)) return;
    const [slot, { size }] = [slotOf(bone, rotationChannel(mode)), CHANNELS[rotationChannel(mode)]];
    rebuildBasis(evaluation, bone, read(evaluation.state.channels.subarray(slot, slot + size), mode));
  });

/** `shift` is how far each of the four numbers moves along. */
function quaternionForms(written: string, read: string, shift: number): Mistake[] {
  const of = (which: string) => saying(`${which} were written as ${written} and read as ${read}.`, { written, read });
  const roll = (values: Float64Array): RotationMode => {
    values.set(values.map((_, at) => values[(at + 4 - shift) % 4]));
    return "QUATERNION";
  };
  const edit = byParts(({ rotation }) => roll(rotation));
  return [
    { channels: misread((mode) => !hasAngles(mode), roll), describe: of("The bones' rotation_quaternion values") },
    rare({ channels: editBases(edit), describe: of("The quaternions of the bones' bases") }),
    { bones: editLocals(edit), describe: of("The bones' quaternions relative to their parents") },
  ];
}

const alwaysIn = (order: EulerOrder): Mistake => ({
  rare: order !== "XYZ" && order !== "ZYX",
  channels: misread(isEuler, () => order),
  describe: naming("bones", `Euler angles were applied in the order ${order}, whatever the bone's mode.`, { order }),
});

const backwards: Mistake = {
  channels: misread(isEuler, (_, mode) => [...mode].reverse().join("") as EulerOrder),
  describe: naming("bones", "Euler angles were applied in the reverse of the bone's order.", { order: "reversed" }),
};

const [turn, angles] = [createMatrix(), createVector()];

/** As in a format that stores each bone's angles relative to its parent. */
function storedIn(order: EulerOrder): Mistake {
  const reorder = byParts(({ rotation }) => {
    mat4.fromQuat(turn, rotation);
    matrixToQuaternion(rotation, eulerToMatrix(turn, matrixToEuler(angles, turn, "XYZ"), order));
  });
  const message = `XYZ angles relative to the parent were applied in the order ${order}.`;
  return rare({ bones: editLocals(reorder), describe: naming("bones", message, { order }) });
}

const inOtherUnit = (written: string, read: string, factor: number): Mistake => ({
  channels: misread(hasAngles, (values, mode) => {
    for (let at = 0; at < (isEuler(mode) ? 3 : 1); at++) values[at] *= factor;
    return mode;
  }),
  describe: naming("bones", `Angles in ${written} were read as ${read}.`, { written, read }),
});

const invert = byParts(({ rotation }) => quat.conjugate(rotation, rotation));

const basisBeforeRest: MatrixEdit = (local, bone, { rig }) =>
  mat4.multiply(local, removeRest(local, rig, bone), rig.skeleton.restToParent.at[bone]);

const parentLast = (edit?: MatrixEdit) => (evaluation: Evaluation) => {
  unchain(evaluation);
  editPoses((local, bone, { rig, pose }) => {
    edit?.(local, bone, evaluation);
    const parent = rig.skeleton.parents[bone];
    if (parent !== NONE) mat4.multiply(local, local, pose.boneToArmature.at[parent]);
  })(evaluation);
};

const inOrder = (order: string, bones: Mistake["bones"]): Mistake => ({
  bones,
  describe: saying(`Each pose is ${order}, in place of parent × rest × basis.`, { order }),
});

const bindFirst = (order: string): Mistake => ({
  skin: skinByOtherBones((pose, rest, inverseRest) =>
    mat4.multiply(pose, mat4.multiply(pose, inverseRest, pose), rest),
  ),
  describe: saying(`Vertices were skinned with ${order}, in place of pose × inverse bind.`, { order }),
});

export const ROTATIONS: RigDetectors = {
  QUATERNION_ORDER: () => [...quaternionForms("wxyz", "xyzw", 1), ...quaternionForms("xyzw", "wxyz", 3)],
  EULER_ORDER: ({ rig }) => [
    ...(rig.baseChannels.rotationModes.some(isEuler) ? [...EULER_ORDERS.map(alwaysIn), backwards] : []),
    ...(["ZYX", "YXZ", "ZXY"] as const).map(storedIn),
  ],
  DEGREES_FOR_RADIANS: ({ rig }) =>
    rig.baseChannels.rotationModes.some(hasAngles)
      ? [inOtherUnit("radians", "degrees", Math.PI / 180), inOtherUnit("degrees", "radians", 180 / Math.PI)]
      : [],
  ROTATIONS_INVERTED: () => [
    { channels: editBases(invert), describe: saying("Each bone turns from its rest the opposite way.") },
    { bones: editLocals(invert), describe: saying("Each bone's rotation relative to its parent is inverted.") },
  ],
  MULTIPLY_ORDER: () => [
    inOrder("parent × basis × rest", editLocals(basisBeforeRest)),
    inOrder("rest × basis × parent", parentLast()),
    rare(inOrder("basis × rest × parent", parentLast(basisBeforeRest))),
    rare(bindFirst("inverse bind × pose")),
  ],
};
