import { DEFAULT_MIN_SHARE } from "../../../../schemas/hitboxes.js";
import { determinant } from "../../../core/math/matrix.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Progress } from "../../../core/model/progress.js";
import { NONE } from "../../../core/model/skeleton.js";
import { tolerancesOf } from "../../../runtime/compare/tolerances.js";
import { type Hitboxes, hitboxesOf } from "../../hitboxes/hitboxes.js";
import { type SkinPart, skinOf } from "../../hitboxes/skin.js";
import { limbsOf } from "./ik-chains.js";
import { bakedBoneOf, type QcModel, sourceOf } from "./model.js";
import { MOST_BOXES, ROOT } from "./ragdoll.js";

/**
 * The baked skin, with each vertex given to the bone that it was painted for. Weights that were refitted to a few
 * clips may favour another bone that happens to move alike, which would stretch the head's box over the chest.
 * GoldSrc cannot use this: its compiler drops a bone that has lost all its vertices.
 */
function paintedSkin(model: QcModel): SkinPart[] {
  const painted = new Map(skinOf(model.source).map(({ mesh, bones }) => [mesh.index, bones]));
  const bakedBones = model.source.skeleton.bones.map((_, bone) => bakedBoneOf(model, bone));
  return skinOf(model.baked).map((part) => {
    const bones = part.bones.map((own, vertex) => {
      const bone = bakedBones[painted.get(part.mesh.index)?.[vertex] ?? NONE] ?? NONE;
      return bone === NONE ? own : bone;
    });
    return { ...part, bones };
  });
}

/** The boxes are fitted to the baked model and measured at its `moments`, since that is what the engine plays. */
export function modelHitboxes(model: QcModel, moments: readonly Moment[], progress?: Progress): Hitboxes {
  const { source, scene, baked, compiler } = model;
  // A mirror reverses two of a joint's angles, so the limits that the source declares would not hold.
  const keepsAngles = determinant(scene.sourceToScene) > 0;
  const limbs = compiler === "source" ? limbsOf(source, scene) : [];
  return hitboxesOf(baked, compiler === "source" ? paintedSkin(model) : skinOf(baked), moments, {
    minShare: DEFAULT_MIN_SHARE,
    maxBoxes: MOST_BOXES,
    withoutBox: new Set([...baked.skeleton.bones.keys()].filter((bone) => sourceOf(model, bone) === NONE)),
    commonRoot: ROOT,
    declaringBone: (bone) => (keepsAngles ? source.skeleton.bones[sourceOf(model, bone)] : undefined),
    alongX: new Set(
      limbs.flatMap(({ joints }) => joints.slice(0, 2).map((node) => baked.skeleton.inDocumentOrder[node])),
    ),
    tolerance: tolerancesOf(baked).tolerance,
    progress,
  });
}
