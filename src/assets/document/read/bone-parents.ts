import type { RigDocument } from "../../../../schemas/document.js";
import { alongY, fromRows, IDENTITY, product, toRows } from "../../../core/math/matrix.js";
import { BoneLookup } from "../compile/bone-lookup.js";

/** In the canonical form every object hangs from its bone's tail, so another point goes into its parent inverse. */
export function hangFromTails({ armature, meshes = [], objects = [] }: RigDocument): void {
  let lookup: BoneLookup | undefined;
  for (const entry of [armature, ...meshes, ...objects]) {
    const { parent_bone, parent_bone_head_tail_factor: factor, matrix_parent_inverse: given } = entry;
    delete entry.parent_bone_head_tail_factor;
    if (factor === undefined || parent_bone === undefined) continue;
    lookup ??= new BoneLookup(armature.bones, (position) => position);
    const bone = armature.bones[lookup.find(parent_bone)];
    if (!bone || bone.use_relative_parent) continue;
    const pointToTail = alongY((factor - 1) * (bone.length ?? 0));
    entry.matrix_parent_inverse = toRows(product(pointToTail, given ? fromRows(given) : IDENTITY));
  }
}
