import type { Compiler } from "../../../../schemas/targets.js";
import { checkBoneNames, checkMaterial } from "../../../assets/formats/smd/compiler.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import type { Rig } from "../../../core/model/rig.js";
import { bonePointer } from "../../../core/model/skeleton.js";

/** Names that the compiler would misread. An empty material slot is not one, since exporters give it a name. */
export function checkCompilerNames({ skeleton, meshes, objects }: Rig, compiler: Compiler, issues: IssueList): void {
  const names = skeleton.bones.map(({ name }) => name);
  checkBoneNames(names, compiler, issues, (bone) => ({ pointer: bonePointer(skeleton, bone) }));
  for (const { name, object, surface } of meshes) {
    for (const slot of new Set(surface.triangle_materials ?? [0])) {
      const place = { pointer: `${objects[object].pointer}/materials/${slot}`, mesh: name };
      if (surface.materials?.[slot]) checkMaterial(surface.materials[slot], compiler, issues, place);
    }
  }
}
