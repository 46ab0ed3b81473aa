import type { Constraint } from "../../../schemas/constraints.js";

const TYPES_THAT_CHANGED = new Set(["ARMATURE", "COPY_ROTATION", "IK", "LIMIT_ROTATION"]);

/** Whether one of the version rules can bear on the constraint. */
export const differsByVersion = ({ type }: Constraint): boolean => TYPES_THAT_CHANGED.has(type);
