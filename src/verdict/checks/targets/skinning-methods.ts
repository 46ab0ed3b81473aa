// Ways of skinning that only Blender has. They are an error once they are seen to move a vertex.

import { quoteAll } from "../../../core/issues/wording.js";
import { deformingBendyBones, straightSkinning } from "../../diagnose/causes/bbones-ignored.js";
import { linearSkinning } from "../../diagnose/causes/preserve-volume-ignored.js";
import type { Loss, Target } from "./loss.js";

export function preserveVolumeNotHeld({ rig, engine }: Target): Loss | undefined {
  const meshes = rig.meshes.filter(({ modifier }) => modifier?.preservesVolume);
  if (!engine || meshes.length === 0) return undefined;
  return {
    code: "PRESERVE_VOLUME_NOT_REPRESENTABLE",
    stages: linearSkinning,
    finding: (moves) => ({
      message: `${engine} cannot hold the Preserve Volume of ${quoteAll(
        meshes.map(({ name }) => name),
        5,
      )}. Skinned linearly,`,
      fix: "Turn it off to see what the engine shows, and add twist bones.",
      details: {
        severity: moves ? "error" : "warning",
        pointer: `${rig.objects[meshes[0].object].pointer}/modifier`,
        mesh: meshes[0].name,
        scope: meshes.map(({ name }) => name),
      },
    }),
  };
}

export function bendyBonesNotHeld({ rig, engine }: Target): Loss | undefined {
  const bones = deformingBendyBones(rig);
  if (!engine || bones.length === 0) return undefined;
  return {
    code: "BBONES_NOT_REPRESENTABLE",
    stages: straightSkinning,
    finding: (moves) => ({
      message: `${engine} cannot bend the B-Bones ${quoteAll(bones, 5)}. With straight bones,`,
      fix: "Replace each with a chain of bones.",
      details: {
        severity: moves ? "error" : "warning",
        pointer: "/armature/bones",
        bone: bones[0],
        bones,
        count: bones.length,
      },
    }),
  };
}
