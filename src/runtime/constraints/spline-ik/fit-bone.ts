// Turns and scales one bone to lie between two points of the curve.
import { mat4, vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLengths, getAxis, X, Y, Z } from "../../../core/math/axes.js";
import { createVector, type Mat4, type Vec3 } from "../../../core/math/matrix.js";
import { FLOAT32_EPSILON } from "../../../core/math/numbers.js";
import { bulgeFactor } from "../bulge.js";

export type SplineIkSettings = ConstraintOf<"SPLINE_IK">;

const present = createVector();
const wanted = createVector();
const axis = createVector();

function middleAxis(v: Vec3): number {
  if (v[X] <= v[Y] === v[Y] <= v[Z]) return Y;
  return v[X] <= v[Y] === v[X] <= v[Z] ? Z : X;
}

/** `part` of the shortest turn that points a bone's Y along `direction`. */
export function turnToward(out: Mat4, boneToArmature: Mat4, direction: Vec3, part: number): Mat4 {
  vec3.normalize(present, getAxis(present, boneToArmature, Y));
  vec3.normalize(wanted, direction);
  const sine = vec3.length(vec3.cross(axis, present, wanted));
  if (sine < FLOAT32_EPSILON) {
    // Any axis would do for a half turn. Blender's is square to the one along which `direction` is middling.
    vec3.zero(axis);
    axis[middleAxis(wanted)] = 1;
    vec3.cross(axis, axis, wanted);
  }
  const angle = Math.atan2(sine, vec3.dot(present, wanted));
  if (!mat4.fromRotation(out, part * angle, vec3.normalize(axis, axis))) mat4.identity(out);
  return out;
}

function volumeFactor(settings: SplineIkSettings, stretch: number): number {
  if (!(stretch > 0 && stretch < Infinity)) return 1;
  if (settings.xz_scale_mode === "INVERSE_PRESERVE") return Math.min(Math.max(1 / stretch, 1e-4), 1e5);
  return settings.xz_scale_mode === "VOLUME_PRESERVE" ? Math.sqrt(bulgeFactor(settings, 1 / stretch)) : 1;
}

/** The lengths that the constraint wants for a bone's axes, given the one for Y. */
export function wantedScale(out: Vec3, settings: SplineIkSettings, posed: Mat4, scaleY: number, radius: number): Vec3 {
  const mode = settings.xz_scale_mode;
  if (mode === "BONE_ORIGINAL" || (mode !== "NONE" && settings.use_original_scale)) axisLengths(out, posed);
  else out.fill(1);
  const across = volumeFactor(settings, scaleY / out[Y]) * (settings.use_curve_radius ? radius : 1);
  vec3.set(out, out[X] * across, scaleY, out[Z] * across);
  return out;
}
