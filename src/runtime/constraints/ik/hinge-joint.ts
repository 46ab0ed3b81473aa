import { mat3, vec3 } from "gl-matrix";
import { X, Y, Z } from "../../../core/math/axes.js";
import type { Vec3 } from "../../../core/math/matrix.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { Joint, JointSettings } from "./joint.js";
import type { LinearSystem } from "./linear-system.js";
import { bendOf, columnOf, createMat3, type Mat3, turnAbout, twistOf } from "./rotations.js";
import { Dial, type Stops } from "./stops.js";

function beginAngle(dial: Dial, axis: number, angle: number, settings: JointSettings, system: LinearSystem): void {
  if (settings.free[axis]) dial.set(system.addColumn(settings.stiffness[axis]), angle);
  else dial.set(NONE, 0);
  dial.min = settings.min[axis];
  dial.max = settings.max[axis];
}

/** A joint with X or Z locked: a bend about the other, then a twist about Y. A locked angle goes back to its rest. */
export class HingeJoint implements Joint {
  readonly turn = createMat3();
  readonly #bend = new Dial();
  readonly #twist = new Dial();
  #bendAxis = X;
  /** The twist between the hinge and the bone. Blender takes it as 0 in the first iteration. */
  #knownTwist = 0;

  begin(posed: Mat3, settings: JointSettings, system: LinearSystem): void {
    this.#bendAxis = settings.free[X] ? X : Z;
    beginAngle(this.#bend, this.#bendAxis, bendOf(posed, this.#bendAxis), settings, system);
    beginAngle(this.#twist, Y, twistOf(posed), settings, system);
    this.#build();
    this.#knownTwist = 0;
  }

  axisOf(out: Vec3, column: number, boneAxes: Mat3): Vec3 {
    if (column === this.#twist.column) return columnOf(out, boneAxes, Y);
    if (this.#knownTwist === 0) return columnOf(out, boneAxes, this.#bendAxis);
    const cosine = Math.cos(this.#knownTwist);
    const sine = Math.sin(this.#knownTwist);
    if (this.#bendAxis === X) vec3.set(out, cosine, 0, sine);
    else vec3.set(out, -sine, 0, cosine);
    vec3.transformMat3(out, out, boneAxes);
    return out;
  }

  propose(system: LinearSystem, stops: Stops): void {
    this.#bend.propose(system, stops);
    this.#twist.propose(system, stops);
  }

  accept(): void {
    if (this.#bend.column === NONE && this.#twist.column === NONE) return;
    this.#bend.accept();
    this.#twist.accept();
    this.#knownTwist = this.#twist.value;
    this.#build();
  }

  #build(): void {
    mat3.identity(this.turn);
    turnAbout(this.turn, this.#bendAxis, this.#bend.value);
    turnAbout(this.turn, Y, this.#twist.value);
  }
}
