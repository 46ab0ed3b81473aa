// `$ikchain`, which names the end bone of a limb. The compiler takes its parent and grandparent as the chain.
import { vec3 } from "gl-matrix";
import { quoteAll } from "../../../core/issues/wording.js";
import { createVector, pointAlongY, product, type Vec3 } from "../../../core/math/matrix.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { tolerancesOf } from "../../../runtime/compare/tolerances.js";
import { isLive } from "../../../runtime/constraints/site.js";
import { restPose } from "../../../runtime/pose/rest.js";
import { boneWord, type QcModel, sourceOf } from "./model.js";

/** Joints nearer than this share of the rig's size are in one place. */
const SAME_PLACE = 1e-3;

/** For each of the source's two-bone chains, where its top, middle and end are at rest in the scene. */
function twoBoneChains({ source, scene }: QcModel): { name: string; joints: Vec3[] }[] {
  const { bones, parents, lengths, restToArmature } = source.skeleton;
  const armatureToScene = product(scene.sourceToScene, restPose(source).objectToWorld.at[ARMATURE]);
  const along = (bone: number, distance: number): Vec3 =>
    pointAlongY(createVector(), product(armatureToScene, restToArmature.at[bone]), distance);
  return bones.flatMap(({ name, constraints = [] }, owner) =>
    constraints.flatMap((constraint) => {
      if (constraint.type !== "IK" || !isLive(constraint)) return [];
      const lower = constraint.use_tail ? owner : parents[owner];
      const upper = parents[lower] ?? NONE;
      const hasTwo = constraint.chain_count === 2 || (constraint.chain_count === 0 && parents[upper] === NONE);
      if (upper === NONE || !hasTwo) return [];
      return { name, joints: [along(upper, 0), along(lower, 0), along(lower, lengths[lower])] };
    }),
  );
}

/** A control rig solves IK on bones that are not exported, so a chain is found by where its joints are. */
export function ikChainLines(model: QcModel): string[] {
  const { parents, restToArmature } = model.baked.skeleton;
  const slack = SAME_PLACE * tolerancesOf(model.baked).size;
  const isAt = (bone: number, place: Vec3): boolean =>
    restToArmature.at[bone] !== undefined &&
    vec3.distance(pointAlongY(createVector(), restToArmature.at[bone], 0), place) <= slack;
  const ends = new Set<number>();
  const leftOut: string[] = [];
  for (const {
    name,
    joints: [top, middle, end],
  } of twoBoneChains(model)) {
    const found = parents.findIndex(
      (parent, bone) =>
        sourceOf(model, bone) !== NONE && isAt(bone, end) && isAt(parent, middle) && isAt(parents[parent], top),
    );
    if (found === NONE) leftOut.push(name);
    else ends.add(found);
  }
  const message = `An $ikchain needs three deforming bones, each the parent of the next, so the IK of ${quoteAll(leftOut, 5)} has none. Its motion is in the sequences.`;
  if (leftOut.length > 0) model.issues.add("DATA_DROPPED", message, { severity: "info", bones: leftOut });
  return Array.from(ends, (end) => `$ikchain ${boneWord(model, end)} ${boneWord(model, end)}`);
}
