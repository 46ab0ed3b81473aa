// A rig's hitboxes with their joints' limits, measured over its motion.
import type { Bone } from "../../../schemas/bone.js";
import type { HitboxesReply, Stray } from "../../../schemas/hitboxes.js";
import { lengthText, type Unit } from "../../core/issues/lengths.js";
import { counted, figure, quote } from "../../core/issues/wording.js";
import { leastBy } from "../../core/math/lists.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { unitOf } from "../../runtime/compare/tolerances.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { type Box, type BoxSettings, fitBoxes } from "./fit-boxes.js";
import { type JointLimits, JointRange } from "./joint-limits.js";
import type { SkinPart } from "./skin.js";
import { strayMeter } from "./stray-meter.js";
import { turnMeter } from "./turn-meter.js";

export interface HitboxSettings extends Omit<BoxSettings, "turnBetween"> {
  readonly tolerance: number;
  /** A bone above all others. With it, a box without a parent gets limits too, relative to that bone. */
  readonly commonRoot?: number;
  /** The entry that declares a bone's limits. Default: the bone's own, which a baked rig no longer has. */
  readonly declaringBone?: (bone: number) => Bone | undefined;
  /** The bones whose X, Y and Z are the declaring bone's Y, Z and X. */
  readonly alongX?: ReadonlySet<number>;
  readonly progress?: Progress;
}

export interface Hitbox extends Box {
  readonly limits: JointLimits | null;
  readonly worst: Stray;
}

export interface Hitboxes {
  /** Parents first. */
  readonly boxes: readonly Hitbox[];
  readonly fit: HitboxesReply["fit"];
  readonly unit: Unit;
}

export function hitboxesOf(
  rig: Rig,
  skin: readonly SkinPart[],
  moments: readonly Moment[],
  settings: HitboxSettings,
): Hitboxes {
  const { skeleton } = rig;
  const { tolerance, progress, commonRoot = NONE, declaringBone = (bone) => skeleton.bones[bone] } = settings;
  const boxes = fitBoxes(rig, skin, { ...settings, turnBetween: turnMeter(rig, moments) });
  const ranges = boxes.map(({ bone, parent }) => {
    const above = parent === NONE ? commonRoot : parent;
    return above === NONE ? null : new JointRange(skeleton, bone, above);
  });
  const worst = Array.from({ length: boxes.length + 1 }, (): Stray => ({ distance: 0 }));
  const measure = strayMeter(skin, boxes, tolerance, worst);
  let outside = 0;
  const evaluator = new Evaluator(rig);
  const measured = boxes.length > 0 ? moments : [];
  for (const [index, moment] of measured.entries()) {
    const pose = evaluator.evaluate(moment);
    outside = Math.max(outside, measure(evaluator, moment));
    if (moment.motion) for (const range of ranges) range?.add(pose);
    progress?.("Measuring hitboxes", index + 1, measured.length);
  }
  return {
    boxes: boxes.map((box, index) => ({
      ...box,
      limits: ranges[index]?.limits(declaringBone(box.bone), settings.alongX?.has(box.bone)) ?? null,
      worst: worst[index],
    })),
    fit: { poses: measured.length, worst: leastBy(worst, ({ distance }) => -distance), outside },
    unit: unitOf(rig),
  };
}

/** A sentence on how well the boxes hold the skin. */
export function describeFit({ boxes, fit: { poses, worst, outside }, unit }: Hitboxes): string {
  const lead = `${counted(boxes.length, "hitbox was", "hitboxes were")} measured in ${counted(poses, "pose")}`;
  const { distance, mesh, vertex, action, frame } = worst;
  if (mesh === undefined) return `${lead}, and no vertex is outside.`;
  const when = action === undefined ? "" : ` in ${quote(action)} at frame ${frame}`;
  return `${lead}. Up to ${figure(100 * outside)}% of the vertices are outside, the furthest by ${lengthText(distance, unit)}: vertex ${vertex} of ${quote(mesh)}${when}.`;
}
