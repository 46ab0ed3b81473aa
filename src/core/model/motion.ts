import type { Cycles, DocumentTrack } from "../../../schemas/motion.js";
import type { Floats } from "../../../schemas/values.js";
import type { Issue } from "../issues/issue-list.js";
import type { Mat4 } from "../math/matrix.js";
import type { Keys } from "./keys.js";

/** An F-curve with at least one key. Its segments are worked out only when it is sampled. */
export interface Curve {
  /** The keys' times, which rise. */
  readonly frames: Float64Array;
  readonly keys: Keys;
  /** Whether it goes on in a straight line past its first and last keys. */
  readonly extrapolates: boolean;
  readonly cycles: Cycles | undefined;
}

/** A curve on something other than a transform or a shape key, such as a constraint's influence. */
export interface SettingCurve {
  readonly bone: number;
  /** From the bone's entry to the value, such as `["constraints", 0, "influence"]`. */
  readonly path: readonly (string | number)[];
  readonly kind: "number" | "integer" | "boolean";
  readonly min: number;
  readonly max: number;
  readonly curve: Curve;
}

export interface Track {
  /** The first channel that it writes. */
  readonly slot: number;
  /** 1, 3, or 4 for a quaternion (w first). */
  readonly size: number;
  /** These two are the document's own arrays. A quaternion need not have length 1. */
  readonly seconds: Floats;
  readonly values: Floats;
  readonly interpolation: NonNullable<DocumentTrack["interpolation"]>;
}

interface MotionBase {
  readonly name: string;
  /** Its position in the document, such as `/actions/2`. */
  readonly pointer: string;
  readonly firstFrame: number;
  readonly lastFrame: number;
  /** The nodes whose channels it keys. */
  readonly nodes: Int32Array;
  /** Values, by slot, for channels that it does not key. They replace the rig's base channels while it plays. */
  readonly unkeyed?: ReadonlyMap<number, number>;
  /** Set on a pose that was given outright, and so has no frames: the `matrix_basis` of the nodes that it moves. */
  readonly bases?: ReadonlyMap<number, Mat4>;
  /** Findings that matter only if it is played. */
  readonly issues: readonly Issue[];
  /** Set on a mix of two motions, whose own curves or tracks are then only those of the first. */
  readonly blend?: Blend;
}

/** Two motions of one kind, mixed channel by channel. */
export interface Blend {
  readonly first: Motion;
  readonly second: Motion;
  /** Added to the frame at which the second is read. */
  readonly offset: number;
  /** The second's share in each node, once faded in. */
  readonly shares: Float64Array;
  /** Its share in the shape keys. */
  readonly shapeKeyShare: number;
  /** The frames over which every share rises from nothing. */
  readonly fade: readonly [start: number, end: number] | undefined;
}

/** Blender's: curves on channels that are relative to the rest, under the bones' flags and constraints. */
export interface Action extends MotionBase {
  readonly kind: "action";
  /** Curves that replace its baked ones when the channels that it does not key are at rest. */
  readonly fromRest?: Action;
  readonly curves: readonly Curve[];
  /** The channel that each curve writes. */
  readonly slots: Int32Array;
  readonly settings: readonly SettingCurve[];
}

/** An engine's: tracks that give a bone's whole transform relative to its parent. */
export interface Clip extends MotionBase {
  readonly kind: "clip";
  readonly tracks: readonly Track[];
}

export type Motion = Action | Clip;

/** Which pose is meant. With no motion, it is the one that the document holds. */
export type Moment =
  { readonly motion: Motion; readonly frame: number } | { readonly motion?: undefined; readonly frame?: number };
