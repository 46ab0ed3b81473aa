import { mat4, quat, vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { type EulerOrder, eulerToMatrix } from "../../../core/math/euler.js";
import { createMatrix, createQuaternion, createVector, type Mat4 } from "../../../core/math/matrix.js";
import { createTransform, decompose, splitScale } from "../../../core/math/transform.js";
import { axisIn } from "../aim.js";
import { anglesOf, eulerOrderOf } from "../angles.js";
import { aimed, type Binder } from "../effect.js";
import { mixRotation, setAxes } from "../mix.js";
import type { BareRig } from "../site.js";

type Settings = ConstraintOf<"TRANSFORM">;
type Side = "from" | "to";
type Limit = `${Side}_${"min" | "max"}_${"x" | "y" | "z"}${"" | "_rot" | "_scale"}`;

const SUFFIXES = { LOCATION: "", ROTATION: "_rot", SCALE: "_scale" } as const;

/** For each axis, the names of the two settings that bound it. */
const rangesOf = (side: Side, kind: Settings["map_from"]): { min: Limit; max: Limit }[] =>
  (["x", "y", "z"] as const).map((axis) => ({
    min: `${side}_min_${axis}${SUFFIXES[kind]}`,
    max: `${side}_max_${axis}${SUFFIXES[kind]}`,
  }));

const input = createVector();
const output = createVector();
const sizes = createVector();
const axes = createMatrix();
const rotation = createMatrix();
const parts = createTransform();
const untwist = createQuaternion();

/** The angles that the quaternion's components stand for. With a twist axis: the twist, and those of the swing. */
function readQuaternionAngles(target: Mat4, twistAxis: number | undefined): void {
  const turn = decompose(parts, target).rotation;
  const twist = twistAxis === undefined ? 0 : 2 * Math.atan2(turn[twistAxis], turn[3]);
  quat.set(untwist, 0, 0, 0, Math.cos(twist / 2));
  untwist[twistAxis ?? 0] = -Math.sin(twist / 2);
  quat.multiply(turn, turn, untwist);
  for (let axis = 0; axis < 3; axis++) {
    input[axis] = axis === twistAxis ? twist : 2 * Math.asin(Math.min(1, Math.max(-1, turn[axis])));
  }
}

function readerOf({ map_from, from_rotation_mode: mode }: Settings, rig: BareRig, bone: number): (m: Mat4) => void {
  if (map_from === "LOCATION") return (target) => mat4.getTranslation(input, target);
  if (map_from === "SCALE") return (target) => splitScale(axes, input, target);
  if (mode === "QUATERNION") return (target) => readQuaternionAngles(target, undefined);
  if (mode === "SWING_TWIST_X" || mode === "SWING_TWIST_Y" || mode === "SWING_TWIST_Z") {
    return (target) => readQuaternionAngles(target, axisIn(mode));
  }
  const order = eulerOrderOf(rig, bone, mode);
  return (target) => anglesOf(input, target, order);
}

/** How far through its range a value is. */
function progress(value: number, min: number, max: number, extrapolates: boolean): number {
  if (min === max) return 0;
  if (extrapolates) return (value - min) / (max - min);
  return value < min ? 0 : (Math.min(value, max) - min) / (max - min);
}

function writeOutput(owner: Mat4, settings: Settings, order: EulerOrder): void {
  if (settings.map_to === "LOCATION") {
    for (let i = 0; i < 3; i++) owner[12 + i] = output[i] + (settings.mix_mode === "ADD" ? owner[12 + i] : 0);
    return;
  }
  splitScale(axes, sizes, owner);
  if (settings.map_to === "ROTATION") {
    if (settings.mix_mode_rot === "ADD") vec3.add(output, output, anglesOf(input, axes, order));
    mixRotation(axes, eulerToMatrix(rotation, output, order), settings.mix_mode_rot);
  } else if (settings.mix_mode_scale === "MULTIPLY") vec3.multiply(sizes, sizes, output);
  else sizes.set(output);
  setAxes(owner, axes, sizes);
}

/** Maps ranges of the target's location, rotation or scale onto ranges of the owner's, an axis at a time. */
export const transformation: Binder<Settings> = (site, rig) => {
  const given = site.settings;
  const readInput = readerOf(given, rig, site.bone);
  const from = rangesOf("from", given.map_from);
  const to = rangesOf("to", given.map_to);
  const sources = [given.map_to_x_from, given.map_to_y_from, given.map_to_z_from].map(axisIn);
  const order = eulerOrderOf(rig, site.bone, given.to_euler_order);
  return aimed(site, (owner, settings, target) => {
    readInput(target);
    for (let axis = 0; axis < 3; axis++) {
      const { min, max } = from[sources[axis]];
      const t = progress(input[sources[axis]], settings[min], settings[max], settings.use_motion_extrapolate);
      output[axis] = (1 - t) * settings[to[axis].min] + t * settings[to[axis].max];
    }
    writeOutput(owner, settings, order);
  });
};
