import { mat3, vec3 } from "gl-matrix";
import { X, Y, Z } from "../../../core/math/axes.js";
import { createVector, type Vec3 } from "../../../core/math/matrix.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { Joint, JointSettings } from "./joint.js";
import type { LinearSystem } from "./linear-system.js";
import {
  columnOf,
  createMat3,
  fromRotationVector,
  fromSwing,
  type Mat3,
  swingOf,
  toRotationVector,
  turnAbout,
  twistOf,
} from "./rotations.js";
import type { Stops } from "./stops.js";

const change = createVector();
const difference = createMat3();

/** A joint that swings about both X and Z, and twists about Y unless that is locked. */
export class BallJoint implements Joint {
  readonly turn = createMat3();
  readonly #proposed = createMat3();
  /** The limits: of the swing's quaternion for X and Z, and of the twist's angle for Y. */
  readonly #min = createVector();
  readonly #max = createVector();
  readonly #swing = createVector();
  #twist = 0;
  #x = NONE;
  #y = NONE;
  #z = NONE;
  #limited = false;

  begin(posed: Mat3, { free, limited, min, max, stiffness }: JointSettings, system: LinearSystem): void {
    this.#x = system.addColumn(stiffness[X]);
    this.#y = free[Y] ? system.addColumn(stiffness[Y]) : NONE;
    this.#z = system.addColumn(stiffness[Z]);
    // With the twist locked, Blender ignores a limit on just one of X and Z.
    this.#limited = free[Y] ? limited[X] || limited[Y] || limited[Z] : limited[X] && limited[Z];
    for (let axis = 0; axis < 3; axis++) {
      const swings = limited[axis] && axis !== Y;
      this.#min[axis] = swings ? Math.sin(min[axis] / 2) : min[axis];
      this.#max[axis] = swings ? Math.sin(max[axis] / 2) : max[axis];
    }
    mat3.copy(this.turn, posed);
    if (!free[Y]) turnAbout(this.turn, Y, -twistOf(posed));
    this.#twist = 0;
  }

  axisOf(out: Vec3, column: number, boneAxes: Mat3): Vec3 {
    return columnOf(out, boneAxes, column === this.#z ? Z : column - this.#x);
  }

  propose(system: LinearSystem, stops: Stops): void {
    const { step } = system;
    const twists = this.#y !== NONE;
    vec3.set(change, step[this.#x], twists ? step[this.#y] : 0, step[this.#z]);
    mat3.multiply(this.#proposed, this.turn, fromRotationVector(difference, change));
    if (!twists) turnAbout(this.#proposed, Y, -twistOf(this.#proposed));
    if (this.#limited) this.#keepWithinLimits(system, stops);
  }

  accept(): void {
    mat3.copy(this.turn, this.#proposed);
  }

  /** A held swing or twist keeps the value that it was stopped at. */
  #keepWithinLimits({ held }: LinearSystem, stops: Stops): void {
    const swingHeld = held[this.#x] === 1;
    const twistHeld = this.#y !== NONE && held[this.#y] === 1;
    const swingStops = swingHeld ? 0 : this.#limitSwing();
    const twistStops = this.#y !== NONE && !twistHeld && this.#limitTwist();
    if (!(swingHeld || twistHeld || swingStops || twistStops)) return;

    turnAbout(fromSwing(this.#proposed, this.#swing), Y, this.#twist);
    if (!(swingStops || twistStops)) return;
    mat3.multiply(difference, mat3.transpose(difference, this.turn), this.#proposed);
    toRotationVector(change, difference);
    if (swingStops & (1 << X)) stops.add(this.#x, change[X], this.#z, change[Z]);
    if (twistStops) stops.add(this.#y, change[Y]);
    if (swingStops & (1 << Z)) stops.add(this.#z, change[Z], this.#x, change[X]);
  }

  #limitTwist(): boolean {
    const wanted = twistOf(this.#proposed);
    this.#twist = Math.min(Math.max(wanted, this.#min[Y]), this.#max[Y]);
    return this.#twist !== wanted;
  }

  /** Two limits bound a quarter of an ellipse in each quadrant. Returns a bit for each axis that is stopped. */
  #limitSwing(): number {
    const swing = swingOf(this.#swing, this.#proposed);
    const reachX = swing[X] > 0 ? this.#max[X] : -this.#min[X];
    const reachZ = swing[Z] > 0 ? this.#max[Z] : -this.#min[Z];
    const stopped = (reachX < Infinity ? 1 << X : 0) | (reachZ < Infinity ? 1 << Z : 0);
    if (reachX > 0 && reachZ > 0 && reachX + reachZ < Infinity) {
      const outside = Math.sqrt((swing[X] / reachX) ** 2 + (swing[Z] / reachZ) ** 2);
      if (outside <= 1) return 0;
      vec3.scale(swing, swing, 1 / outside);
    } else {
      if (Math.abs(swing[X]) <= reachX && Math.abs(swing[Z]) <= reachZ) return 0;
      swing[X] = Math.min(Math.max(swing[X], -reachX), reachX);
      swing[Z] = Math.min(Math.max(swing[Z], -reachZ), reachZ);
    }
    return stopped;
  }
}
