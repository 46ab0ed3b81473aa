import { mat4 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths } from "../../../core/math/axes.js";
import { type EulerOrder, eulerToMatrix } from "../../../core/math/euler.js";
import { createMatrix, createVector, fromRows, IDENTITY, type Mat4 } from "../../../core/math/matrix.js";
import { objectNode } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { anglesOf, eulerOrderOf } from "../angles.js";
import { type Apply, type Binder, targetOf } from "../effect.js";
import { setAxes } from "../mix.js";

type Settings = ConstraintOf<"CHILD_OF">;

const LOCATION = ["use_location_x", "use_location_y", "use_location_z"] as const;
const ROTATION = ["use_rotation_x", "use_rotation_y", "use_rotation_z"] as const;
const SCALE = ["use_scale_x", "use_scale_y", "use_scale_z"] as const;

function usesEveryChannel(settings: Settings): boolean {
  for (let axis = 0; axis < 3; axis++) {
    if (!(settings[LOCATION[axis]] && settings[ROTATION[axis]] && settings[SCALE[axis]])) return false;
  }
  return true;
}

const angles = createVector();
const sizes = createVector();
const rotation = createMatrix();
const offset = createMatrix();

function dropUnusedChannels(m: Mat4, settings: Settings, order: EulerOrder): void {
  anglesOf(angles, m, order);
  axisLengths(sizes, m);
  for (let axis = 0; axis < 3; axis++) {
    if (!settings[LOCATION[axis]]) m[12 + axis] = 0;
    if (!settings[ROTATION[axis]]) angles[axis] = 0;
    if (!settings[SCALE[axis]]) sizes[axis] = 1;
  }
  setAxes(m, eulerToMatrix(rotation, angles, order), sizes);
}

/** `world = target × inverse_matrix × pose`: the target takes the place of the armature object. */
export const childOf: Binder<Settings> = (site, rig) => {
  const parent = targetOf(site);
  if (!parent) return undefined;
  const parentOrder = eulerOrderOf(rig, parent.bone === NONE ? objectNode(rig.skeleton, parent.object) : parent.bone);
  const ownOrder = eulerOrderOf(rig, site.bone);
  const inverse = site.settings.inverse_matrix ? fromRows(site.settings.inverse_matrix) : IDENTITY;
  const apply: Apply<Settings> = (owner, settings, target) => {
    mat4.copy(offset, inverse);
    if (!usesEveryChannel(settings)) {
      dropUnusedChannels(target, settings, parentOrder);
      dropUnusedChannels(offset, settings, ownOrder);
    }
    mat4.multiply(target, target, offset);
    mat4.multiply(target, target, owner);
    for (let axis = 0; axis < 3; axis++) if (!settings[LOCATION[axis]]) target[12 + axis] = owner[12 + axis];
    mat4.copy(owner, target);
  };
  return { target: parent, apply, givesWorld: true };
};
