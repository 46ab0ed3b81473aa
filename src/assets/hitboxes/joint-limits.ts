// How far the joint between two hitboxes may turn.
import { mat4 } from "gl-matrix";
import type { Bone } from "../../../schemas/bone.js";
import type { ConstraintOf } from "../../../schemas/constraints.js";
import type { AxisLimit } from "../../../schemas/hitboxes.js";
import { isSingular, unshear } from "../../core/math/axes.js";
import { createMatrix, createVector, invert, type Mat4, product } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import type { Skeleton } from "../../core/model/skeleton.js";
import { anglesOf } from "../../runtime/constraints/angles.js";
import { isLive } from "../../runtime/constraints/site.js";

export const AXES = ["x", "y", "z"] as const;
type Axis = (typeof AXES)[number];
export type JointLimits = Record<Axis, AxisLimit>;

/** Only a Limit Rotation in local space and at full influence bounds the joint itself. */
function declaredLimit(bone: Bone, axis: Axis): AxisLimit | undefined {
  const limit = bone.constraints?.findLast(
    (each): each is ConstraintOf<"LIMIT_ROTATION"> =>
      each.type === "LIMIT_ROTATION" &&
      isLive(each) &&
      each.influence === 1 &&
      each.owner_space === "LOCAL" &&
      each[`use_limit_${axis}`] === true,
  );
  if (limit) {
    const min = limit[`min_${axis}`];
    return { min, max: Math.max(min, limit[`max_${axis}`]), source: "limit_rotation" };
  }
  if (bone[`lock_ik_${axis}`]) return { min: 0, max: 0, source: "ik" };
  if (!bone[`use_ik_limit_${axis}`]) return undefined;
  return { min: bone[`ik_min_${axis}`] ?? -Math.PI, max: bone[`ik_max_${axis}`] ?? Math.PI, source: "ik" };
}

const turn = createMatrix();
const angles = createVector();

/** The range of a bone's XYZ Euler angles from its rest, relative to a bone above it, over the poses that it is shown. */
export class JointRange {
  readonly #min = [Infinity, Infinity, Infinity];
  readonly #max = [-Infinity, -Infinity, -Infinity];
  readonly #parentToRest: Mat4;

  constructor(
    { armatureToRest, restToArmature }: Skeleton,
    private readonly bone: number,
    private readonly parent: number,
  ) {
    this.#parentToRest = product(armatureToRest.at[bone], restToArmature.at[parent]);
  }

  add({ boneToArmature: { at } }: Pose): void {
    invert(turn, at[this.parent]);
    mat4.multiply(turn, this.#parentToRest, mat4.multiply(turn, turn, at[this.bone]));
    if (isSingular(turn)) return;
    unshear(turn);
    for (const [axis, angle] of anglesOf(angles, turn, "XYZ").entries()) {
      this.#min[axis] = Math.min(this.#min[axis], angle);
      this.#max[axis] = Math.max(this.#max[axis], angle);
    }
  }

  /** The limits that `settings` declare, and on the other axes the range that was seen. */
  limits(settings: Bone | undefined, isAlongX = false): JointLimits {
    const [x, y, z] = AXES.map((axis, index): AxisLimit => {
      const [min, max] = [this.#min[index], this.#max[index]];
      const seen: AxisLimit =
        min <= max ? { min, max, source: "actions" } : { min: -Math.PI, max: Math.PI, source: "none" };
      return (settings && declaredLimit(settings, isAlongX ? AXES[(index + 1) % 3] : axis)) ?? seen;
    });
    return { x, y, z };
  }
}
