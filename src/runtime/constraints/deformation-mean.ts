// The weighted mean of several deformations, as a matrix.
import { mat4, quat, vec3 } from "gl-matrix";
import { createMatrix, createQuaternion, createVector, type Mat4, type Vec3 } from "../../core/math/matrix.js";
import { createTransform } from "../../core/math/transform.js";
import { splitDeformation } from "../skin/rigid-motion.js";

export interface DeformationMean {
  clear(): void;
  /** `rest` is the orthonormal rest matrix of the bone that `deform` moves. */
  add(deform: Mat4, rest: Mat4, weight: number): void;
  /** `total` is the sum of the weights. */
  finish(out: Mat4, total: number): void;
}

export class LinearMean implements DeformationMean {
  readonly #sum = createMatrix();

  clear(): void {
    this.#sum.fill(0);
  }

  add(deform: Mat4, _rest: Mat4, weight: number): void {
    mat4.multiplyScalarAndAdd(this.#sum, this.#sum, deform, weight);
  }

  finish(out: Mat4, total: number): void {
    mat4.multiplyScalar(out, this.#sum, 1 / total);
  }
}

const stretch = createMatrix();
const parts = createTransform();
const { location, rotation } = parts;
const shift = createQuaternion();
const moved = createVector();

/** Each deformation is `rigid × stretch`. The rigid parts blend as dual quaternions, and the stretches as matrices. */
export class VolumeMean implements DeformationMean {
  readonly #real = createQuaternion();
  readonly #dual = createQuaternion();
  readonly #stretch = createMatrix();

  /** With a `pivot`, each split is made so that the stretch leaves that point where it is. */
  constructor(private readonly pivot?: Vec3) {}

  clear(): void {
    this.#real.fill(0);
    this.#dual.fill(0);
    this.#stretch.fill(0);
  }

  add(deform: Mat4, rest: Mat4, weight: number): void {
    splitDeformation(parts, stretch, deform, rest);
    if (this.pivot) {
      vec3.subtract(moved, vec3.transformMat4(moved, this.pivot, stretch), this.pivot);
      for (let i = 0; i < 3; i++) stretch[12 + i] -= moved[i];
      vec3.add(location, location, vec3.transformQuat(moved, moved, rotation));
    }
    quat.multiply(shift, quat.set(shift, location[0], location[1], location[2], 0), rotation);
    const signed = quat.dot(rotation, this.#real) < 0 ? -weight : weight;
    for (let i = 0; i < 4; i++) {
      this.#real[i] += signed * rotation[i];
      this.#dual[i] += signed * shift[i];
    }
    mat4.multiplyScalarAndAdd(this.#stretch, this.#stretch, stretch, weight);
  }

  finish(out: Mat4, total: number): void {
    // The translation is dual × real⁻¹.
    quat.multiply(shift, this.#dual, quat.invert(rotation, this.#real));
    mat4.fromRotationTranslation(out, quat.normalize(rotation, this.#real), shift);
    mat4.multiply(out, out, mat4.multiplyScalar(stretch, this.#stretch, 1 / total));
  }
}
