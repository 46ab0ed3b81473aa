// A source rig and its glTF files in; those files with the wanted side of their difference written, and a report, out.

import type { RepairOptions } from "../../../schemas/repair.js";
import type { Report } from "../../../schemas/report.js";
import { gltfProfileOf } from "../../../schemas/steps.js";
import { isCorrectiveName } from "../../assets/bake/skin-fit/correctives.js";
import { FIT_SHARE } from "../../assets/bake/skin-fit/fit-skins.js";
import type { InputFile } from "../../assets/document/parts.js";
import { isImportSettings } from "../../assets/formats/import-settings.js";
import type { Code } from "../../core/issues/codes.js";
import type { Issue } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Motion } from "../../core/model/motion.js";
import { influenceCounts } from "../../runtime/skin/vertex-weights.js";
import { loadExport } from "../pairing/join-files.js";
import type { Pairing } from "../pairing/pairing.js";
import { AllowList } from "../verify/allow.js";
import { missingActions } from "../verify/export/clips.js";
import { verifyExport } from "../verify/export/verify-export.js";
import { startMending } from "./clips.js";
import { Draft, type RepairSettings } from "./draft.js";
import { decompress } from "./gltf/plain.js";
import { mendMorphTracks } from "./morph-tracks.js";
import { nodeGoals, TrackMender } from "./node-tracks.js";
import {
  missesBound,
  type RepairRequest,
  refusal,
  refusalFor,
  repairReport,
  unmendable,
  type Written,
} from "./report.js";
import { addSegments, mendSkins } from "./skins.js";
import { mendVertices } from "./vertices.js";

/** These faults show only once larger ones are gone. */
const HIDDEN_BY_OTHERS: readonly Code[] = ["CLIP_LONGER", "BETWEEN_FRAMES"];

/** `verify`, with `max_error` as its tolerance. What an engine's importer does is no fault of the file that was given. */
async function check(request: RepairRequest, given: readonly InputFile[], isResult: boolean, skipsCauses = true) {
  const { rigs, limits, progress } = request;
  const { max_error, max_influences, target, ...others } = request.options;
  const options = {
    ...others,
    tolerance: max_error ?? others.tolerance,
    ...(isResult && target && { target, max_influences }),
  };
  const files = await loadExport(given, { fps: options.fps ?? rigs[0].rig.fps }, limits);
  const why = `Only glTF and GLB files can be repaired, and this export is ${files.format.label}.`;
  if (files.format.name !== "gltf") throw refusal(why, [], files, request.source);
  return { files, ...verifyExport({ rigs, files, options, limits, progress, skipsCauses }) };
}

type Checked = Awaited<ReturnType<typeof check>>;

/** Each step starts from the file as the one before left it, and changes only what is still over the bound. */
function mend(draft: Draft, pairing: Pairing, added: Motion[], issues: readonly Issue[]): void {
  const mending = startMending(draft, pairing, added, issues);
  const goals = nodeGoals(mending);
  const meshes = mendSkins(mending, addSegments(mending, goals));
  const clips = new TrackMender(mending, goals, meshes).run();
  mendMorphTracks(mending, meshes);
  const replacesWeights = issues.some(({ code, severity }) => code === "WEIGHT_MISMATCH" && severity === "error");
  mendVertices({ ...mending, clips }, meshes, replacesWeights);
}

function needsMending({ report, pairings, files }: Checked, options: RepairOptions): boolean {
  const { maxInfluences } = gltfProfileOf(options);
  const meshes = pairings.flatMap((pairing) => pairing.meshes.map(({ mesh }) => mesh));
  const isCrowded = (mesh: Mesh): boolean => influenceCounts(files.rig, mesh).some((count) => count > maxInfluences);
  return !report.ok || missesBound(report, options) || meshes.some(isCrowded);
}

function settingsFor({ askedTolerance, tolerances, files }: Pairing, request: RepairRequest): RepairSettings {
  const { options, limits, progress } = request;
  const { flatten, segments } = options;
  const engine = gltfProfileOf(options);
  const own = files.rig.meshes.map(
    ({ shapeKeys }) => shapeKeys.slice(1).filter(({ name }) => !isCorrectiveName(name)).length,
  );
  const maxMorphs = Math.max(0, Math.min(options.max_morphs, engine.maxMorphs - Math.max(0, ...own)));
  const bound = FIT_SHARE * askedTolerance;
  return { ...engine, bound, size: tolerances.size, maxMorphs, flatten, segments, limits, progress };
}

/** `issues` are the faults that are known. The draft is let go before the result is read back, which halves the memory. */
async function write(request: RepairRequest, before: Checked, issues: readonly Issue[]): Promise<Written> {
  const { options } = request;
  const { pairings } = before;
  const draft = new Draft(before.files, settingsFor(pairings[0], request));
  const allowed = new AllowList(options.allow, before.report);
  const isWanted = ({ name }: Motion): boolean => !allowed.entryFor("ACTION_MISSING", [name], undefined);
  for (const pairing of needsMending(before, options) ? pairings : []) {
    draft.settings = settingsFor(pairing, request);
    mend(draft, pairing, missingActions(pairing, pairings).filter(isWanted), issues);
  }
  for (const animation of draft.animations.values()) await animation.retime();
  for (const file of draft.files) {
    const message = `Wrote ${quote(file.given.name ?? "the file")} without the extensions that engines lack or read only in part.`;
    if (await decompress(file, gltfProfileOf(options))) draft.record({ kind: "decompressed", message });
  }
  const files = draft.files.map((file) => file.finish(options.format === "gltf" ? "gltf" : "glb"));
  return { files, changes: draft.changes, issues: draft.issues, settings: draft.settings };
}

export async function repairFiles(request: RepairRequest): Promise<Pick<Written, "files"> & { report: Report }> {
  const before = await check(request, request.files, false);
  if (unmendable(before).length > 0)
    throw refusalFor(await check(request, request.files, false, false), request.source);
  const attempt = async (issues: readonly Issue[]) => {
    const written = await write(request, before, issues);
    const { files } = written;
    if (!request.options.target && files.every(({ isGiven }) => isGiven)) return { written, after: before.report };
    const beside = request.files.filter(
      (file) => isImportSettings(file) || (file.name && files.every(({ name }) => name !== file.name)),
    );
    return { written, after: (await check(request, [...files, ...beside], true)).report };
  };
  const first = await attempt(before.report.issues);
  const hidden = first.after.issues.filter(
    ({ code, severity }) => severity === "error" && HIDDEN_BY_OTHERS.includes(code),
  );
  const { written, after } = hidden.length > 0 ? await attempt([...before.report.issues, ...hidden]) : first;
  return { files: written.files, report: repairReport(before.report, written, after, request) };
}
