import { quoteAll } from "../../../core/issues/wording.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { ImportStep } from "./step.js";

/** Unreal takes the object above the joints for a root bone, unless it has Blender's default name. */
export const refuseSeveralRoots: ImportStep = ({ file, pairing, report }) => {
  const { parents, bones } = pairing.files.rig.skeleton;
  const roots = pairing.bones.flatMap(({ joint }) => {
    const isRoot = parents[joint] === NONE || bones[parents[joint]].name.toLowerCase() === "armature";
    return isRoot ? bones[joint].name : [];
  });
  if (file.format !== "fbx" || roots.length < 2) return;
  const message = `Unreal's older FBX importer is reported to refuse a skeleton with several roots, and this has ${quoteAll(roots, 5)}.`;
  const fix = 'Parent them to one root bone, or give the armature object a name other than "Armature".';
  report("ENGINE_UNSUPPORTED", message, { severity: "warning", bones: roots, fix });
};
