import { mat3, vec3 } from "gl-matrix";
import { createVector, type Vec3 } from "../../../core/math/matrix.js";
import type { Goal } from "./goal.js";
import type { Link } from "./link.js";
import { createMat3, type Mat3 } from "./rotations.js";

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
export class Pole {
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
