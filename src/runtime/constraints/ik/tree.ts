// Chains that are solved together. The tree's space starts at the root's head, along its parent's unit axes.
import { mat3, vec3 } from "gl-matrix";
import { createVector, type Vec3 } from "../../../core/math/matrix.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { Goal } from "./goal.js";
import { LinearSystem } from "./linear-system.js";
import type { Link } from "./link.js";
import { createMat3, type Mat3 } from "./rotations.js";
import { Stops } from "./stops.js";

const forward = createVector();
const side = createVector();
const up = createVector();
const present = createMat3();

/** Axes with the first along `toward`, and the second square to both it and `beside`; zero where that is undefined. */
function axesOf(out: Mat3, toward: Vec3, beside: Vec3): Mat3 {
  vec3.normalize(forward, toward);
  vec3.normalize(side, vec3.cross(side, forward, beside));
  vec3.cross(up, side, forward);
  out.set(forward, 0);
  out.set(side, 3);
  out.set(up, 6);
  return out;
}

/** Decides the plane that a chain bends in. */
class Pole {
  /** In the tree's space. */
  readonly position = createVector();
  angle = 0;
  /** Nothing while the tree has no pole. */
  goal: Goal | undefined;

  /** The turn about the root that aims the tip at the goal, and the root's X axis, turned by `angle`, at the pole. */
  turnChain(out: Mat3, root: Link, goal: Goal): void {
    const cosine = Math.cos(this.angle);
    const sine = Math.sin(this.angle);
    for (let i = 0; i < 3; i++) up[i] = cosine * root.axes[i] + sine * root.axes[6 + i];
    mat3.transpose(present, axesOf(present, goal.tip.tail, up));
    mat3.multiply(out, axesOf(out, goal.position, this.position), present);
  }
}

const SETTLED = 1e-3;
const FEWEST_ITERATIONS = 12;
/** A change of length counts this many times as much as an angle, in deciding whether the tree has settled. */
const STRETCH_PRECISION = 100;
/** The rough cost of moving one freedom, in the units of `LinearSystem.solve`. */
const WORK_A_COLUMN = 50;

const unrest = createMat3();

export class Tree {
  /** Parents first. Only the first `linkCount` links and `goalCount` goals are in use. */
  readonly links: Link[] = [];
  readonly goals: Goal[] = [];
  linkCount = 0;
  goalCount = 0;
  readonly pole = new Pole();
  readonly system: LinearSystem;
  /** What remains of the operations that it may spend. */
  workLeft = 0;
  readonly #stops: Stops;
  readonly #rootAxes = createMat3();

  constructor(mostLinks: number, mostGoals: number) {
    this.system = new LinearSystem(6 * mostGoals, 4 * mostLinks);
    this.#stops = new Stops(this.system);
  }

  /** Moves the links' joints and lengths towards the goals, or stops short when `workLeft` falls below zero. */
  solve(iterations: number): void {
    this.#rescale();
    if (!this.#beginGoals()) return;
    const turned = this.#turnToPole();
    for (let done = 1; done <= iterations && this.workLeft >= 0; done++) {
      if (!(this.#iterate() >= SETTLED) && done >= FEWEST_ITERATIONS) break;
    }
    if (turned) this.#giveTurnToRoot();
  }

  /** The whole tree gets a length of 1. */
  #rescale(): void {
    let extent = 0;
    for (let i = 0; i < this.linkCount; i++) extent += this.links[i].extent;
    const factor = extent > 0 ? 1 / extent : 1;
    for (let i = 0; i < this.linkCount; i++) this.links[i].rescale(factor);
    for (let i = 0; i < this.goalCount; i++) vec3.scale(this.goals[i].position, this.goals[i].position, factor);
  }

  /** False if nothing is wanted or nothing can move. */
  #beginGoals(): boolean {
    const { goals, system } = this;
    let weight = 0;
    for (let i = 0; i < this.goalCount; i++) weight += goals[i].positionWeight + goals[i].rotationWeight;
    if (weight === 0 || system.columns === 0) return false;
    for (let i = 0; i < this.goalCount; i++) goals[i].begin(system, weight);
    system.begin();
    return true;
  }

  /** A pole counts only where one position is wanted. */
  #turnToPole(): boolean {
    let positions = 0;
    for (let i = 0; i < this.goalCount; i++) if (this.goals[i].positionWeight > 0) positions++;
    mat3.identity(this.#rootAxes);
    if (!this.pole.goal || positions > 1) return false;
    this.#place();
    this.pole.turnChain(this.#rootAxes, this.links[0], this.pole.goal);
    return true;
  }

  /** The pole's turn is outside the root's locks and limits, and joins its joint only now. */
  #giveTurnToRoot(): void {
    const { rest, joint } = this.links[0];
    mat3.multiply(joint.turn, rest, joint.turn);
    mat3.multiply(joint.turn, this.#rootAxes, joint.turn);
    mat3.multiply(joint.turn, mat3.invert(unrest, rest) ?? rest, joint.turn);
  }

  #place(): void {
    for (let i = 0; i < this.linkCount; i++) this.links[i].place(this.#rootAxes);
  }

  /** Takes a step, solving again each time a freedom has to be held at its limit. Returns the largest change. */
  #iterate(): number {
    const { links, linkCount, system } = this;
    const stops = this.#stops;
    this.#place();
    for (let i = 0; i < this.goalCount; i++) this.goals[i].linearize(system);
    stops.release();
    do {
      this.workLeft -= system.solve() + WORK_A_COLUMN * (system.columns + linkCount);
      for (let i = 0; i < linkCount; i++) {
        links[i].joint.propose(system, stops);
        links[i].length.propose(system, stops);
      }
    } while (stops.holdNearest() && this.workLeft >= 0);

    let largest = stops.largestChange;
    for (let i = 0; i < linkCount; i++) {
      const { joint, length, firstColumn, endColumn } = links[i];
      joint.accept();
      length.accept();
      for (let column = firstColumn; column < endColumn; column++) {
        largest = Math.max(largest, Math.abs(system.step[column]));
      }
      if (length.column !== NONE) largest = Math.max(largest, STRETCH_PRECISION * Math.abs(system.step[length.column]));
    }
    return largest;
  }
}
