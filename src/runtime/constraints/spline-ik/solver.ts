import { mat4, vec3 } from "gl-matrix";
import { axisLength, normalizeAxis, scaleAxis, setAxis, Y } from "../../../core/math/axes.js";
import { createMatrix, createVector, invert, type Mat4, pointAlongY } from "../../../core/math/matrix.js";
import { FLOAT32_EPSILON } from "../../../core/math/numbers.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { PoseContext } from "../../../core/model/steps.js";
import { type Curve, PosedCurve } from "./curve.js";
import { type SplineIkSettings, turnToward, wantedScale } from "./fit-bone.js";
import { createStation, type Path } from "./path.js";

/** One Spline IK constraint, compiled. */
export interface SplineChain {
  /** From the root to the owner. */
  readonly bones: readonly number[];
  /** The part of the curve that is bound to each bone. */
  readonly shares: readonly number[];
  readonly restLength: number;
  readonly curve: Curve;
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
