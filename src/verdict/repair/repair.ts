// A source rig and its glTF in; the glTF with the cheapest remedies that bring it within the bound, and a report, out.

import type { Limits } from "../../../schemas/limits.js";
import type { RepairOptions } from "../../../schemas/repair.js";
import type { Report } from "../../../schemas/report.js";
import { gltfProfileOf } from "../../../schemas/steps.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { InputFile } from "../../assets/document/parts.js";
import { isGlb } from "../../assets/formats/gltf/read/container.js";
import { SourceFile } from "../../assets/formats/source-file.js";
import { formatOf } from "../../assets/formats/table.js";
import type { Code } from "../../core/issues/codes.js";
import type { Issue } from "../../core/issues/issue-list.js";
import { refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import type { Progress } from "../../core/model/progress.js";
import { lengthOn } from "../../runtime/compare/tolerances.js";
import { influenceCounts } from "../../runtime/skin/vertex-weights.js";
import { loadExport } from "../pairing/join-files.js";
import type { Pairing } from "../pairing/pairing.js";
import { AllowList } from "../verify/allow.js";
import { missingActions } from "../verify/export/clips.js";
import { type CheckedExport, verifyExport } from "../verify/export/verify-export.js";
import { frameChoice } from "../verify/frames.js";
import { Draft } from "./draft.js";
import { ExportedModel } from "./exported-model.js";
import { TrackWriter } from "./gltf/animations.js";
import { type Container, GltfFile } from "./gltf/gltf-file.js";
import { restOf } from "./gltf/nodes.js";
import type { Goals } from "./goals.js";
import { goalsOf } from "./goals-of.js";
import { mendMorphTracks } from "./morph-tracks.js";
import { mendNodeTracks } from "./node-tracks.js";
import { largestError, type Repaired, refusalFor, repairReport, unmendable } from "./report.js";
import { addSegments } from "./segments.js";
import { mendSkins } from "./skins.js";
import { addClips, mendTimings } from "./timing.js";
import { mendVertices } from "./vertices.js";

export interface RepairRequest {
  /** One for each armature. */
  readonly rigs: readonly LoadedRig[];
  /** A GLB, or a glTF with its buffers. */
  readonly files: readonly InputFile[];
  readonly options: RepairOptions;
  readonly limits: Limits;
  readonly progress: Progress | undefined;
}

/** The fit aims at this share of the bound. The rest is for float32, in the file and in the engine. */
const AIM = 0.95;
const HIDDEN_BY_OTHERS: readonly Code[] = ["CLIP_LONGER", "BETWEEN_FRAMES"];

function sourceFiles({ files, limits }: RepairRequest): { model: SourceFile; siblings: SourceFile[] } {
  const all = files.map((file) => new SourceFile(file, limits));
  const [model, second] = all.filter(formatOf);
  const format = model && formatOf(model);
  if (format && format.name !== "gltf") {
    refuse("CANNOT_REPAIR", `Only glTF and GLB files can be repaired, and this export is ${format.label}.`, {
      file: model.name,
    });
  }
  if (second) refuse("INVALID_PARTS", "A repair takes one model with its buffers. Repair each file on its own.");
  return { model, siblings: all.filter((file) => file !== model) };
}

/** `verify`, with `max_error` as its tolerance. */
async function check(request: RepairRequest, given: readonly InputFile[], skipsCauses = true): Promise<CheckedExport> {
  const { rigs, limits, progress } = request;
  const { max_error, max_influences: _, ...others } = request.options;
  const options = { ...others, tolerance: max_error ?? others.tolerance };
  const files = await loadExport(given, { fps: options.fps ?? rigs[0].rig.fps }, limits);
  return verifyExport({ rigs, files, options, limits, progress, skipsCauses });
}

const hasTooManyWeights = ({ meshes, files }: Pairing, most: number): boolean =>
  meshes.some(({ mesh }) => mesh.modifier && influenceCounts(files.rig, mesh).some((count) => count > most));

/** glTF allows no animation without a channel, so an added clip that only holds the default pose keys one node. */
function fillEmptyClips(draft: Draft, { clips, nodes, meshes }: Goals): void {
  const { json } = draft.file;
  const { node } = nodes[0] ?? meshes[0] ?? { node: 0 };
  for (const { animation, action, seconds } of clips) {
    if (animation === undefined || json.animations[animation].channels.length > 0) continue;
    const { location } = restOf(json.nodes[node]);
    const values = new Float32Array(3 * seconds.length).map((_, at) => location[at % 3]);
    new TrackWriter(draft.file, animation).set(node, "translation", { seconds, values });
    draft.record({ kind: "clip", message: `Added the clip ${quote(action ?? "")}.`, action });
  }
}

/** Each remedy starts from the file as the one before left it, and changes only what is still over the bound. */
async function applyRemedies(draft: Draft, given: Goals, segments: boolean): Promise<void> {
  await draft.reload();
  const timed = await mendTimings(draft, given);
  const jointed = segments ? addSegments(draft, timed) : timed;
  mendSkins(draft, jointed);
  await draft.reload();
  const goals = addClips(draft, jointed);
  mendNodeTracks(draft, goals);
  mendMorphTracks(draft, goals);
  fillEmptyClips(draft, goals);
  await draft.reload();
  mendVertices(draft, goals);
}

export async function repairFile(request: RepairRequest): Promise<{ bytes: Uint8Array; report: Report }> {
  const { files, options, limits, progress } = request;
  const { max_morphs: maxMorphs, flatten } = options;
  const { maxInfluences } = gltfProfileOf(options);
  const max_error = lengthOn(request.rigs[0].rig, options.max_error);
  const container: Container = options.format === "gltf" ? "gltf" : "glb";
  const { model, siblings } = sourceFiles(request);
  const before = await check(request, files);
  if (unmendable(before).length > 0) throw refusalFor(await check(request, files, false));

  const meetsBound = (report: Report): boolean => report.ok && largestError(report) <= (max_error ?? Infinity);
  const isRight = meetsBound(before.report) && !before.pairings.some((each) => hasTooManyWeights(each, maxInfluences));
  const resultOf = (repaired: Repaired) => ({
    bytes: repaired.bytes,
    report: repairReport(before.report, [model, ...siblings], repaired, request),
  });
  const keepsContainer = isGlb(model.bytes) === (container === "glb");
  if (isRight && keepsContainer && model.bytes.length > 0)
    return resultOf({ bytes: model.bytes, after: before.report });

  const allowed = new AllowList(options.allow);
  const attempt = async (bound: number, issues: readonly Issue[]) => {
    const settings = { bound: AIM * bound, maxInfluences, maxMorphs, flatten, limits, progress };
    const { pairings } = before;
    const draft = new Draft(new GltfFile(model, siblings, limits), new ExportedModel(pairings[0].files), settings);
    for (const pairing of isRight ? [] : pairings) {
      const { framesOf } = frameChoice(pairing.original, {}, limits);
      const added = missingActions(pairing, pairings).filter(
        ({ name }) => !allowed.entryFor("ACTION_MISSING", [name], undefined),
      );
      await applyRemedies(draft, goalsOf(pairing, { framesOf, added, issues }), options.segments);
    }
    // A GLB that names images was made so on purpose, as where several models share them.
    if (container === "glb" && !keepsContainer) draft.file.embedImages(siblings);
    const bytes = draft.file.toBytes(container);
    return { bytes, draft, after: (await check(request, [{ name: model.name, content: bytes }])).report };
  };
  const first = await attempt(max_error ?? before.report.tolerance, before.report.issues);
  // Some faults show only once the larger ones are gone. And a quantised file, which is allowed its rounding, loses that
  // allowance for whatever was rewritten as floats.
  const { issues, tolerance } = first.after;
  const hasNewFault = issues.some(({ code, severity }) => severity === "error" && HIDDEN_BY_OTHERS.includes(code));
  const triesAgain = !meetsBound(first.after) && (hasNewFault || tolerance < first.draft.settings.bound);
  return resultOf(triesAgain ? await attempt(max_error ?? tolerance, [...before.report.issues, ...issues]) : first);
}
