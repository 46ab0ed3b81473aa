// `export` with the format `qc`.
import type { ExportOptions } from "../../../schemas/editing.js";
import type { Limits } from "../../../schemas/limits.js";
import { profileOf } from "../../../schemas/targets.js";
import { countObjectJoints, deformingBones } from "../../assets/bake/layout.js";
import type { LoadedRig } from "../../assets/document/load.js";
import { exportScene } from "../../assets/edit/export/export-scene.js";
import { statesUnit } from "../../assets/formats/qc/engine-writer.js";
import { modelHitboxes } from "../../assets/formats/qc/model-hitboxes.js";
import { writeQc } from "../../assets/formats/qc/write-qc.js";
import { reportSmdOmissions } from "../../assets/formats/smd/write/write-smd.js";
import { describeFit } from "../../assets/hitboxes/hitboxes.js";
import { refuse } from "../../core/issues/refusal.js";
import { figure } from "../../core/issues/wording.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { editReport } from "./edit-report.js";
import { planExport } from "./export-clips.js";
import type { FileOutcome } from "./operation.js";

/** The joints that the model would have with one for each segment of its B-Bones, and an added root. */
function jointsWithSegments(rig: Rig): number {
  const kept = deformingBones(rig);
  const jointsOf = (bone: number): number => (rig.bendyBones.get(bone)?.restToArmature.at.length ?? 0) + 1;
  return kept.reduce((sum, isKept, bone) => sum + isKept * jointsOf(bone), countObjectJoints(rig, kept) + 1);
}

export function exportQc(loaded: LoadedRig, given: ExportOptions, limits: Limits, progress?: Progress): FileOutcome {
  const { rig, issues } = loaded;
  const target = given.target ?? "source2013";
  const { compiler, maxBones } = profileOf({ ...given, target });
  if (!compiler) refuse("INVALID_OPTION", `A QC is for Source or GoldSrc, and target is ${target}.`);
  // The compiler drops the bones that nothing uses, and a ragdoll needs the others in one tree.
  const options = {
    ...given,
    target,
    deform_only: true,
    segments: given.segments && jointsWithSegments(rig) <= maxBones,
  };
  if (given.segments && !options.segments && rig.bendyBones.size > 0) {
    const message = `\`segments\` was turned off, since joints for the B-Bones would not fit in ${maxBones} bones.`;
    issues.add("FIELD_IGNORED", message, { severity: "info" });
  }
  const { scene, edit } = exportScene(loaded, planExport(loaded, options, limits), options, limits, progress);
  reportSmdOmissions(rig, scene, issues);

  const model = { source: rig, scene, baked: edit.result, compiler, issues };
  const hitboxes = modelHitboxes(model, edit.moments, progress);
  const { stem, qc, smds } = writeQc(model, hitboxes.boxes, options.name ?? "model", limits);
  if (hitboxes.boxes.length > 0) issues.add("HITBOXES_MEASURED", describeFit(hitboxes));
  else issues.add("NO_HITBOXES", "No bone moves a vertex, so the QC has no hitboxes and no ragdoll.");
  const report = editReport(edit, options, limits);
  const lines = [`Files beside the QC: ${smds.map(({ name }) => name).join(", ")}`];
  const advice =
    given.meters_per_unit !== undefined || statesUnit(rig)
      ? `It was converted to units of ${given.meters_per_unit ?? 0.0254} m, which \`meters_per_unit\` sets.`
      : "The rig states no unit, so its numbers were kept. For a rig in metres, set meters_per_unit=0.0254.";
  lines.push(`The model is ${figure(tolerancesOf(edit.result).size)} units across, and a player is 72 tall. ${advice}`);
  return { kind: "file", bytes: qc, mediaType: "text/plain", extension: "qc", stem, companions: smds, report, lines };
}
