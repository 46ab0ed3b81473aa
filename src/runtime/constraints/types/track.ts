// The constraints that point their owner at a target.

import { vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, getAxis, normalizeAxes, scaleAxes, unshear, X, Y, Z } from "../../../core/math/axes.js";
import { createVector, determinant, IDENTITY, type Mat4 } from "../../../core/math/matrix.js";
import { axisIn, lineOfSight, normalize, setAxes, signIn, squareTo, swing } from "../aim.js";
import { bulgeFactor } from "../bulge.js";
import { aimed, type Binder, checkMeasured } from "../effect.js";

const towards = createVector();

export const dampedTrack: Binder<ConstraintOf<"DAMPED_TRACK">> = (site) => {
  const axis = axisIn(site.settings.track_axis);
  const sign = signIn(site.settings.track_axis);
  return aimed(site, (owner, _settings, target) => {
    if (lineOfSight(towards, owner, target) > 0) swing(owner, axis, sign, towards);
  });
};

const locked = createVector();
const sizes = createVector();

/** Turns about the locked axis until the tracking one is nearest the target. Shear and a mirror are lost. */
export const lockedTrack: Binder<ConstraintOf<"LOCKED_TRACK">> = (site) => {
  const axis = axisIn(site.settings.track_axis);
  const sign = signIn(site.settings.track_axis);
  const lockAxis = axisIn(site.settings.lock_axis);
  if (axis === lockAxis) return undefined;
  return aimed(site, (owner, _settings, target) => {
    lineOfSight(towards, owner, target);
    normalize(getAxis(locked, owner, lockAxis));
    if (squareTo(towards, locked) === 0 || determinant(owner) === 0) return;
    vec3.scale(towards, towards, sign);
    axisLengths(sizes, owner);
    setAxes(owner, axis, towards, lockAxis, locked);
    scaleAxes(owner, sizes);
  });
};

const up = createVector();

/** Only the lengths of the owner's axes are kept. Its up axis leans towards the space's Z, or the target's. */
export const trackTo: Binder<ConstraintOf<"TRACK_TO">> = (site) => {
  const axis = axisIn(site.settings.track_axis);
  const sign = signIn(site.settings.track_axis);
  const upAxis = axisIn(site.settings.up_axis);
  if (axis === upAxis) return undefined;
  return aimed(site, (owner, settings, target) => {
    if (lineOfSight(towards, owner, target) === 0) vec3.set(towards, 0, 0, -1);
    vec3.scale(towards, towards, sign);
    getAxis(up, settings.use_target_z ? target : IDENTITY, Z);
    if (squareTo(up, towards) === 0) vec3.set(up, 0, 1, 0);
    axisLengths(sizes, owner);
    setAxes(owner, axis, towards, upAxis, up);
    scaleAxes(owner, sizes);
  });
};

type StretchTo = ConstraintOf<"STRETCH_TO">;

const kept = createVector();

function keepVolume(settings: StretchTo, stretch: number): void {
  // With no length left, there is no volume to keep.
  if (settings.volume === "NO_VOLUME" || stretch === 0) return;
  const bulge = bulgeFactor(settings, 1 / stretch);
  if (settings.volume === "VOLUME_XZX") {
    sizes[X] *= Math.sqrt(bulge);
    sizes[Z] *= Math.sqrt(bulge);
  } else sizes[axisIn(settings.volume)] *= bulge;
}

/** Y reaches the target. A `rest_length` of 0 asks Blender to take the present distance. */
function applyStretchTo(owner: Mat4, settings: StretchTo, target: Mat4): void {
  if (settings.keep_axis === "SWING_Y") unshear(owner);
  axisLengths(sizes, owner);
  normalizeAxes(owner);
  const distance = lineOfSight(towards, owner, target);
  const rest = settings.rest_length * sizes[Y];
  const stretch = rest > 0 ? distance / rest : 1;
  sizes[Y] *= stretch;
  keepVolume(settings, stretch);

  if (settings.keep_axis === "SWING_Y") swing(owner, Y, 1, towards);
  else {
    const axis = axisIn(settings.keep_axis);
    squareTo(getAxis(kept, owner, axis), towards);
    setAxes(owner, Y, towards, axis, kept);
  }
  scaleAxes(owner, sizes);
}

export const stretchTo: Binder<StretchTo> = (site, rig) => {
  const effect = aimed(site, applyStretchTo);
  if (effect) checkMeasured(site, rig, "rest_length");
  return effect;
};
