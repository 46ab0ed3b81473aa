import { fixFor } from "../../../core/issues/causes.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { weightedBones } from "../../pairing/bind-pose.js";
import type { CauseDetector } from "../detector.js";
import type { ExportedFile } from "../export/exported-file.js";
import { naming } from "../mistakes/mistake.js";

const describe = naming("meshes", "The armature deforms the mesh in Blender, and in the export the mesh has no skin.");

function fixOf({ pairing: { source, exported } }: ExportedFile, meshes: readonly Mesh[]): string | undefined {
  const hasOnlyEnvelopes = (mesh: Mesh): boolean =>
    !!mesh.modifier?.usesEnvelopes && weightedBones(source.rig, [mesh]).size === 0;
  if (meshes.every(hasOnlyEnvelopes)) return fixFor("ENVELOPES_IGNORED");
  if (meshes.every(({ entry }) => entry.skinned_by_parent))
    return "Give the mesh an Armature modifier, and set its Parent Type to Object. Exporters do not skin by the Parent Type.";
  // If another mesh has its skin, the exporter's settings are right.
  return exported.rig.meshes.some(({ modifier }) => modifier)
    ? "Other meshes have their skins. Bind this one as they are: by vertex groups and an Armature modifier, as a child of the armature."
    : undefined;
}

export const skinMissing: CauseDetector = {
  code: "SKIN_MISSING",
  propose({ problem: { file } }) {
    if (!file) return [];
    const rigid = file.pairing.source.rig.meshes.filter((mesh) => {
      const exports = file.exportsOf(mesh);
      return mesh.modifier && exports.length > 0 && !exports.some((each) => each.mesh.modifier);
    });
    if (rigid.length === 0) return [];
    const indices = new Set(rigid.map(({ index }) => index));
    return [
      {
        rig: (rig) => ({
          ...rig,
          meshes: rig.meshes.map((mesh) =>
            indices.has(mesh.index) ? { ...mesh, modifier: undefined, inverseBinds: undefined } : mesh,
          ),
        }),
        // Without a skin, a mesh is wherever its own node is.
        placement({ pose, moment }) {
          for (const mesh of rigid) pose.objectToWorld.at[mesh.object].set(file.placeOf(mesh, moment));
        },
        describe: (affected) => ({ ...describe(affected), fix: fixOf(file, rigid) }),
      },
    ];
  },
};
