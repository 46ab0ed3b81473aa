// What a reader of glTF makes of the parts of the format that it lacks.
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { influenceCounts } from "../../../runtime/skin/vertex-weights.js";
import { truncatedTo } from "../../diagnose/causes/weights.js";
import type { ImportStep } from "./step.js";

const POINTER = "KHR_animation_pointer";

/** A reader may ignore an extension that is not required, but only one instance of a mesh is then left. */
export const refuseExtensions: ImportStep = ({ engine, profile, file: { extensions }, report }) => {
  const instancing = extensions?.used.filter((name) => name === "EXT_mesh_gpu_instancing") ?? [];
  for (const name of new Set([...(extensions?.required ?? []), ...instancing])) {
    if (!profile.lacksExtension?.test(name)) continue;
    const fix = `Export again without ${quote(name)}: turn off the option or the optimiser that adds it.`;
    report("ENGINE_UNSUPPORTED", `The file needs ${quote(name)}, which ${engine} does not read.`, { fix });
  }
};

export const skipPointerTracks: ImportStep = ({ engine, profile, file: { extensions } }) => {
  if (!profile.lacksExtension?.test(POINTER) || !extensions?.pointerValues.size) return;
  const fix = "Export again with Animation > Animation Pointer turned off, so that each channel names its node.";
  return {
    tracksOf: ({ tracks }) => tracks.filter(({ values }) => !extensions.pointerValues.has(values)),
    finding: { code: "ENGINE_UNSUPPORTED", what: `${engine} skips the channels that use ${POINTER}`, fix },
  };
};

export const skipAttributesBesideDraco: ImportStep = ({ engine, file: { extensions }, meshes, report }) => {
  for (const { name } of meshes) {
    const lost = extensions?.besideDraco.get(name) ?? [];
    const message = `${engine} leaves out ${quoteAll(lost)} of ${quote(name)}, which its Draco data does not hold.`;
    const fix = "Compress the file again as a whole, or export it without compression.";
    if (lost.length > 0) report("ENGINE_DROPS", message, { mesh: name, fix });
  }
};

export const limitMorphTargets: ImportStep = ({ engine, profile: { maxMorphs }, meshes, report }) => {
  for (const { name, shapeKeys } of meshes.filter((mesh) => mesh.shapeKeys.length - 1 > maxMorphs)) {
    const message = `${quote(name)} has ${shapeKeys.length - 1} morph targets, and ${engine} loads at most ${maxMorphs}.`;
    report("ENGINE_UNSUPPORTED", message, { mesh: name, fix: "Delete shape keys, or separate the mesh into parts." });
  }
};

/** A reader of glTF takes the first sets of weights, whatever their sizes. TOO_MANY_INFLUENCES names the loss. */
export const limitWeights: ImportStep = ({ profile: { maxInfluences }, file, meshes, pairing: { files } }) => {
  if (!meshes.some((mesh) => influenceCounts(files.rig, mesh).some((count) => count > maxInfluences))) return;
  return { rig: truncatedTo(maxInfluences, file.extensions ? "first" : "largest").rig };
};
