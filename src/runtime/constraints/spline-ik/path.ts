import { vec3 } from "gl-matrix";
import { createVector, type Vec3 } from "../../../core/math/matrix.js";
import { FLOAT32_EPSILON } from "../../../core/math/numbers.js";
import type { Sampling } from "./sampling.js";

/** A place on a path, in the curve's space. */
interface Station {
  readonly point: Vec3;
  radius: number;
  /** 0 at the start and 1 at the end. */
  progress: number;
  /** The straight piece that it is on. */
  piece: number;
}

export const createStation = (): Station => ({ point: createVector(), radius: 1, progress: 0, piece: 0 });

const SECANT_STEPS = 9;

const near = createVector();
const far = createVector();

/** A curve as straight pieces. Piece `i` runs from point `i` to the next; beyond its ends it goes straight on. */
export class Path {
  readonly #points: Float64Array;
  readonly #radii: Float64Array;
  /** Along the path, to each point. */
  readonly #distances: Float64Array;
  #count = 0;

  /** Samples that are closer than `gap` on each axis count as one. */
  constructor(
    readonly sampling: Sampling,
    readonly cyclic: boolean,
    readonly gap: number,
  ) {
    const most = sampling.radii.length + 1;
    this.#points = new Float64Array(3 * most);
    this.#radii = new Float64Array(most);
    this.#distances = new Float64Array(most);
  }

  get length(): number {
    return this.#distances[this.#count - 1];
  }

  /** Follows the controls to where they are now. */
  trace(controls: readonly Vec3[]): void {
    const { offsets, weights, radii, controls: terms } = this.sampling;
    this.#count = 0;
    for (let sample = 0; sample < radii.length; sample++) {
      vec3.zero(far);
      for (let term = offsets[sample]; term < offsets[sample + 1]; term++) {
        vec3.scaleAndAdd(far, far, controls[terms[term]], weights[term]);
      }
      this.#append(far, radii[sample]);
    }
    if (this.cyclic) this.#append(this.#pointAt(far, 0), this.#radii[0]);
  }

  /** Moves a station forward to this progress. A cyclic path starts over. */
  advance(station: Station, progress: number): void {
    const distances = this.#distances;
    const wraps = this.cyclic && (progress < 0 || progress > 1);
    const distance = this.length * (wraps ? progress - Math.floor(progress) : progress);
    const piece = this.#pieceAt(distance, distance < distances[station.piece] ? 0 : station.piece);
    const part = (distance - distances[piece]) / (distances[piece + 1] - distances[piece]);
    // Exact at both ends, so that a bone that spans a whole loop has no length at all.
    vec3.scale(station.point, this.#pointAt(near, piece), 1 - part);
    vec3.scaleAndAdd(station.point, station.point, this.#pointAt(far, piece + 1), part);
    station.radius = this.#radiusAt(piece, Math.min(Math.max(part, 0), 1));
    station.progress = progress;
    station.piece = piece;
  }

  /** Moves a station to where the path is `reach` away from it in a straight line, looking on from `guess`. */
  stride(station: Station, reach: number, guess: number): void {
    const { point } = station;
    let piece = this.#pieceAt(guess * this.length, station.piece);
    while (vec3.distance(point, this.#pointAt(far, piece + 1)) < reach && piece < this.#count - 2) piece++;
    if (piece === station.piece) vec3.copy(near, point);
    else this.#pointAt(near, piece);
    vec3.lerp(point, near, far, crossing(point, reach));

    const into = vec3.distance(this.#pointAt(near, piece), point);
    station.progress = (this.#distances[piece] + into) / this.length;
    station.radius = this.#radiusAt(piece, station.progress > 1 ? 1 : into / vec3.distance(near, far));
    station.piece = piece;
  }

  #append(point: Vec3, radius: number): void {
    if (this.#count > 0 && largestDifference(point, this.#pointAt(near, this.#count - 1)) <= this.gap) this.#count--;
    const index = this.#count++;
    this.#points.set(point, 3 * index);
    this.#radii[index] = radius;
    if (index > 0)
      this.#distances[index] = this.#distances[index - 1] + vec3.distance(point, this.#pointAt(near, index - 1));
  }

  #pointAt(out: Vec3, index: number): Vec3 {
    for (let i = 0; i < 3; i++) out[i] = this.#points[3 * index + i];
    return out;
  }

  #radiusAt(piece: number, part: number): number {
    return (1 - part) * this.#radii[piece] + part * this.#radii[piece + 1];
  }

  #pieceAt(distance: number, from: number): number {
    let piece = from;
    while (piece < this.#count - 2 && distance > this.#distances[piece + 1]) piece++;
    return piece;
  }
}

const largestDifference = (a: Vec3, b: Vec3): number =>
  Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]));

const probe = createVector();

/**
 * How far from `near` to `far` the line is `reach` away from `center`. It takes secant steps, as Blender does,
 * rather than solve the quadratic: the line can pass that distance twice, or not at all.
 */
function crossing(center: Vec3, reach: number): number {
  const closeEnough = FLOAT32_EPSILON * Math.max(1, vec3.length(center), vec3.length(far));
  let earlier = 0;
  let earlierMiss = vec3.distance(center, near) - reach;
  let part = 1;
  for (let step = 0; step < SECANT_STEPS; step++) {
    const miss = vec3.distance(center, vec3.lerp(probe, near, far, part)) - reach;
    if (Math.abs(miss) <= closeEnough || miss === earlierMiss) break;
    const next = part - (miss * (part - earlier)) / (miss - earlierMiss);
    earlier = part;
    earlierMiss = miss;
    part = next;
  }
  return part;
}
