import type { Bone } from "../../../../schemas/bone.js";
import type { Vec3 } from "../../../core/math/matrix.js";
import type { LinearSystem } from "./linear-system.js";
import type { Mat3 } from "./rotations.js";
import type { Stops } from "./stops.js";

/** How a bone may turn from its rest. Its freedoms take consecutive columns of the system. */
export interface Joint {
  readonly turn: Mat3;
  /** Starts from `posed`, without the parts of it that are locked, and adds the columns. */
  begin(posed: Mat3, settings: JointSettings, system: LinearSystem): void;
  /** What a column turns about, given the bone's axes. */
  axisOf(out: Vec3, column: number, boneAxes: Mat3): Vec3;
  /** Works out the turn that the system's step leads to, and reports the limits that it meets. */
  propose(system: LinearSystem, stops: Stops): void;
  accept(): void;
}

const KEYS = (["x", "y", "z"] as const).map(
  (axis) =>
    ({
      lock: `lock_ik_${axis}`,
      limit: `use_ik_limit_${axis}`,
      min: `ik_min_${axis}`,
      max: `ik_max_${axis}`,
      stiffness: `ik_stiffness_${axis}`,
    }) as const,
);

/** A bone's IK settings, by axis. */
export class JointSettings {
  readonly free = [true, true, true];
  readonly limited = [false, false, false];
  /** Infinite on an axis with no limit. */
  readonly min = new Float64Array(3);
  readonly max = new Float64Array(3);
  readonly stiffness = new Float64Array(3);

  read(bone: Bone): this {
    for (let axis = 0; axis < 3; axis++) {
      const keys = KEYS[axis];
      const limited = bone[keys.limit] === true;
      this.free[axis] = !bone[keys.lock];
      this.limited[axis] = limited;
      // As in Blender, a range always holds the rest, and spans a half turn each way at most.
      this.min[axis] = limited ? Math.min(Math.max(bone[keys.min] ?? -Math.PI, -Math.PI), 0) : -Infinity;
      this.max[axis] = limited ? Math.max(Math.min(bone[keys.max] ?? Math.PI, Math.PI), 0) : Infinity;
      this.stiffness[axis] = bone[keys.stiffness] ?? 0;
    }
    return this;
  }
}
