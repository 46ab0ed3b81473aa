// A B-Bone's two ends, with the settings that Blender names `…in` and `…start`, or `…out` and `…end`.
import type { Bone } from "../../../schemas/bone.js";
import { NONE, type Skeleton } from "../../core/model/skeleton.js";

export type EndName = "start" | "end";

export interface BoneEnd {
  readonly side: EndName;
  /** The bone that steers this end, or NONE. */
  readonly handle: number;
  /** What steers: where the handle's far end is, how far its head has moved, or which way it points. */
  readonly follows: "position" | "movement" | "direction";
  /** Two B-Bones that meet share a direction, from the far end of one to the far end of the other. */
  readonly joinsBendy: boolean;
  readonly scalesWithHandle: readonly boolean[];
  readonly easesWithHandle: boolean;
}

const FOLLOWS = { AUTO: "position", ABSOLUTE: "position", RELATIVE: "movement", TANGENT: "direction" } as const;

export const segmentsOf = (bone: Bone): number => bone.bbone_segments ?? 1;

/** `automatic` and `custom` are the two bones that could be the handle. */
export function boneEnd(skeleton: Skeleton, bone: Bone, side: EndName, automatic: number, custom: number): BoneEnd {
  const type = bone[`bbone_handle_type_${side}`] ?? "AUTO";
  const handle = type === "AUTO" ? automatic : custom;
  return {
    side,
    handle,
    follows: FOLLOWS[type],
    joinsBendy: handle !== NONE && FOLLOWS[type] === "position" && segmentsOf(skeleton.bones[handle]) > 1,
    scalesWithHandle: bone[`bbone_handle_use_scale_${side}`] ?? [false, false, false],
    easesWithHandle: bone[`bbone_handle_use_ease_${side}`] ?? false,
  };
}

/** What an animator sets by hand at one end. */
interface EndShape {
  ease: number;
  roll: number;
  curveX: number;
  curveZ: number;
  readonly scale: Float64Array;
}

export const createEndShape = (): EndShape => ({ ease: 1, roll: 0, curveX: 0, curveZ: 0, scale: new Float64Array(3) });

type Settings = Omit<NonNullable<Bone["pose"]>, "matrix">;

function addSettings(out: EndShape, settings: Settings, side: EndName, defaultEase: number): void {
  const atStart = side === "start";
  out.ease += (atStart ? settings.bbone_easein : settings.bbone_easeout) ?? defaultEase;
  out.roll += (atStart ? settings.bbone_rollin : settings.bbone_rollout) ?? 0;
  out.curveX += (atStart ? settings.bbone_curveinx : settings.bbone_curveoutx) ?? 0;
  out.curveZ += (atStart ? settings.bbone_curveinz : settings.bbone_curveoutz) ?? 0;
  const scale = atStart ? settings.bbone_scalein : settings.bbone_scaleout;
  if (scale) for (let axis = 0; axis < 3; axis++) out.scale[axis] *= scale[axis];
}

/** The pose's values add to the rest's; its scales multiply them. */
export function readEndShape(out: EndShape, bone: Bone, side: EndName, posed: boolean): EndShape {
  out.ease = out.roll = out.curveX = out.curveZ = 0;
  out.scale[0] = out.scale[1] = out.scale[2] = 1;
  addSettings(out, bone, side, 1);
  if (posed && bone.pose) addSettings(out, bone.pose, side, 0);
  return out;
}
