// The Hook modifier: some of a curve's controls follow a bone or an object.
import { mat4, vec3 } from "gl-matrix";
import type { HookSettings } from "../../../../schemas/curve.js";
import { createMatrix, createVector, type Mat4, type Vec3 } from "../../../core/math/matrix.js";
import type { Pose } from "../../../core/model/frame.js";
import type { Target } from "../../../core/model/steps.js";
import { targetToWorld } from "../target.js";

export interface Hook {
  readonly settings: HookSettings;
  readonly target: Target;
  readonly curveToHook: Mat4;
}

/** Of nearness: 1 at the centre, 0 at `falloff_radius`. */
const FALLOFFS: Record<Exclude<HookSettings["falloff_type"], "NONE">, (near: number) => number> = {
  CONSTANT: () => 1,
  LINEAR: (near) => near,
  SHARP: (near) => near * near,
  SMOOTH: (near) => near * near * (3 - 2 * near),
  ROOT: (near) => Math.sqrt(near),
  INVERSE_SQUARE: (near) => near * (2 - near),
  SPHERE: (near) => Math.sqrt(near * (2 - near)),
};

const motion = createMatrix();
const moved = createVector();
const center = createVector();

function pullOn({ settings, curveToHook }: Hook, control: Vec3): number {
  const { falloff_type: type, falloff_radius: radius, strength } = settings;
  if (type === "NONE" || radius === 0) return strength;
  vec3.copy(moved, control);
  for (let i = 0; i < 3; i++) center[i] = settings.center[i];
  if (settings.use_falloff_uniform) {
    vec3.transformMat4(moved, moved, curveToHook);
    vec3.transformMat4(center, center, curveToHook);
  }
  const near = 1 - vec3.distance(moved, center) / radius;
  return near < 0 ? 0 : strength * FALLOFFS[type](near);
}

/** Indices past the controls belong to other splines. */
export function applyHook(controls: readonly Vec3[], hook: Hook, pose: Pose, worldToCurve: Mat4): void {
  mat4.multiply(motion, worldToCurve, targetToWorld(motion, pose, hook.target));
  mat4.multiply(motion, motion, hook.curveToHook);
  const indices = hook.settings.vertex_indices;
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] >= controls.length) continue;
    const control = controls[indices[i]];
    const pull = pullOn(hook, control);
    vec3.lerp(control, control, vec3.transformMat4(moved, control, motion), pull);
  }
}
