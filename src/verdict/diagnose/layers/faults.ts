// The faults of an export whose words need nothing but the names of what they affect.
import type { CauseCode } from "../../../core/issues/causes.js";
import { type Fault, fault, type Message } from "../fault.js";

const MESSAGES = {
  ATTACHMENT_LOST: (at) => `Blender parents ${at.meshes} to a bone, and the export does not.`,
  ATTACHMENT_OFFSET: (at) => `The export attaches ${at.meshes} to the right bone, but at another place on it.`,
  BBONES_IGNORED: (at) => `The export skins B-Bones as straight bones: ${at.parts}.`,
  BINDS_DIFFER: (at) => `In ${at.meshes}, the inverse bind matrix of ${at.parts} does not fit its joint.`,
  BONE_ORDER: (at) => `The joints of the skin of ${at.meshes} are out of order, as are ${at.parts}.`,
  KEYS_DIFFER: (at) => `In ${at.actions}, the export has other keys than Blender for ${at.channels}.`,
  MESH_DIFFERS: (at) => `At rest, the export has vertices of ${at.meshes} in other places than Blender.`,
  MESH_SIMPLIFIED: (at) =>
    `The export covers the surface of ${at.meshes} with fewer of its vertices. The others could not be compared.`,
  PLACEMENT_DIFFERS: (at) =>
    `The export has ${at.parts} in another place than Blender does, by one offset in every pose.`,
  PRESERVE_VOLUME_IGNORED: (at) => `Blender skins ${at.meshes} with Preserve Volume, and the export linearly.`,
  REST_POSE_DIFFERS: (at) => `The export has another rest pose than Blender for ${at.parts || at.meshes}.`,
  SAMPLED_AT_WHOLE_FRAMES: (at) =>
    `In ${at.actions}, the export is right on every whole frame, and goes straight from one to the next.`,
  SHAPE_KEY_MISMATCH: (at) =>
    `The export's morph target for ${at.parts} moves ${at.meshes} in another way than the shape key does.`,
  SHEAR_LOST: (at) => `The export loses the shear of ${at.parts}, which location, rotation and scale cannot hold.`,
  SKIN_SHARED: (at) =>
    `${at.meshes} is a linked duplicate, and the export puts it where the skin that it shares was bound.`,
  SOURCE_DIFFERS: () =>
    "Hardly any of the export's vertices and joints are where this rig has them, so it was made from another file.",
  UNWEIGHTED_COLLAPSED: (at) =>
    `Vertices of ${at.meshes} that have no weights do not stay with the armature in the export.`,
  WEIGHTS_DIFFER: (at) => `In ${at.meshes}, the export has other weights than Blender for ${at.parts}.`,
} satisfies Partial<Record<CauseCode, Message>>;

type Code = keyof typeof MESSAGES;

const entries = (Object.keys(MESSAGES) as Code[]).map((code) => [code, fault(code, MESSAGES[code])]);

export const FAULTS: Record<Code, Fault> = Object.fromEntries(entries);
