import type { SplineEntry } from "../../../../schemas/curve.js";
import { Sampling, weightedSum } from "./sampling.js";

/** Whether Blender draws the spline at all. */
export function isCompleteNurbs({
  points,
  order_u: order,
  use_bezier_u,
  use_cyclic_u,
  use_endpoint_u,
}: SplineEntry): boolean {
  if (points.length < order) return false;
  if (!use_bezier_u) return true;
  return use_cyclic_u ? points.length % (order - 1) === 0 : use_endpoint_u || points.length > order;
}

/** Whole numbers. `use_bezier_u` repeats the inner ones; `use_endpoint_u` repeats those at the ends. */
function knotsOf(spline: SplineEntry): number[] {
  const { order_u: order, use_cyclic_u: cyclic, use_endpoint_u: clamped } = spline;
  const repeats = spline.use_bezier_u ? order - 1 : 1;
  const leading = clamped ? order : Math.min(2, repeats);
  const knot = (index: number): number => {
    if (index >= leading) return 1 + Math.floor((index - leading) / repeats);
    return clamped && cyclic && index === 0 ? -1 : 0;
  };
  const count = spline.points.length;
  if (!cyclic) return Array.from({ length: count + 3 * order }, (_, i) => knot(clamped ? Math.min(i, count) : i));
  // Past the last point, the spacing starts over.
  const knots = Array.from({ length: count }, (_, i) => knot(i));
  for (let i = 0; i < 4 * order; i++) knots.push(knot(count) + knots[i] - knots[0]);
  return knots;
}

/** The `order` basis functions that are not zero between `knots[span]` and the next, by Cox and de Boor's rule. */
function basisAt(knots: readonly number[], span: number, order: number, u: number): number[] {
  const basis = [1];
  for (let degree = 1; degree < order; degree++) {
    let carried = 0;
    for (let i = 0; i < degree; i++) {
      const [low, high] = [knots[span + i + 1 - degree], knots[span + i + 1]];
      const share = high > low ? basis[i] / (high - low) : 0;
      basis[i] = carried + (high - u) * share;
      carried = (u - low) * share;
    }
    basis.push(carried);
  }
  return basis;
}

/** `resolution_u` samples for each gap between points, evenly spaced in the parameter. */
export function sampleNurbs(spline: SplineEntry): Sampling {
  const { points, order_u: order, use_cyclic_u: cyclic } = spline;
  const knots = knotsOf(spline);
  const controlCount = points.length + (cyclic ? order - 1 : 0);
  const [start, end] = [knots[order - 1], knots[controlCount]];
  const count = spline.resolution_u * (cyclic ? points.length : points.length - 1);
  const sampling = new Sampling();
  // Blender adds up the steps in float32, and on a long spline the drift shows, even past the end.
  const step = Math.fround((end - start) / Math.max(1, cyclic ? count : count - 1));
  const lastKnot = knots[controlCount + order - 1];
  let span = order - 1;
  for (let sample = 0, u = start; sample < count; sample++, u = Math.min(Math.fround(u + step), lastKnot)) {
    while (knots[span + 1] < lastKnot && (u > knots[span + 1] || knots[span] === knots[span + 1])) span++;
    const first = span - order + 1;
    const controls = Array.from({ length: order }, (_, term) => (first + term) % points.length);
    const basis = basisAt(knots, span, order, u);
    const pulls = controls.map((control, term) => (first + term < controlCount ? (points[control].co[3] ?? 1) : 0));
    const total = weightedSum(basis, pulls) || 1;
    const weights = basis.map((value, term) => (value * pulls[term]) / total);
    const radii = controls.map((control) => points[control].radius);
    sampling.add(controls, weights, weightedSum(weights, radii));
  }
  return sampling;
}
