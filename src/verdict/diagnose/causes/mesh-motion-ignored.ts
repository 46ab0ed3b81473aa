// Blender deforms a mesh wherever its object is. In a file, only the joints move a skinned mesh.
import { mat4 } from "gl-matrix";
import { quoteAll } from "../../../core/issues/wording.js";
import { inverseOf, product } from "../../../core/math/matrix.js";
import { ARMATURE, type Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { CauseDetector } from "../detector.js";
import { type Mistake, naming } from "../mistakes/mistake.js";

const MESSAGE =
  "In Blender the mesh object moves relative to its armature. In the export it stays where it was bound to the joints.";

/** The registry's fix is for a mesh with animation of its own. */
function fixOf({ meshes, objects }: Rig, names: readonly string[]): string | undefined {
  const apart = meshes.filter(({ name, object }) => {
    const { parent, parentBone } = objects[object];
    return names.includes(name) && (parent !== ARMATURE || parentBone !== NONE);
  });
  if (apart.length === 0) return undefined;
  return `Parent ${quoteAll(
    apart.map(({ name }) => name),
    5,
  )} to the armature object itself, so that Blender shows what the export does.`;
}

export const meshMotionIgnored: CauseDetector = {
  code: "MESH_MOTION_IGNORED",
  propose({ problem: { file, rig } }): Mistake[] {
    if (!file) return [];
    const { source } = file.pairing;
    const bound = source.rig.meshes
      .filter((mesh) => mesh.modifier && file.exportsOf(mesh).some((each) => each.mesh.modifier))
      .map((mesh) => ({ mesh, toArmature: product(inverseOf(source.armatureToWorld), source.meshToWorld(mesh)) }));
    return [
      {
        placement({
          pose: {
            objectToWorld: { at },
          },
        }) {
          for (const { mesh, toArmature } of bound) mat4.multiply(at[mesh.object], at[ARMATURE], toArmature);
        },
        describe: (affected) => ({ ...naming("meshes", MESSAGE)(affected), fix: fixOf(rig, affected.meshes) }),
      },
    ];
  },
};
