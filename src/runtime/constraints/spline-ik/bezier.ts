// A Bezier spline has three controls a point: the left handle, the point and the right handle.
import { vec3 } from "gl-matrix";
import type { BezierPoint, SplineEntry } from "../../../../schemas/curve.js";
import { createVector, type Vec3 } from "../../../core/math/matrix.js";
import { Sampling, weightedSum } from "./sampling.js";

const TENSION = 0.71;

/** The weights of the radii at the point before a segment, its two ends, and the point after it. */
const RADIUS_WEIGHTS: Record<SplineEntry["radius_interpolation"], (t: number, s: number) => number[]> = {
  LINEAR: (t, s) => [0, s, t, 0],
  EASE: (t, s) => [0, s * s * (1 + 2 * t), t * t * (1 + 2 * s), 0],
  BSPLINE: (t, s) => [s ** 3 / 6, 2 / 3 - t * t + t ** 3 / 2, 2 / 3 - s * s + s ** 3 / 2, t ** 3 / 6],
  CARDINAL: (t, s) => {
    const [leaving, arriving] = [TENSION * t * s * s, TENSION * t * t * s];
    return [-leaving, s * s * (1 + 2 * t) + arriving, t * t * (1 + 2 * s) + leaving, -arriving];
  },
};

/** A segment between two VECTOR handles is one piece. A cyclic spline starts at its last point. */
export function sampleBezier(spline: SplineEntry): Sampling {
  const { bezier_points: points, use_cyclic_u: cyclic, resolution_u: resolution } = spline;
  const last = points.length - 1;
  const at = (index: number): number =>
    cyclic ? (index + 2 * points.length) % points.length : Math.min(Math.max(index, 0), last);
  const sampling = new Sampling();
  for (let segment = cyclic ? -1 : 0; segment < last; segment++) {
    const [from, to] = [at(segment), at(segment + 1)];
    if (points[from].handle_right_type === "VECTOR" && points[to].handle_left_type === "VECTOR") {
      sampling.add([3 * from + 1], [1], points[from].radius);
      continue;
    }
    const radii = [-1, 0, 1, 2].map((step) => points[at(segment + step)].radius);
    for (let piece = 0; piece < resolution; piece++) {
      const t = piece / resolution;
      const s = 1 - t;
      sampling.add(
        [3 * from + 1, 3 * from + 2, 3 * to, 3 * to + 1],
        [s ** 3, 3 * s * s * t, 3 * s * t * t, t ** 3],
        weightedSum(RADIUS_WEIGHTS[spline.radius_interpolation](t, s), radii),
      );
    }
  }
  if (!cyclic) sampling.add([3 * last + 1], [1], points[last].radius);
  return sampling;
}

export const bezierControls = (points: readonly BezierPoint[]): number[][] =>
  points.flatMap(({ co, handle_left = co, handle_right = co }) => [handle_left, co, handle_right]);

/** An AUTO handle is its chord's length, over this times the length of the two chords' summed directions. */
const AUTO_DIVISOR = 2.5614;
const LONGEST_CHORD_RATIO = 5;

const arriving = createVector();
const leaving = createVector();
const tangent = createVector();

function placeHandle(
  handle: Vec3,
  point: Vec3,
  type: BezierPoint["handle_left_type"],
  given: boolean,
  side: -1 | 1,
): void {
  const chord = side < 0 ? arriving : leaving;
  if (type === "VECTOR") vec3.scaleAndAdd(handle, point, chord, side / 3);
  else if ((type === "AUTO" || !given) && vec3.length(tangent) > 0) {
    const otherLength = vec3.length(side < 0 ? leaving : arriving) || 1;
    const length = Math.min(vec3.length(chord) || 1, LONGEST_CHORD_RATIO * otherLength);
    vec3.scaleAndAdd(handle, point, tangent, (side * length) / (AUTO_DIVISOR * vec3.length(tangent)));
  }
}

/** Puts the AUTO and VECTOR handles where the points now call for. At an open end, the one chord serves for both. */
export function updateHandles(controls: readonly Vec3[], { bezier_points: points, use_cyclic_u }: SplineEntry): void {
  const count = points.length;
  for (let i = 0; i < count; i++) {
    const point = controls[3 * i + 1];
    vec3.subtract(arriving, point, controls[3 * ((i + count - 1) % count) + 1]);
    vec3.subtract(leaving, controls[3 * ((i + 1) % count) + 1], point);
    if (!use_cyclic_u && i === 0) vec3.copy(arriving, leaving);
    if (!use_cyclic_u && i === count - 1) vec3.copy(leaving, arriving);
    vec3.scaleAndAdd(tangent, vec3.normalize(tangent, arriving), leaving, 1 / (vec3.length(leaving) || 1));
    placeHandle(controls[3 * i], point, points[i].handle_left_type, points[i].handle_left !== undefined, -1);
    placeHandle(controls[3 * i + 2], point, points[i].handle_right_type, points[i].handle_right !== undefined, 1);
  }
}
