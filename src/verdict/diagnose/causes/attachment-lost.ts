import { nodeOfSlot } from "../../../core/model/channels.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { objectNode } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { isConstantTrack } from "../../../runtime/animation/track.js";
import type { Pairing } from "../../pairing/pairing.js";
import type { CauseDetector } from "../detector.js";
import { naming } from "../mistakes/mistake.js";

/** Whether an exported mesh is neither below this joint, nor moved by keys of its own in place of that. */
function isLooseFrom(joint: number, mesh: Mesh, { exported, clips, jointOf }: Pairing): boolean {
  const { skeleton } = exported.rig;
  const own = new Set([objectNode(skeleton, mesh.object)]);
  let carrier = exported.carrierOf(mesh);
  for (; carrier !== NONE && !jointOf.includes(carrier); carrier = skeleton.parents[carrier]) own.add(carrier);
  const isKeyed = clips.some(
    ({ clip }) =>
      clip.kind !== "clip" || clip.tracks.some((track) => own.has(nodeOfSlot(track.slot)) && !isConstantTrack(track)),
  );
  return !mesh.modifier && !isKeyed && (carrier === NONE || carrier !== joint);
}

export const attachmentLost: CauseDetector = {
  code: "ATTACHMENT_LOST",
  propose({ problem: { file } }) {
    if (!file) return [];
    const { source, jointOf } = file.pairing;
    const loose = source.rig.meshes.filter((mesh) => {
      const [bone, exports] = [source.carrierOf(mesh), file.exportsOf(mesh)];
      const isLoose = (each: { mesh: Mesh }): boolean => isLooseFrom(jointOf[bone], each.mesh, file.pairing);
      return bone !== NONE && exports.length > 0 && exports.every(isLoose);
    });
    if (loose.length === 0) return [];
    return [
      {
        placement({ pose, moment }) {
          for (const mesh of loose) pose.objectToWorld.at[mesh.object].set(file.placeOf(mesh, moment));
        },
        describe: naming("meshes", "What is parented to a bone in Blender is not a child of its joint in the export."),
      },
    ];
  },
};
