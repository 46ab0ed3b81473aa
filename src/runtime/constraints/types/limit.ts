// The constraints that hold their owner within bounds.

import { mat4 } from "gl-matrix";
import type { BoxSettings } from "../../../../schemas/constraints/limit.js";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, normalizeAxes, scaleAxes, scaleAxis, unshear, X, Y, Z } from "../../../core/math/axes.js";
import { eulerToMatrix } from "../../../core/math/euler.js";
import { createMatrix, createVector, invert, type Mat4 } from "../../../core/math/matrix.js";
import { TURN } from "../../../core/math/numbers.js";
import { axisIn, lineOfSight, signIn } from "../aim.js";
import { anglesOf, eulerOrderOf } from "../angles.js";
import { aimed, type Binder, checkMeasured } from "../effect.js";
import { setAxes } from "../mix.js";

/** Holds three numbers, from `values[at]` on, within the limits that are switched on. The maximum has the last word. */
function holdInBox(values: Float64Array, at: number, box: BoxSettings): void {
  if (box.use_min_x) values[at] = Math.max(values[at], box.min_x);
  if (box.use_min_y) values[at + 1] = Math.max(values[at + 1], box.min_y);
  if (box.use_min_z) values[at + 2] = Math.max(values[at + 2], box.min_z);
  if (box.use_max_x) values[at] = Math.min(values[at], box.max_x);
  if (box.use_max_y) values[at + 1] = Math.min(values[at + 1], box.max_y);
  if (box.use_max_z) values[at + 2] = Math.min(values[at + 2], box.max_z);
}

const applyLimitLocation = (owner: Mat4, box: BoxSettings): void => holdInBox(owner, 12, box);

export const limitLocation: Binder<BoxSettings> = () => ({ apply: applyLimitLocation });

const sizes = createVector();

/** Limits the axes' lengths, so a mirror stays, and so does an axis of length zero. */
function applyLimitScale(owner: Mat4, settings: BoxSettings): void {
  holdInBox(axisLengths(sizes, owner), 0, settings);
  normalizeAxes(owner);
  scaleAxes(owner, sizes);
}

export const limitScale: Binder<BoxSettings> = () => ({ apply: applyLimitScale });

const holdOnLine = (angle: number, min: number, max: number): number => Math.min(Math.max(angle, min), max);

/** The same, but for limits that are the wrong way round. */
const holdOnLegacyLine = (angle: number, min: number, max: number): number =>
  angle > max ? max : Math.max(angle, min);

/** The limits mark an arc of the circle, and an angle outside it goes to the nearer end. */
function holdOnCircle(angle: number, min: number, max: number): number {
  if (max <= min) return min;
  const middle = (min + max) / 2;
  return holdOnLine(angle - TURN * Math.round((angle - middle) / TURN), min, max);
}

const angles = createVector();
const rotation = createMatrix();

/** It takes out shear even with no limit switched on, and rigs use it for that. */
export const limitRotation: Binder<ConstraintOf<"LIMIT_ROTATION">> = (site, rig) => {
  const order = eulerOrderOf(rig, site.bone, site.settings.euler_order);
  const { rotationLimitsOnLine } = rig.rules;
  return {
    apply(owner, settings) {
      unshear(owner);
      if (!(settings.use_limit_x || settings.use_limit_y || settings.use_limit_z)) return;
      const today = settings.use_legacy_behavior ? holdOnLegacyLine : holdOnCircle;
      const hold = rotationLimitsOnLine ? holdOnLine : today;
      anglesOf(angles, owner, order);
      if (settings.use_limit_x) angles[X] = hold(angles[X], settings.min_x, settings.max_x);
      if (settings.use_limit_y) angles[Y] = hold(angles[Y], settings.min_y, settings.max_y);
      if (settings.use_limit_z) angles[Z] = hold(angles[Z], settings.min_z, settings.max_z);
      setAxes(owner, eulerToMatrix(rotation, angles, order), axisLengths(sizes, owner));
    },
  };
};

type LimitDistance = ConstraintOf<"LIMIT_DISTANCE">;

const towards = createVector();

/** A `distance` of 0 asks Blender to take the present one. */
function applyLimitDistance(owner: Mat4, { distance, limit_mode }: LimitDistance, target: Mat4): void {
  const present = lineOfSight(towards, owner, target);
  const allowedSide = present < distance ? "LIMITDIST_INSIDE" : "LIMITDIST_OUTSIDE";
  if (distance === 0 || limit_mode === allowedSide) return;
  for (let i = 0; i < 3; i++) owner[12 + i] = target[12 + i] - distance * towards[i];
}

export const limitDistance: Binder<LimitDistance> = (site, rig) => {
  const effect = aimed(site, applyLimitDistance);
  if (effect) checkMeasured(site, rig, "distance");
  return effect;
};

type MaintainVolume = ConstraintOf<"MAINTAIN_VOLUME">;

/** The two other axes make up for the volume: as it is, or as the free axis suggests it. */
function applyMaintainVolume(owner: Mat4, { free_axis, mode, volume }: MaintainVolume): void {
  const free = axisIn(free_axis);
  axisLengths(sizes, owner);
  let present = sizes[free];
  if (mode === "STRICT") present = sizes[0] * sizes[1] * sizes[2];
  else if (mode === "UNIFORM") present **= 3;
  if (present === 0) return;
  const factor = Math.sqrt(volume / present);
  scaleAxis(owner, (free + 1) % 3, factor);
  scaleAxis(owner, (free + 2) % 3, factor);
}

export const maintainVolume: Binder<MaintainVolume> = () => ({ apply: applyMaintainVolume });

const onFloor = createMatrix();

/** Keeps the owner's origin on one side of a plane. The offset runs along the axis, whichever side is allowed. */
export const floor: Binder<ConstraintOf<"FLOOR">> = (site) => {
  const height = 12 + axisIn(site.settings.floor_location);
  const side = signIn(site.settings.floor_location);
  return aimed(site, (owner, { use_rotation, offset }, target) => {
    if (!use_rotation) {
      const level = target[height] + offset;
      if (side * (owner[height] - level) < 0) owner[height] = level;
      return;
    }
    invert(onFloor, target);
    mat4.multiply(onFloor, onFloor, owner);
    if (side * (onFloor[height] - offset) >= 0) return;
    onFloor[height] = offset;
    mat4.multiply(owner, target, onFloor);
  });
};
