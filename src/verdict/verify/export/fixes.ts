// Fits each fix to the file at hand, by what the extractor saw in Blender, and names the command that mends it.
import type { Cause, Report } from "../../../../schemas/report.js";
import type { CauseCode } from "../../../core/issues/causes.js";
import type { Code } from "../../../core/issues/codes.js";
import { BEYOND_EXPORT, REPAIRABLE } from "../../../core/issues/fixes.js";
import type { Issue } from "../../../core/issues/issue-list.js";
import { quote, quoteAll, shellWord } from "../../../core/issues/wording.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE } from "../../../core/model/rig.js";
import type { Pairing } from "../../pairing/pairing.js";

interface Situation {
  readonly action?: string;
  /** The source's meshes that the error or cause concerns. */
  readonly meshes: readonly Mesh[];
  readonly pairing: Pairing;
  /** The `export` command for these files, between backticks. */
  readonly command: string;
}

/** A fact of the file that can account for these errors and causes. It gives no fix if the fact does not hold. */
interface Rule {
  readonly codes: readonly (Code | CauseCode)[];
  fix(situation: Situation): string | undefined;
}

const namesOf = (things: readonly { name: string }[]): string =>
  quoteAll([...new Set(things.map(({ name }) => name))], 3);

const OF_MODIFIERS = ["MODIFIERS_NOT_APPLIED", "MODIFIER_MISMATCH"] as const;

const notAMesh: Rule = {
  codes: [...OF_MODIFIERS, "SKIN_MISSING", "MESH_MISSING", "VERTEX_MISMATCH"],
  fix({ meshes }) {
    const others = meshes.filter(({ entry }) => entry.object_type);
    if (others.length === 0) return undefined;
    return `Exporters skin only meshes. Convert ${namesOf(others)} with Object > Convert > Mesh, give it weights and an Armature modifier, and export again.`;
  },
};

const disabledMesh: Rule = {
  codes: [...OF_MODIFIERS, "MESH_MISSING", "VERTICES_MISSING"],
  fix({ meshes }) {
    const disabled = meshes.filter(({ entry }) => entry.disabled);
    if (disabled.length === 0) return undefined;
    return `The exporter does not evaluate ${namesOf(disabled)}, which is disabled in viewports. Turn on Object Properties > Visibility > Viewports, and export again with Apply Modifiers.`;
  },
};

const modifiers: Rule = {
  codes: OF_MODIFIERS,
  fix({ meshes, pairing: { original, unapplied }, command }) {
    const stack = meshes.flatMap(({ entry }) => entry.stack?.modifiers ?? []);
    const isUnapplied = unapplied.some(({ shown }) => meshes.some(({ name }) => name === shown.name));
    const hasKeys = ({ shapeKeys }: Mesh): boolean => shapeKeys.length > 1;
    if (stack.length > 0 && stack.every(({ type }) => type === "ARMATURE")) {
      return "An engine skins a mesh once. Remove the extra Armature modifier.";
    }
    if (stack.some(({ type }) => type === "INSTANCES")) {
      return `Exporters leave out what Geometry Nodes instance. End the node group of ${namesOf(meshes)} with Realize Instances, put it above any Armature modifier, and export with Apply Modifiers.`;
    }
    if (meshes.some(hasKeys)) {
      return `Run ${command}. Blender will not apply a modifier to ${namesOf(meshes.filter(hasKeys))}, which has shape keys, and its exporters drop them to do so.`;
    }
    const later = stack.filter(({ stage }) => stage === "AFTER");
    if (!isUnapplied && later.length === 0)
      return `An engine cannot run a modifier. Run ${command}, which bakes its motion.`;
    const apply = original.meshes.some(hasKeys)
      ? `Apply ${namesOf(stack)} in the Modifiers tab. The exporter's Apply Modifiers can cost other meshes their shape keys.`
      : "Turn on the exporter's Apply Modifiers.";
    const move = `An engine skins last. Move ${namesOf(later)} above the Armature modifier.`;
    return [later.length > 0 && move, isUnapplied && apply].filter(Boolean).join(" ");
  },
};

const restPosition: Rule = {
  codes: ["POSE_MISMATCH", "VERTEX_MISMATCH", "ACTION_MISSING", "TRACK_MISSING", "KEYS_DIFFER", "CONSTRAINTS_IGNORED"],
  fix: ({ pairing }) =>
    pairing.original.document.armature.pose_position === "REST"
      ? "The armature is in Rest Position, so the exporter sees no motion. Choose Pose Position in its Data tab, and export again."
      : undefined,
};

const skippedAction: Rule = {
  codes: ["ACTION_MISSING"],
  fix({ action, pairing: { original, files } }) {
    const { owners = [], broken_paths = [] } = original.document.actions?.find(({ name }) => name === action) ?? {};
    const slotless = owners.find(({ no_slot }) => no_slot);
    if (slotless) {
      return `The action is assigned to ${quote(slotless.object)} with no slot, so it plays nothing. Choose its slot in the Action Editor, and export again.`;
    }
    if (broken_paths.length > 0 && files.format.name === "fbx") {
      const gone = broken_paths.map((path) => ({ name: /\["(.*?)"\]/.exec(path)?.[1] ?? path }));
      return `It has curves for ${namesOf(gone)}, which the rig no longer has, so the FBX exporter skips it. Delete those channels in the Action Editor, and export again.`;
    }
    if (files.rig.motions.size === 0) {
      return "The export has no clip at all. Give its animation files too, or export again with Animation turned on.";
    }
    // Only the glTF exporter needs an action to be in use, which the code's own fix sees to.
    const isInUse = owners.some(({ active, nla_tracks }) => active || nla_tracks?.length);
    return isInUse || files.format.name !== "gltf"
      ? "If its clip is in another file, give that file too. Otherwise export again, with every action."
      : undefined;
  },
};

const OF_IMPORT: readonly Code[] = ["ENGINE_DROPS", "ENGINE_RESAMPLES"];

const RULES = [notAMesh, disabledMesh, modifiers, restPosition, skippedAction];

const armatureOf = ({ original }: Pairing): string => original.objects[ARMATURE].name;

/** `source` is the name of the rig's file. */
export function withFixes(report: Report, all: readonly Pairing[], source = ""): Report {
  const { format, file = "" } = all[0].files;
  const exported = shellWord(file, format.name === "fbx" ? "FILE.fbx" : "FILE.glb");
  const isBlend = source.toLowerCase().endsWith(".blend");
  const command = `\`rigproof export ${shellWord(isBlend ? source : "", "FILE.blend")} -o ${exported}\``;
  // An entry of `allow` must not change the advice, so the errors that it accepted count too.
  // What an engine's importer does is mended by its settings, and does not keep the file from being repaired.
  const letsRepair = ({ code, fix }: Issue): boolean => !fix || REPAIRABLE.has(code) || OF_IMPORT.includes(code);
  const canRepair = format.name === "gltf" && report.issues.every(letsRepair);
  const remedy =
    canRepair && !isBlend
      ? `\`rigproof repair ${shellWord(source, "RIG.json")} ${exported} -o repaired.glb\``
      : command;
  const present = all.find(({ meshes }) => meshes.length > 0);

  const fixOf = (found: Issue | Cause): string => {
    const pairing = all.find((each) => armatureOf(each) === found.armature) ?? all[0];
    if (present && pairing.meshes.length === 0 && pairing.original.meshes.length > 0) {
      return `${quote(armatureOf(pairing))} is a second character in the file. Export it too, or check only the other with --armature ${shellWord(armatureOf(present))}.`;
    }
    const names = [found.mesh, "details" in found && found.details?.meshes].flat();
    const meshes = pairing.original.meshes.filter(({ name }) => names.includes(name));
    const rules = RULES.filter(({ codes }) => codes.some((code) => code === found.code));
    const fix =
      rules.map((rule) => rule.fix({ action: found.action, meshes, pairing, command })).find(Boolean) ?? found.fix;
    const isMended = (format.name === "gltf" || format.name === "fbx") && !BEYOND_EXPORT.has(found.code);
    return isMended && !fix?.includes("`rigproof ") ? `${fix} Or run ${remedy}.` : `${fix}`;
  };
  const causes = report.causes.map((cause) => ({ ...cause, fix: fixOf(cause) }));
  const issues = report.issues.map((issue) => {
    const cause = causes.find(({ code, armature }) => issue.causes?.includes(code) && armature === issue.armature);
    return issue.fix === undefined ? issue : { ...issue, fix: cause?.fix ?? fixOf(issue) };
  });
  return { ...report, causes, issues };
}
