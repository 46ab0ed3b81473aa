// Says what a bake could not carry. Each loss is measured alone, between a player that has it and one that has not.

import type { IssueDetails, IssueList } from "../../core/issues/issue-list.js";
import { quoteAll } from "../../core/issues/wording.js";
import { isSingular } from "../../core/math/axes.js";
import type { Pose } from "../../core/model/frame.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Moment } from "../../core/model/motion.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import {
  describePlace,
  type Edited,
  measureCost,
  placeDetails,
  playedBy,
  type WorstPlace,
  worstOf,
} from "../../runtime/compare/meter.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { type Player, ShownEvaluator } from "../../runtime/evaluate/player.js";
import { restPose } from "../../runtime/pose/rest.js";
import { InfluenceResolver } from "../../runtime/skin/influences.js";
import { Skinner } from "../../runtime/skin/skinner.js";
import type { BakeResult } from "./bake.js";
import { hasMovedInArmature } from "./moving-meshes.js";
import type { BakeSettings } from "./settings.js";

export interface Losses {
  readonly rig: Rig;
  readonly moments: readonly Moment[];
  readonly tolerances: Tolerances;
  readonly issues: IssueList;
  /** A sentence to add to the message of each loss that moves a vertex. */
  readonly remark?: string;
}

export const linearlySkinned = (mesh: Mesh): Mesh => ({
  ...mesh,
  modifier: mesh.modifier && { ...mesh.modifier, preservesVolume: false },
});

/** The rig's own poses, with its meshes deformed as those of `plainer` would be. */
function skinningAs(rig: Rig, plainer: Rig): Player {
  const evaluator = new Evaluator(rig);
  const { state, pose } = evaluator;
  const skinners = plainer.meshes.map((mesh) => new Skinner(plainer, mesh));
  const skin: Player["skin"] = (mesh, space) => skinners[mesh].skin(state, pose, space, false);
  return { rig, state, pose, evaluate: (moment) => evaluator.evaluate(moment), skin };
}

/** `what` opens the message, and `remedy` ends it. A loss within the tolerance is not worth a warning. */
export function reportLoss(losses: Losses, place: WorstPlace, what: string, remedy: string, more?: IssueDetails): void {
  const { tolerance, unit } = losses.tolerances;
  if (place.error <= tolerance) return;
  const remark = place.mesh !== undefined && losses.remark;
  const message = [`${what}, which moves ${describePlace(place, unit)}.`, remark, remedy].filter(Boolean).join(" ");
  losses.issues.add("DATA_DROPPED", message, { ...placeDetails(place), tolerance, ...more }, what);
}

/** Reports modifiers, Preserve Volume and B-Bones if they were lost, and gives the rig as it plays without them. */
function reportSkinning(losses: Losses, settings: BakeSettings): Player {
  const { rig, moments, tolerances } = losses;
  let plainer = rig;
  let player: Player = new Evaluator(rig);
  const lose = (change: Partial<Rig>): WorstPlace => {
    const before = player;
    plainer = { ...plainer, ...change };
    player = skinningAs(rig, plainer);
    return worstOf(measureCost(before, playedBy(player), moments, tolerances).ofMeshes);
  };
  const shown = new ShownEvaluator(rig);
  if (shown.meshes.length > 0) {
    const { ofMeshes } = measureCost(shown, playedBy(player), moments, tolerances);
    const remedy = "In Blender, apply them or put them before the Armature modifier.";
    reportLoss(losses, worstOf(ofMeshes), "Modifiers that act anew on each frame were lost", remedy);
  }
  if (!settings.keepsPreserveVolume && rig.meshes.some((mesh) => mesh.modifier?.preservesVolume)) {
    const remedy = settings.isRigid
      ? "Turn it off in Blender and weight for that."
      : "Corrective morph targets make up for it, up to `max_morphs`.";
    const place = lose({ meshes: rig.meshes.map(linearlySkinned) });
    reportLoss(losses, place, "Preserve Volume became linear skinning", remedy);
  }
  if (!settings.segments && rig.bendyBones.size > 0) {
    const bones = Array.from(rig.bendyBones.keys(), (bone) => rig.skeleton.bones[bone].name);
    const place = lose({ bendyBones: new Map() });
    reportLoss(losses, place, "B-Bones became straight", "`segments` keeps their shapes, as joints.", { bones });
  }
  return player;
}

/** What is left to explain a mesh that is off, when every joint is where it should be. */
function otherLoss(rig: Rig, mesh: Mesh, rest: Pose, { isRigid }: BakeSettings): [what: string, remedy: string] {
  if (isRigid && mesh.inverseBinds) return ["An SMD has one bind pose for all its meshes", "Export this mesh alone."];
  if ([ARMATURE, mesh.object].some((object) => isSingular(rest.objectToWorld.at[object]))) {
    return ["A mesh cannot be bound while it or its armature has a scale of zero", "Save the rig at another frame."];
  }
  if (new InfluenceResolver(rig, mesh).isSpatial) {
    return ["Weights that follow a vertex's place, as those of envelopes and B-Bones do, were fixed", ""];
  }
  return ["Numbers were rounded to float32", "A rig near the origin, and at an even scale, loses least."];
}

/** `edited` is the bake itself, with every bone, influence and key. */
export function reportBakeLosses(losses: Losses, { missed }: BakeResult, edited: Edited, settings: BakeSettings): void {
  const { rig, moments, tolerances } = losses;
  const plainer = reportSkinning(losses, settings);
  const cost = measureCost(plainer, edited, moments, tolerances);
  const rest = restPose(rig);
  const ofJoints: WorstPlace[] = [];
  for (const [index, mesh] of rig.meshes.entries()) {
    const place = cost.ofMeshes[index];
    if (place.error <= tolerances.tolerance) continue;
    plainer.evaluate(place.moment);
    if ((settings.isRigid || !settings.flatten) && hasMovedInArmature(mesh, rest, plainer.pose)) {
      const what = "A skinned mesh moves apart from its armature, and a skin can only follow joints";
      reportLoss(losses, place, what, "Parent it to the armature object; or in a GLB, `flatten` keeps it.");
    } else if (settings.isRigid && mesh.shapeKeys.length > 1) {
      reportLoss(losses, place, "An SMD holds no shape keys", "`format=glb` keeps them.");
    } else if (missed.length > 0) ofJoints.push(place);
    else reportLoss(losses, place, ...otherLoss(rig, mesh, rest, settings));
  }
  if (missed.length === 0) return;
  const [worstVertex, names] = [worstOf(ofJoints), quoteAll(missed, 3)];
  const [what, remedy] = settings.isRigid
    ? [`An SMD holds no scale or shear, and that of ${names} was lost`, "`format=glb` keeps scale."]
    : [`The shear of ${names} was lost`, settings.flatten ? "" : "`flatten` keeps it."];
  reportLoss(losses, worstVertex.error > 0 ? worstVertex : cost.ofNodes, what, remedy, { bones: [...missed] });
}
