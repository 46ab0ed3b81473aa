import { mat4 } from "gl-matrix";
import { EULER_ORDERS, type EulerOrder, eulerToMatrix, matrixToEuler } from "../../../core/math/euler.js";
import { createMatrix, createVector } from "../../../core/math/matrix.js";
import { matrixToQuaternion } from "../../../core/math/transform.js";
import type { RigDetector } from "../detector.js";
import type { Evaluation } from "../mistakes/evaluation.js";
import { type Mistake, naming } from "../mistakes/mistake.js";
import { byParts, editLocals, isEuler, modeOf, rebuildBasis } from "../mistakes/pose-edits.js";

const readAs =
  (orderFor: (own: EulerOrder) => EulerOrder) =>
  (evaluation: Evaluation): void => {
    for (let bone = 0; bone < evaluation.rig.skeleton.count; bone++) {
      const mode = modeOf(evaluation, bone);
      if (isEuler(mode)) rebuildBasis(evaluation, bone, orderFor(mode as EulerOrder));
    }
  };

const always = (order: EulerOrder): Mistake => ({
  rare: order !== "XYZ" && order !== "ZYX",
  channels: readAs(() => order),
  describe: naming("bones", `Euler angles were applied in the order ${order}, whatever the bone's mode.`, { order }),
});

const backwards: Mistake = {
  channels: readAs((own) => [...own].reverse().join("") as EulerOrder),
  describe: naming("bones", "Euler angles were applied in the reverse of the bone's order.", { order: "reversed" }),
};

const [turn, angles] = [createMatrix(), createVector()];

/** As in a format that stores each bone's angles relative to its parent. */
const stored = (order: EulerOrder): Mistake => ({
  rare: true,
  bones: editLocals(
    byParts(({ rotation }) => {
      mat4.fromQuat(turn, rotation);
      matrixToQuaternion(rotation, eulerToMatrix(turn, matrixToEuler(angles, turn, "XYZ"), order));
    }),
  ),
  describe: naming("bones", `XYZ angles relative to the parent were applied in the order ${order}.`, { order }),
});

export const eulerOrder: RigDetector = {
  code: "EULER_ORDER",
  propose: ({ rig }) => [
    ...(rig.baseChannels.rotationModes.some(isEuler) ? [...EULER_ORDERS.map(always), backwards] : []),
    stored("ZYX"),
    stored("YXZ"),
    stored("ZXY"),
  ],
};
