import type { ConstraintOf } from "../../../../schemas/constraints.js";
import { axisLength, axisLengths, scaleAxis, X, Y, Z } from "../../../core/math/axes.js";
import { createVector, determinant, type Mat4 } from "../../../core/math/matrix.js";
import { aimed, type Binder } from "../effect.js";

type Settings = ConstraintOf<"COPY_SCALE">;

const sizes = createVector();

/** With all three axes it is the true volume, which differs from the product under shear. */
function volumeOf(target: Mat4, { use_x, use_y, use_z }: Settings): number {
  if (use_x && use_y && use_z) return Math.abs(determinant(target));
  return (use_x ? sizes[X] : 1) * (use_y ? sizes[Y] : 1) * (use_z ? sizes[Z] : 1);
}

function copySize(owner: Mat4, axis: number, settings: Settings): void {
  const own = axisLength(owner, axis);
  let size = settings.power === 1 ? sizes[axis] : sizes[axis] ** settings.power;
  if (settings.use_offset) size = settings.use_add ? size + own - 1 : size * own;
  if (own > 0) scaleAxis(owner, axis, size / own);
}

function apply(owner: Mat4, settings: Settings, target: Mat4): void {
  const isUniform = settings.use_make_uniform;
  axisLengths(sizes, target);
  if (isUniform) sizes.fill(Math.cbrt(volumeOf(target, settings)));
  if (isUniform || settings.use_x) copySize(owner, X, settings);
  if (isUniform || settings.use_y) copySize(owner, Y, settings);
  if (isUniform || settings.use_z) copySize(owner, Z, settings);
}

export const copyScale: Binder<Settings> = (site) => aimed(site, apply);
