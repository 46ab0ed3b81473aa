// What an engine would make of the file, beyond what its format's rules give.
import { TARGETS, type TargetOptions } from "../../../../schemas/targets.js";
import { IssueList } from "../../../core/issues/issue-list.js";
import { lengthText } from "../../../core/issues/lengths.js";
import { inFile } from "../../../core/issues/refusal.js";
import { counted, figure, quote } from "../../../core/issues/wording.js";
import { longestAxis } from "../../../core/math/axes.js";
import { atMoment, momentDetails } from "../../../core/model/moment.js";
import type { Moment } from "../../../core/model/motion.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { influenceCounts } from "../../../runtime/skin/vertex-weights.js";
import { withImportLimits } from "../../checks/importers/report-import.js";
import { scopeOfMoments } from "../../checks/scope.js";
import { checkTarget, hasTarget } from "../../checks/targets/check-target.js";
import type { Pairing } from "../../pairing/pairing.js";
import { spread } from "../../pairing/spread.js";
import { whyUnseen } from "./meshes.js";

/** These checks only estimate a loss, so a spread of the frames is enough. */
const MOMENTS_TRIED = 200;

export function reportHidden({ original, files, meshes, bones, roles, clips }: Pairing, issues: IssueList): void {
  const played = new Set(clips.map(({ clip }) => clip.name));
  const shown = meshes.filter(({ pairs }) =>
    pairs.some(({ source }) => !whyUnseen(source) && !source.entry.hide_render),
  );
  // A character that Blender's open scene excludes need not be in the export's default scene.
  const joints = original.document.armature.excluded ? [] : bones.filter(({ bone }) => roles[bone] !== "control");
  const names = {
    mesh: new Set(shown.map(({ mesh }) => mesh.name)),
    bone: new Set(joints.map(({ joint }) => files.rig.skeleton.bones[joint].name)),
  };
  for (const { kind, name, reason, clip } of files.hidden ?? []) {
    // A joint that is not drawn still moves its skin.
    const matters = names[kind].has(name) && (kind === "mesh" || reason === "outside-scene");
    if (!matters || (clip !== undefined && !played.has(clip))) continue;
    const state =
      reason === "invisible"
        ? `is hidden${clip === undefined ? "" : ` in ${quote(clip)}`}`
        : "is not in the scene that a viewer opens";
    const message = `The export's ${kind === "mesh" ? "mesh" : "joint"} ${quote(name)} ${state}.`;
    issues.add("NOT_IN_SCENE", message, { file: files.file, [kind]: name, action: clip }, `${kind} ${reason}`);
  }
}

/** An engine that does not divide by the sum of the weights scales the vertex's place in the world by that sum. */
export function reportWeightSums(
  { files, meshes, moments, exportToWorld, tolerances }: Pairing,
  issues: IssueList,
): void {
  const { tolerance, unit } = tolerances;
  const player = new Evaluator(files.rig);
  for (const { mesh } of files.format.playsRawWeights ? meshes : []) {
    const sums = files.weightSums?.get(mesh.name) ?? new Float32Array(0);
    const vertices = [...sums.keys()].filter((vertex) => Math.abs(sums[vertex] - 1) > 1e-5);
    let worst = { error: 0, vertex: 0, moment: {} as Moment };
    for (const [moment, exportMoment] of vertices.length > 0 ? spread(moments, MOMENTS_TRIED) : []) {
      player.evaluate(exportMoment);
      const { positions } = player.skin(mesh.index, exportToWorld);
      for (const vertex of vertices) {
        const error = Math.abs(sums[vertex] - 1) * Math.hypot(...positions.subarray(3 * vertex, 3 * vertex + 3));
        if (error > worst.error) worst = { error, vertex, moment };
      }
    }
    const { error, vertex, moment } = worst;
    if (error <= tolerance) continue;
    const message = `In the export's ${quote(mesh.name)}, the weights of ${counted(vertices.length, "vertex", "vertices")} do not sum to 1. Those of vertex ${vertex} sum to ${figure(sums[vertex])}, so an engine that does not normalise them puts it ${lengthText(error, unit)} off${atMoment(moment)}.`;
    const place = { file: files.file, mesh: mesh.name, vertex, vertices, ...momentDetails(moment), scope: [mesh.name] };
    issues.add("WEIGHT_SUM", message, { severity: "error", ...place, error, tolerance });
  }
}

/** The joints of the skins and those that stand for a bone, with the nodes between them. */
function jointsOf({ skeleton, meshes }: Rig, paired: Int32Array): Set<number> {
  const joints = new Set([...paired, ...meshes.flatMap(({ groupBones }) => [...groupBones])]);
  joints.delete(NONE);
  const isBelowJoint: boolean[] = [];
  for (const [bone, parent] of skeleton.parents.entries())
    isBelowJoint[bone] = joints.has(parent) || isBelowJoint[parent];
  for (let bone = skeleton.count - 1; bone >= 0; bone--) {
    if (joints.has(bone) && isBelowJoint[bone]) joints.add(skeleton.parents[bone]);
  }
  return joints;
}

/** The file is held to the target. Without one, a format that is itself a target warns of weights that few engines read. */
export function reportTarget(all: readonly Pairing[], options: TargetOptions, issues: IssueList): void {
  const [{ files, tolerances, jointOf, exportToWorld }] = all;
  const [meshes, moments] = [all.flatMap((each) => each.meshes), all.flatMap((each) => each.moments)];
  const isAsked = hasTarget(options);
  const own = TARGETS.find((target) => target === files.format.name);
  const isCrowded = (): boolean =>
    meshes.some(({ mesh }) => influenceCounts(files.rig, mesh).some((count) => count > 4));
  if (!isAsked && !(own && isCrowded())) return;
  const { rig } = files;
  const played = (isAsked ? moments : spread(moments, MOMENTS_TRIED)).map(([, moment]) => moment);
  const found = new IssueList();
  const limited = isAsked ? withImportLimits(options, files.modelFiles?.[0]) : { target: own };
  const file = {
    joints: jointsOf(rig, jointOf),
    isSmd: files.format.name === "smd",
    scale: longestAxis(exportToWorld),
  };
  checkTarget(new Evaluator(rig), scopeOfMoments(played), limited, tolerances, found, file);
  const relevant = found.toArray().filter(({ code }) => isAsked || code === "TOO_MANY_INFLUENCES");
  issues.addAll(relevant.map((issue) => inFile(issue, files.file ?? "export")));
}
