// What an engine cannot hold of a skin: its further weights, its light ones, and the ways of skinning that only Blender has.
import { counted, quote, quoteAll } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { influenceCounts } from "../../../runtime/skin/vertex-weights.js";
import { deformingBendyBones, linearSkinning, straightSkinning } from "../../diagnose/causes/skinning.js";
import { lightWeightsDropped, truncatedTo } from "../../diagnose/causes/weights.js";
import type { Loss, TargetCheck } from "./loss.js";

const placeOf = ({ objects }: Rig, meshes: readonly Mesh[], field: string) => ({
  pointer: `${objects[meshes[0].object].pointer}/${field}`,
  mesh: meshes[0].name,
  scope: meshes.map(({ name }) => name),
});

export function tooManyInfluences({ rig, profile, engine }: TargetCheck): Loss | undefined {
  const { maxInfluences, allowsMoreInfluences } = profile;
  const counts = rig.meshes.map((mesh) => influenceCounts(rig, mesh));
  const over = counts.map((each) => [...each.keys()].filter((vertex) => each[vertex] > maxInfluences));
  const meshes = rig.meshes.filter(({ index }) => over[index].length > 0);
  if (meshes.length === 0) return undefined;
  const [count, vertices] = [over.flat().length, over[meshes[0].index]];
  const most = counts.reduce((soFar, each) => each.reduce((a, b) => Math.max(a, b), soFar), 0);
  const where = meshes.length > 1 ? `${meshes.length} meshes` : quote(meshes[0].name);
  const limit = allowsMoreInfluences ? `most readers of ${engine} use` : "the limit is";
  const message = `In ${where}, ${counted(count, "vertex has", "vertices have")} up to ${most} weights; ${limit} ${maxInfluences}. With only the largest,`;
  const custom = `For an FBX, set Unity's Skin Weights to Custom and Max Bones/Vertex to ${most}. Or use Weights > Limit Total.`;
  const [severity, fix] = [
    allowsMoreInfluences ? "warning" : "error",
    engine === "unity" ? custom : undefined,
  ] as const;
  const finding = { message, severity, fix, vertices, count, ...placeOf(rig, meshes, "weights") };
  return { code: "TOO_MANY_INFLUENCES", stages: truncatedTo(maxInfluences), finding: () => finding };
}

export function lightWeightsNotHeld({ rig, profile: { leastWeight }, engine }: TargetCheck): Loss | undefined {
  const stages = lightWeightsDropped(leastWeight);
  const meshes = (leastWeight > 0 ? stages.rig(rig).meshes : []).filter(({ weights, index }) =>
    weights.values.some((weight, i) => weight !== rig.meshes[index].weights.values[i]),
  );
  if (meshes.length === 0) return undefined;
  const place = placeOf(rig, meshes, "weights");
  const message = `${engine} drops the weights under ${leastWeight} of ${quoteAll(place.scope, 5)}. Without them,`;
  return { code: "WEIGHTS_DROPPED", stages, finding: (severity) => ({ message, severity, ...place }) };
}

export function preserveVolumeNotHeld({ rig, engine }: TargetCheck): Loss | undefined {
  const meshes = rig.meshes.filter(({ modifier }) => modifier?.preservesVolume);
  if (!engine || meshes.length === 0) return undefined;
  const place = placeOf(rig, meshes, "modifier");
  const message = `${engine} cannot hold the Preserve Volume of ${quoteAll(place.scope, 5)}. Skinned linearly,`;
  const finding: Loss["finding"] = (severity) => ({ message, severity, ...place });
  return { code: "PRESERVE_VOLUME_NOT_REPRESENTABLE", stages: linearSkinning, finding };
}

export function bendyBonesNotHeld({ rig, engine }: TargetCheck): Loss | undefined {
  const bones = deformingBendyBones(rig);
  if (!engine || bones.length === 0) return undefined;
  const message = `${engine} cannot bend the B-Bones ${quoteAll(bones, 5)}. With straight bones,`;
  const found = { message, pointer: "/armature/bones", bone: bones[0], bones, count: bones.length };
  return {
    code: "BBONES_NOT_REPRESENTABLE",
    stages: straightSkinning,
    finding: (severity) => ({ ...found, severity }),
  };
}
