// From a B-Bone's spline to its joints' matrices.
import { vec3 } from "gl-matrix";
import { createVector, type Mat4, type MatrixList, type Vec3 } from "../../core/math/matrix.js";
import type { Spline } from "./fit-spline.js";
import { orient } from "./roll.js";

/** Blender measures the curve along this many chords. */
const CHORDS = 32;

// The curve is c1 t + c2 t² + c3 t³.
const c1 = createVector();
const c2 = createVector();
const c3 = createVector();
const distances = new Float64Array(CHORDS + 1);
const times = new Float64Array(CHORDS + 1);

function setCurve({ start, end }: Spline, tail: number): void {
  for (let i = 0; i < 3; i++) {
    const last = i === 1 ? tail : 0;
    c1[i] = 3 * start.handle[i];
    c2[i] = 3 * (last + end.handle[i] - 2 * start.handle[i]);
    c3[i] = last - c1[i] - c2[i];
  }
}

function measureCurve(): void {
  for (let chord = 0; chord < CHORDS; chord++) {
    // A chord from s to t is (t − s) × (c1 + (s + t) c2 + (s² + s t + t²) c3).
    const linear = (2 * chord + 1) / CHORDS;
    const square = (3 * chord * (chord + 1) + 1) / (CHORDS * CHORDS);
    const x = c1[0] + linear * c2[0] + square * c3[0];
    const y = c1[1] + linear * c2[1] + square * c3[1];
    const z = c1[2] + linear * c2[2] + square * c3[2];
    distances[chord + 1] = distances[chord] + Math.sqrt(x * x + y * y + z * z) / CHORDS;
  }
}

const LEAST_SHARE = 1e-4;

/** Fills `times`, so that the segments' lengths run geometrically from the start's Y scale to the end's. */
function spaceJoints({ start, end }: Spline, segments: number): void {
  const growth = Math.max(end.scale[1], LEAST_SHARE) / Math.max(start.scale[1], LEAST_SHARE);
  const ratio = growth === 1 ? 1 : growth ** (1 / (segments - 1));
  for (let joint = 0, share = 1; joint < segments; joint++, share *= ratio) times[joint + 1] = times[joint] + share;
  const toDistance = distances[CHORDS] / times[segments];
  for (let joint = 1, chord = 0; joint < segments; joint++) {
    const distance = times[joint] * toDistance;
    while (chord < CHORDS - 1 && distance >= distances[chord + 1]) chord++;
    const span = distances[chord + 1] - distances[chord];
    times[joint] = (chord + (span > 0 ? (distance - distances[chord]) / span : 0)) / CHORDS;
  }
  times[segments] = 1;
}

const tangent = createVector();
const bending = createVector();

/** A handle shorter than this part of the curve's bending says too little about the direction. */
const SHORT_HANDLE = 0.1;

/** At an end (`t` is 0 or 1) with a short handle, turns the tangent towards where the curve is going. */
function steadyTangent(t: number): void {
  for (let i = 0; i < 3; i++) bending[i] = t === 0 ? c2[i] : -(c2[i] + 3 * c3[i]);
  const ratio = Math.sqrt(vec3.squaredLength(tangent) / vec3.squaredLength(bending));
  if (ratio < SHORT_HANDLE) vec3.scaleAndAdd(tangent, tangent, bending, SHORT_HANDLE - ratio);
}

function placeJoint(out: Mat4, { start, end }: Spline, joint: number, segments: number): void {
  const t = times[joint];
  const share = joint / segments;
  for (let i = 0; i < 3; i++) tangent[i] = c1[i] + t * (2 * c2[i] + 3 * t * c3[i]);
  if (joint === 0 || joint === segments) steadyTangent(t);
  orient(out, tangent, start.roll[0] + share * (end.roll[0] - start.roll[0]));
  const width = start.scale[0] + share * (end.scale[0] - start.scale[0]);
  const depth = start.scale[2] + share * (end.scale[2] - start.scale[2]);
  for (let i = 0; i < 3; i++) {
    out[i] *= width;
    out[8 + i] *= depth;
    out[12 + i] = t * (c1[i] + t * (c2[i] + t * c3[i]));
  }
}

/** `m = diag(stretch)⁻¹ × m × diag(stretch)`: from the spline's space to the bone's. */
function unstretch(m: Mat4, stretch: Vec3): void {
  for (let row = 0; row < 3; row++) {
    const factor = 1 / stretch[row];
    for (let column = 0; column < 3; column++) m[4 * column + row] *= factor * stretch[column];
    m[12 + row] *= factor;
  }
}

/** Fills `out` with each joint's matrix in the space of a bone of this length. */
export function placeJoints(out: MatrixList, spline: Spline, length: number): MatrixList {
  const { stretch } = spline;
  const segments = out.at.length - 1;
  // For a bone that is flattened along only some axes, Blender's joints are all zeros.
  if (stretch[0] * stretch[1] * stretch[2] === 0) {
    out.data.fill(0);
    return out;
  }
  setCurve(spline, length * stretch[1]);
  measureCurve();
  spaceJoints(spline, segments);
  const isStretched = stretch[0] !== 1 || stretch[1] !== 1 || stretch[2] !== 1;
  for (let joint = 0; joint <= segments; joint++) {
    placeJoint(out.at[joint], spline, joint, segments);
    if (isStretched) unstretch(out.at[joint], stretch);
  }
  return out;
}
