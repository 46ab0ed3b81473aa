// Finds the transforms that put one node where it should be, under its parent as that is played.
import { mat4, quat, vec3 } from "gl-matrix";
import { continueWith, copyOf, splitShear } from "../../assets/bake/fit.js";
import { isSingular, scaleAxis } from "../../core/math/axes.js";
import { createMatrix, createQuaternion, invert, type Mat4, multiplyAffine } from "../../core/math/matrix.js";
import { nearestTransform } from "../../core/math/nearest-transform.js";
import { compose, createTransform, type Transform } from "../../core/math/transform.js";
import { distanceAt } from "../../runtime/compare/differences.js";

/** The order in which a node's old tracks are tried again. */
const KEPT_FIRST = ["scale", "location", "rotation"] as const;

/** One matrix for each frame, end to end. */
export type MatrixTrack = Float64Array;
export const matrixAt = (track: MatrixTrack, frame: number): Mat4 => track.subarray(16 * frame, 16 * frame + 16);

/** About the most that a point moves which is `reach` from the node's origin, in the node's own units. */
const nodeDistance = (a: Mat4, b: Mat4, reach: number): number =>
  distanceAt(a, b, 12) + reach * Math.max(distanceAt(a, b, 0), distanceAt(a, b, 4), distanceAt(a, b, 8));

const [local, world] = [createMatrix(), createMatrix()];
const found = createTransform();

/** One node in one clip. */
export class NodeFit {
  constructor(
    private readonly parent: MatrixTrack,
    private readonly wanted: MatrixTrack,
    private readonly reach: number,
  ) {}

  errorOf(locals: readonly Transform[], reach = this.reach): number {
    return locals.reduce((worst, transform, frame) => {
      multiplyAffine(world, matrixAt(this.parent, frame), compose(local, transform));
      return Math.max(worst, nodeDistance(world, matrixAt(this.wanted, frame), reach));
    }, 0);
  }

  /** The same for where it is in the world. */
  errorAt(played: MatrixTrack): number {
    let worst = 0;
    for (let frame = 0; 16 * frame < played.length; frame++) {
      worst = Math.max(worst, nodeDistance(matrixAt(played, frame), matrixAt(this.wanted, frame), this.reach));
    }
    return worst;
  }

  /** The node's exact matrix in its parent, which lasts until the next call. A flat parent allows none. */
  localAt(frame: number): Mat4 | undefined {
    const parent = matrixAt(this.parent, frame);
    if (isSingular(parent) || !invert(local, parent)) return undefined;
    return multiplyAffine(local, local, matrixAt(this.wanted, frame));
  }

  /** The nearest translation, rotation and scale on each frame, going on from the first of `current`. */
  nearest(current: readonly Transform[]): Transform[] {
    const last = copyOf(current[0]);
    return current.map((transform, frame) => {
      const exact = this.localAt(frame);
      continueWith(last, exact ? nearestTransform(found, exact) : transform);
      return copyOf(last);
    });
  }

  /** `fitted` with as many of the current channels put back as can be, and the channels that are left to rewrite. */
  withFewestChanges(fitted: readonly Transform[], current: readonly Transform[], bound: number) {
    const limit = Math.max(bound / 2, 1.02 * this.errorOf(fitted));
    const originLimit = Math.max(bound / 2, this.errorOf(fitted, 0));
    let locals = fitted;
    const changed = KEPT_FIRST.filter((channel) => {
      const tried = locals.map((transform, frame) => ({ ...transform, [channel]: current[frame][channel] }));
      const isNeeded = this.errorOf(tried) > limit || this.errorOf(tried, 0) > originLimit;
      if (!isNeeded) locals = tried;
      return isNeeded;
    });
    return { locals, changed };
  }

  /**
   * Splits each exact matrix as (Q D) Qᵀ (T R S): a stretch D along the axes Q, a turn back, and the node itself.
   * The first two undo each other but for the stretch, so that they also blend well between keys and between clips.
   */
  withShear(nearest: readonly Transform[]): Transform[][] {
    const turn = createQuaternion();
    const last = createTransform();
    const splits = nearest.map((transform, frame) => {
      const [stretch, unturn, own] = [createTransform(), createTransform(), copyOf(transform)];
      const exact = this.localAt(frame);
      if (exact && !isSingular(exact)) {
        for (let axis = 0; axis < 3; axis++) scaleAxis(exact, axis, 1 / own.scale[axis]);
        splitShear(exact, turn);
        continueWith(last, nearestTransform(found, exact.fill(0, 12, 15)));
        stretch.scale.set(last.scale);
        quat.multiply(own.rotation, last.rotation, turn);
        if (quat.dot(own.rotation, transform.rotation) < 0) quat.scale(own.rotation, own.rotation, -1);
      }
      stretch.rotation.set(last.rotation);
      quat.conjugate(unturn.rotation, last.rotation);
      mat4.multiply(world, compose(world, stretch), compose(local, unturn));
      if (invert(world, world)) vec3.transformMat4(own.location, own.location, world);
      return [stretch, unturn, own];
    });
    return [0, 1, 2].map((part) => splits.map((split) => split[part]));
  }
}
