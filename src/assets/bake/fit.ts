// From world matrices to translations, rotations and scales in the parent.
import { mat4, quat, vec3 } from "gl-matrix";
import { axisDot, isSingular, shearOf, turnAxisPair } from "../../core/math/axes.js";
import {
  createMatrix,
  createMatrixList,
  createQuaternion,
  IDENTITY,
  invert,
  isSameMatrix,
  type Mat4,
  multiplyAffine,
  type Quat,
} from "../../core/math/matrix.js";
import { nearestTransform } from "../../core/math/nearest-transform.js";
import {
  compose,
  createTransform,
  decompose,
  fromWxyz,
  matrixToQuaternion,
  type Transform,
} from "../../core/math/transform.js";
import { slotOf } from "../../core/model/channels.js";
import type { Moment } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import type { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { hangsAsInRig, type LayoutNode, placeNodes, plainLocal } from "./layout-node.js";
import { TRANSFORM_PATHS } from "./scene.js";
import { type BakeSettings, negligibleStrain } from "./settings.js";

const SWEEPS = 20;
/** Axes this square are left alone, so that rounding does not spin the result from one frame to the next. */
const SQUARE_ENOUGH = 1e-7;
const turn = createMatrix();

/** Turns two axes of `m`, and of `turn`, by the least angle that squares those of `m`. False if they were square. */
function squarePair(m: Mat4, a: number, b: number): boolean {
  const aa = axisDot(m, a, a);
  const bb = axisDot(m, b, b);
  const ab = axisDot(m, a, b);
  if (!(Math.abs(ab) > SQUARE_ENOUGH * Math.sqrt(aa * bb))) return false;
  const angle = Math.atan((2 * ab) / (aa - bb)) / 2;
  turnAxisPair(m, a, b, Math.cos(angle), Math.sin(angle));
  turnAxisPair(turn, a, b, Math.cos(angle), Math.sin(angle));
  return true;
}

/**
 * Splits `m` into a matrix with square axes, left in `m`, times `rotation`: a singular value decomposition by
 * Jacobi's method. The search starts from the value that `rotation` has, so a moving matrix is split smoothly.
 */
export function splitShear(m: Mat4, rotation: Quat): void {
  mat4.fromQuat(turn, quat.conjugate(rotation, rotation));
  mat4.multiply(m, m, turn);
  for (let sweep = 0, turned = true; turned && sweep < SWEEPS; sweep++) {
    turned = false;
    for (let axis = 0; axis < 3; axis++) turned = squarePair(m, axis, (axis + 1) % 3) || turned;
  }
  quat.conjugate(rotation, matrixToQuaternion(rotation, turn));
}

export function copyOf({ location, rotation, scale }: Transform): Transform {
  return { location: location.slice(), rotation: rotation.slice(), scale: scale.slice() };
}

/** Half turns about no axis, X, Y and Z. Each, with the other two scales negated, leaves a matrix as it is. */
const HALF_TURNS = [
  [0, 0, 0, 1],
  [1, 0, 0, 0],
  [0, 1, 0, 0],
  [0, 0, 1, 0],
].map((turn) => Float64Array.from(turn));
const signUnder = (turn: number, axis: number): number => (turn === 0 || turn === axis + 1 ? 1 : -1);
const turned = createQuaternion();

/** Overwrites `last` with the equivalent of `found` that mirrors the same axes, or else that rotates least from it. */
export function continueWith(last: Transform, found: Transform): void {
  let best = 0;
  let bestScore = -1;
  for (let turn = 0; turn < 4 && bestScore < 2; turn++) {
    let keepsSigns = true;
    for (let axis = 0; axis < 3; axis++)
      keepsSigns &&= signUnder(turn, axis) * found.scale[axis] * last.scale[axis] > 0;
    quat.multiply(turned, found.rotation, HALF_TURNS[turn]);
    const score = keepsSigns ? 2 : Math.abs(quat.dot(turned, last.rotation));
    if (score > bestScore) best = turn;
    bestScore = Math.max(score, bestScore);
  }
  quat.multiply(turned, found.rotation, HALF_TURNS[best]);
  // With no size at all, any rotation would do.
  if (vec3.squaredLength(found.scale) > 0)
    quat.scale(last.rotation, turned, quat.dot(turned, last.rotation) < 0 ? -1 : 1);
  for (let axis = 0; axis < 3; axis++) last.scale[axis] = signUnder(best, axis) * found.scale[axis] + 0;
  vec3.copy(last.location, found.location);
}

/** A node's rest transform as the document gives it. Unlike a matrix, it says which axis is mirrored. */
function authoredTransform({ clipBaseChannels: { channels } }: Rig, node: number): Transform {
  const triple = (at: number): Float64Array => channels.slice(at, at + 3);
  const rotation = fromWxyz(createQuaternion(), channels, slotOf(node, "rotation_quaternion"));
  quat.normalize(rotation, rotation);
  return { location: triple(slotOf(node, "location")), rotation, scale: triple(slotOf(node, "scale")) };
}

const FLOAT32_NOISE = 2e-6;
const local = createMatrix();
const found = createTransform();

/** Fits the nodes, pose after pose. A child is fitted under its parent's fitted matrix, so losses do not add up. */
export class Fitter {
  /** The last fit, which the next one overwrites and continues from. */
  readonly locals: Transform[];
  readonly rests: Transform[];
  /** For each node, whether the tracks of a source clip can be copied to it unchanged. */
  readonly isAsAuthored: boolean[];
  /** The nodes that could not reach some pose. */
  readonly missed = new Set<number>();
  readonly #isPlain: boolean[];
  readonly #wanted;
  readonly #reached;

  constructor(
    private readonly rig: Rig,
    readonly layout: readonly LayoutNode[],
    private readonly settings: BakeSettings,
  ) {
    this.#wanted = createMatrixList(layout.length);
    this.#reached = createMatrixList(layout.length);
    this.#isPlain = layout.map((node) => !settings.isRigid && hangsAsInRig(rig, layout, node));
    const authored = layout.map(({ follows }, i) => (this.#isPlain[i] ? authoredTransform(rig, follows) : undefined));
    this.locals = authored.map((transform) => copyOf(transform ?? createTransform()));
    for (const [index, { restToWorld }] of layout.entries()) this.#wanted.at[index].set(restToWorld);
    this.#fitAll(undefined);
    this.isAsAuthored = authored.map(
      (transform, i) =>
        transform !== undefined &&
        isSameMatrix(compose(local, transform), compose(createMatrix(), this.locals[i]), 10 * FLOAT32_NOISE),
    );
    this.rests = this.locals.map((fitted, i) => (this.isAsAuthored[i] && authored[i]) || copyOf(fitted));
  }

  /** Makes the next fit continue from the rest. */
  restart(): void {
    for (const [index, rest] of this.rests.entries()) {
      for (const path of TRANSFORM_PATHS) this.locals[index][path].set(rest[path]);
    }
  }

  /** Leaves the evaluator at the moment. */
  fit(evaluator: Evaluator, moment: Moment): void {
    evaluator.evaluate(moment);
    placeNodes(this.#wanted, this.layout, evaluator);
    this.#fitAll(evaluator);
  }

  #fitAll(evaluator: Evaluator | undefined): void {
    const { layout, locals } = this;
    const slack = 2 * negligibleStrain(this.settings);
    for (let index = 0; index < layout.length; index++) {
      const { parent, role } = layout[index];
      const parentToWorld = this.#reached.at[parent] ?? IDENTITY;
      if (layout[parent]?.role !== "helper") this.#fitNode(index, parentToWorld, evaluator);
      multiplyAffine(this.#reached.at[index], parentToWorld, compose(local, locals[index]));
      if (role === "helper" || isSameMatrix(this.#reached.at[index], this.#wanted.at[index], slack)) continue;
      this.missed.add(index);
    }
  }

  #fitNode(index: number, parentToWorld: Mat4, evaluator: Evaluator | undefined): void {
    const { role, follows } = this.layout[index];
    if (!isSingular(parentToWorld) && invert(local, parentToWorld))
      multiplyAffine(local, local, this.#wanted.at[index]);
    else if (evaluator && this.#isPlain[index]) plainLocal(local, this.rig, evaluator.state, follows);
    else return;

    if (role === "helper") splitShear(local, this.locals[index + 1].rotation);
    if (shearOf(local) < FLOAT32_NOISE && !isSingular(local)) decompose(found, local);
    else nearestTransform(found, local);
    if (this.settings.isRigid) found.scale.fill(1);
    continueWith(this.locals[index], found);
  }
}
