// What was assumed, ignored or not modelled in evaluating some moments of a rig.

import type { IssueList } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";
import { CHANNELS, CHANNELS_A_NODE, slotOf } from "../../core/model/channels.js";
import { momentKey } from "../../core/model/moment.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { differsByVersion } from "../../runtime/constraints/types.js";

function reportUnmodelled(rig: Rig, moments: Iterable<Moment>, issues: IssueList): void {
  const { skeleton, unmodelled, standIns } = rig;
  if (unmodelled.length === 0) return;
  // A clip has no constraints.
  const pinsOfMoments = new Set<ReadonlyMap<number, unknown> | undefined>();
  for (const at of moments) if (at.motion?.kind !== "clip") pinsOfMoments.add(standIns.get(momentKey(at)));
  for (const { bone, feature, pointer } of pinsOfMoments.size > 0 ? unmodelled : []) {
    const { name } = skeleton.bones[bone];
    const hasStandIns = [...pinsOfMoments].every((pins) => pins?.has(bone));
    const standIn = skeleton.pins.has(bone) ? "The bone is pinned." : hasStandIns && "Its expected poses stand in.";
    const outcome =
      standIn || "The bone, its children and their skin may be wrong; pin it, or give its expected matrix.";
    const message = `${quote(name)} has ${feature}, which is not modelled. ${outcome}`;
    issues.add(
      "UNSUPPORTED_FEATURE",
      message,
      { severity: standIn ? "warning" : "error", pointer, bone: name },
      feature,
    );
  }
}

/** The versions agree for as long as no bone is scaled. */
function mayScaleBones({ skeleton, baseChannels }: Rig, motions: ReadonlySet<Motion>): boolean {
  const isScale = (slot: number): boolean => slot % CHANNELS_A_NODE >= CHANNELS.scale.offset;
  const scales = (bone: number): Float64Array =>
    baseChannels.channels.subarray(slotOf(bone, "scale"), slotOf(bone, "scale") + 3);
  return (
    [...motions].some((motion) =>
      (motion.kind === "action" ? [...motion.slots] : motion.tracks.map(({ slot }) => slot)).some(isScale),
    ) ||
    skeleton.bones.some(
      ({ constraints, pose }, bone) =>
        constraints?.length || pose?.matrix || scales(bone).some((scale) => Math.abs(scale - 1) > 1e-5),
    )
  );
}

function reportVersion(rig: Rig, motions: ReadonlySet<Motion>, issues: IssueList): void {
  const { document, skeleton, meshes } = rig;
  if (document.blender_version !== undefined) return;
  const inheritsOtherwise = skeleton.bones.some(
    ({ inherit_scale, use_inherit_scale }, bone) =>
      skeleton.parents[bone] !== NONE &&
      (skeleton.inheritsRotation[bone]
        ? !inherit_scale && use_inherit_scale === false
        : skeleton.inheritScale[bone] === "FULL"),
  );
  const differences = [
    inheritsOtherwise && "inherited scale before 2.81",
    meshes.some((mesh) => mesh.modifier?.preservesVolume) && "Preserve Volume before 4.0",
    skeleton.bones.some((bone) => bone.constraints?.some(differsByVersion)) && "some constraints",
  ].filter(Boolean);
  if (differences.length === 0 || !mayScaleBones(rig, motions)) return;
  const message = `With no blender_version, today's rules were used. Older versions differ in ${differences.join(", and in ")}.`;
  issues.add("VERSION_ASSUMED", message, { pointer: "/blender_version" });
}

export function reportAssumptions(rig: Rig, moments: Iterable<Moment>, issues: IssueList): void {
  const motions = new Set<Motion>();
  for (const { motion } of moments) if (motion) motions.add(motion);
  for (const motion of motions) issues.addAll(motion.issues);
  reportUnmodelled(rig, moments, issues);
  reportVersion(rig, motions, issues);
  for (const [index, note] of rig.document.left_out?.entries() ?? []) {
    issues.add("DATA_DROPPED", note.slice(0, 1000), { pointer: `/left_out/${index}` });
  }
}
