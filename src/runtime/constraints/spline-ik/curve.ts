import { mat4, vec3 } from "gl-matrix";
import type { HookSettings, SplineEntry } from "../../../../schemas/curve.js";
import { createMatrix, createVector, invert, type Mat4, type Vec3 } from "../../../core/math/matrix.js";
import type { Pose } from "../../../core/model/frame.js";
import type { ConstraintTarget } from "../../../core/model/steps.js";
import { targetToWorld } from "../spaces.js";
import { bezierControls, sampleBezier, updateHandles } from "./bezier.js";
import { isCompleteNurbs, sampleNurbs } from "./nurbs.js";
import { Path } from "./path.js";
import { Sampling } from "./sampling.js";

/** The Hook modifier: some of a curve's controls follow a bone or an object. */
export interface Hook {
  readonly settings: HookSettings;
  readonly target: ConstraintTarget;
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
function applyHook(controls: readonly Vec3[], hook: Hook, pose: Pose, worldToCurve: Mat4): void {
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

/** Over the spline's resolution, the distance within which two samples are one. */
const SAME_PLACE = 1e-5;

/** A curve object, compiled. */
export interface CurveObject {
  readonly object: number;
  readonly spline: SplineEntry;
  /** x, y, z of each, before any hook. */
  readonly controls: readonly (readonly number[])[];
  readonly sampling: Sampling;
  readonly hooks: readonly Hook[];
}

export function hasPath(spline: SplineEntry): boolean {
  if (spline.type === "NURBS") return isCompleteNurbs(spline);
  return (spline.type === "BEZIER" ? spline.bezier_points : spline.points).length > 1;
}

/** At least the number of terms in the spline's sampling. */
export function termsOf({ type, points, bezier_points, resolution_u, order_u }: SplineEntry): number {
  if (type === "POLY") return points.length;
  return resolution_u * (type === "BEZIER" ? 4 * bezier_points.length : order_u * points.length);
}

function samplePoly({ points }: SplineEntry): Sampling {
  const sampling = new Sampling();
  for (const [index, { radius }] of points.entries()) sampling.add([index], [1], radius);
  return sampling;
}

const SAMPLERS = { BEZIER: sampleBezier, NURBS: sampleNurbs, POLY: samplePoly };

export function compileCurve(object: number, spline: SplineEntry, hooks: readonly Hook[]): CurveObject {
  const controls = spline.type === "BEZIER" ? bezierControls(spline.bezier_points) : spline.points.map(({ co }) => co);
  return { object, spline, controls, sampling: SAMPLERS[spline.type](spline), hooks };
}

const worldToCurve = createMatrix();

/** One evaluator's copy of a curve, which follows its hooks. */
export class PosedCurve {
  readonly #curve: CurveObject;
  readonly #controls: Vec3[];
  readonly #path: Path;
  #traced = false;

  constructor(curve: CurveObject) {
    this.#curve = curve;
    this.#controls = curve.controls.map(createVector);
    this.#path = new Path(curve.sampling, curve.spline.use_cyclic_u, SAME_PLACE / curve.spline.resolution_u);
  }

  pathAt(pose: Pose): Path {
    const { object, spline, controls, hooks } = this.#curve;
    if (this.#traced && hooks.length === 0) return this.#path;
    for (let control = 0; control < controls.length; control++) {
      for (let i = 0; i < 3; i++) this.#controls[control][i] = controls[control][i];
    }
    invert(worldToCurve, pose.objectToWorld.at[object]);
    for (let i = 0; i < hooks.length; i++) applyHook(this.#controls, hooks[i], pose, worldToCurve);
    if (spline.type === "BEZIER") updateHandles(this.#controls, spline);
    this.#path.trace(this.#controls);
    this.#traced = true;
    return this.#path;
  }
}
