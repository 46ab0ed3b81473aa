import type { Constraint, ConstraintOf, ConstraintType } from "../../../schemas/constraints.js";
import type { Binder } from "./effect.js";
import { action } from "./types/action.js";
import { armature } from "./types/armature.js";
import { childOf } from "./types/child-of.js";
import { copyLocation } from "./types/copy-location.js";
import { copyRotation } from "./types/copy-rotation.js";
import { copyScale } from "./types/copy-scale.js";
import { copyTransforms } from "./types/copy-transforms.js";
import { dampedTrack } from "./types/damped-track.js";
import { floor } from "./types/floor.js";
import { limitDistance } from "./types/limit-distance.js";
import { limitLocation } from "./types/limit-location.js";
import { limitRotation } from "./types/limit-rotation.js";
import { limitScale } from "./types/limit-scale.js";
import { lockedTrack } from "./types/locked-track.js";
import { maintainVolume } from "./types/maintain-volume.js";
import { stretchTo } from "./types/stretch-to.js";
import { trackTo } from "./types/track-to.js";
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
