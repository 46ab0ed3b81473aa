// Turns and scales each bone of a chain to lie between two points of the curve.
import { mat4, vec3 } from "gl-matrix";
import type { ConstraintOf } from "../../../../schemas/constraints.js";
import {
  axisLength,
  axisLengths,
  getAxis,
  normalizeAxis,
  scaleAxis,
  setAxis,
  X,
  Y,
  Z,
} from "../../../core/math/axes.js";
import { createMatrix, createVector, invert, type Mat4, pointAlongY, type Vec3 } from "../../../core/math/matrix.js";
import { FLOAT32_EPSILON } from "../../../core/math/numbers.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { PoseContext } from "../../../core/model/steps.js";
import { bulgeFactor } from "../bulge.js";
import { type CurveObject, PosedCurve } from "./curve.js";
import { createStation, type Path } from "./path.js";

export type SplineIkSettings = ConstraintOf<"SPLINE_IK">;

const present = createVector();
const wanted = createVector();
const axis = createVector();

function middleAxis(v: Vec3): number {
  if (v[X] <= v[Y] === v[Y] <= v[Z]) return Y;
  return v[X] <= v[Y] === v[X] <= v[Z] ? Z : X;
}

/** `part` of the shortest turn that points a bone's Y along `direction`. */
function turnToward(out: Mat4, boneToArmature: Mat4, direction: Vec3, part: number): Mat4 {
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
function wantedScale(out: Vec3, settings: SplineIkSettings, posed: Mat4, scaleY: number, radius: number): Vec3 {
  const mode = settings.xz_scale_mode;
  if (mode === "BONE_ORIGINAL" || (mode !== "NONE" && settings.use_original_scale)) axisLengths(out, posed);
  else out.fill(1);
  const across = volumeFactor(settings, scaleY / out[Y]) * (settings.use_curve_radius ? radius : 1);
  vec3.set(out, out[X] * across, scaleY, out[Z] * across);
  return out;
}

/** One Spline IK constraint, compiled. */
export interface SplineChain {
  /** From the root to the owner. */
  readonly bones: readonly number[];
  /** The part of the curve that is bound to each bone. */
  readonly shares: readonly number[];
  readonly restLength: number;
  readonly curve: CurveObject;
}

const ORIGIN = 3;
const SHORTEST_BONE = FLOAT32_EPSILON;

const curveToArmature = createMatrix();
/** What the bones so far have done to the rest of the chain: a turn and a move. */
const carried = createMatrix();
const turn = createMatrix();
const posed = createMatrix();
const station = createStation();
const head = createVector();
const tail = createVector();
const carriedHead = createVector();
const scale = createVector();

/** Lays the bones along the curve, from the root. Each keeps its roll, by taking the shortest turn. */
export class SplineSolver {
  readonly #context: PoseContext;
  readonly #chain: SplineChain;
  readonly #curve: PosedCurve;
  /** The mean of the radii at the ends of the bone in hand. */
  #radius = 1;

  constructor(context: PoseContext, chain: SplineChain) {
    this.#context = context;
    this.#chain = chain;
    this.#curve = new PosedCurve(chain.curve);
  }

  run(settings: SplineIkSettings): void {
    const { pose, rig } = this.#context;
    const { bones, curve } = this.#chain;
    const path = this.#curve.pathAt(pose);
    if (!(path.length > 0)) return;
    // With a chain offset, Blender leaves out the curve object's matrix: its turn and scale as well as its place.
    invert(curveToArmature, pose.objectToWorld.at[ARMATURE]);
    if (!settings.use_chain_offset)
      mat4.multiply(curveToArmature, curveToArmature, pose.objectToWorld.at[curve.object]);
    mat4.identity(carried);
    station.piece = 0;
    path.advance(station, 0);
    for (let place = 0; place < bones.length; place++) {
      const boneToArmature = pose.boneToArmature.at[bones[place]];
      if (rig.skeleton.lengths[bones[place]] >= SHORTEST_BONE) this.#lay(boneToArmature, place, path, settings);
      else setAxis(boneToArmature, ORIGIN, vec3.transformMat4(head, station.point, curveToArmature));
    }
  }

  #lay(boneToArmature: Mat4, place: number, path: Path, settings: SplineIkSettings): void {
    const length = this.#context.rig.skeleton.lengths[this.#chain.bones[place]];
    mat4.copy(posed, boneToArmature);
    mat4.multiply(boneToArmature, carried, posed);
    mat4.getTranslation(carriedHead, boneToArmature);
    vec3.copy(head, carriedHead);
    const strength = station.progress < 1 ? settings.influence * this.#findEnds(place, length, path, settings) : 0;

    if (strength !== 0) {
      vec3.subtract(tail, tail, head);
      turnToward(turn, boneToArmature, tail, strength);
      mat4.multiply(boneToArmature, turn, boneToArmature);
      mat4.multiply(carried, turn, carried);
      wantedScale(scale, settings, posed, vec3.length(tail) / length, this.#radius);
      for (let axis = 0; axis < 3; axis++) {
        const size = normalizeAxis(boneToArmature, axis);
        scaleAxis(boneToArmature, axis, size + strength * (scale[axis] - size));
      }
    }

    // At less than full influence the root goes that part of the way, and the others stay with their parents.
    const pull = settings.use_chain_offset || (settings.influence < 1 && place > 0) ? 0 : settings.influence;
    setAxis(boneToArmature, ORIGIN, vec3.lerp(head, carriedHead, head, pull));
    vec3.transformMat4(head, pointAlongY(head, posed, length), carried);
    pointAlongY(tail, boneToArmature, length);
    for (let i = 0; i < 3; i++) carried[12 + i] += tail[i] - head[i];
  }

  /** Sets `head` and `tail` on the curve, and returns the part of the bone that does not run off its end. */
  #findEnds(place: number, length: number, path: Path, { y_scale_mode: mode }: SplineIkSettings): number {
    const { progress: start, radius } = station;
    const share = this.#chain.shares[place];
    vec3.transformMat4(head, station.point, curveToArmature);
    if (mode === "FIT_CURVE") path.advance(station, start + share);
    else {
      // The bone's length is measured in the curve's own space, so a scaled curve object scales the bones.
      const size = mode === "BONE_ORIGINAL" ? axisLength(posed, Y) : 1;
      path.stride(station, size * length, start + (size * share * this.#chain.restLength) / path.length);
    }
    vec3.transformMat4(tail, station.point, curveToArmature);
    this.#radius = (radius + station.radius) / 2;
    return station.progress < 1 ? 1 : (1 - start) / (station.progress - start);
  }
}
