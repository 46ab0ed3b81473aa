// The constraint types that are modelled.
import type { Constraint, ConstraintOf, ConstraintType } from "../../../schemas/constraints.js";
import type { ChainSolver } from "../../core/model/steps.js";
import type { Binder } from "./effect.js";
import { planIk } from "./ik/plan.js";
import type { BareRig, Site } from "./site.js";
import { planSplineIk } from "./spline-ik/plan.js";
import { armature } from "./types/armature.js";
import { copyLocation, copyRotation, copyScale, copyTransforms } from "./types/copy.js";
import { floor, limitDistance, limitLocation, limitRotation, limitScale, maintainVolume } from "./types/limit.js";
import { action, childOf } from "./types/relation.js";
import { dampedTrack, lockedTrack, stretchTo, trackTo } from "./types/track.js";
import { transformation } from "./types/transformation.js";

const BINDERS: { readonly [Type in ConstraintType]?: Binder<ConstraintOf<Type>> } = {
  ACTION: action,
  ARMATURE: armature,
  CHILD_OF: childOf,
  COPY_LOCATION: copyLocation,
  COPY_ROTATION: copyRotation,
  COPY_SCALE: copyScale,
  COPY_TRANSFORMS: copyTransforms,
  DAMPED_TRACK: dampedTrack,
  FLOOR: floor,
  LIMIT_DISTANCE: limitDistance,
  LIMIT_LOCATION: limitLocation,
  LIMIT_ROTATION: limitRotation,
  LIMIT_SCALE: limitScale,
  LOCKED_TRACK: lockedTrack,
  MAINTAIN_VOLUME: maintainVolume,
  STRETCH_TO: stretchTo,
  TRACK_TO: trackTo,
  TRANSFORM: transformation,
};

/** The constraint types that change their owner alone. Each is only ever handed settings of its own type. */
export const OWNER_TYPES = new Map(Object.entries(BINDERS)) as ReadonlyMap<string, Binder<Constraint>>;

/** Given every constraint of its type (muted ones too), in the order of the bones. */
type ChainPlanner = (rig: BareRig, sites: readonly Site[]) => ChainSolver[];

/** The constraint types that move a chain of bones, rather than their owner alone. */
export const CHAIN_TYPES: ReadonlyMap<string, ChainPlanner> = new Map<string, ChainPlanner>([
  ["IK", planIk],
  ["SPLINE_IK", planSplineIk],
]);

const TYPES_THAT_CHANGED = new Set(["ARMATURE", "COPY_ROTATION", "IK", "LIMIT_ROTATION"]);

/** Whether one of the version rules can bear on the constraint. */
export const differsByVersion = ({ type }: Constraint): boolean => TYPES_THAT_CHANGED.has(type);
