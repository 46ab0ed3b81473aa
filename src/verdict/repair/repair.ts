// A source rig and its glTF files in; those files with the wanted side of their difference written, and a report, out.

import type { Report } from "../../../schemas/report.js";
import { gltfProfileOf } from "../../../schemas/steps.js";
import { isCorrectiveName } from "../../assets/bake/skin-fit/correctives.js";
import { FIT_SHARE } from "../../assets/bake/skin-fit/fit-skins.js";
import type { InputFile } from "../../assets/document/parts.js";
import { isImportSettings } from "../../assets/formats/import-settings.js";
import type { Code } from "../../core/issues/codes.js";
import type { Issue } from "../../core/issues/issue-list.js";
import { quote } from "../../core/issues/wording.js";
import type { Motion } from "../../core/model/motion.js";
import { influenceCounts } from "../../runtime/skin/vertex-weights.js";
import { Difference } from "../difference/difference.js";
import { loadExport } from "../pairing/join-files.js";
import type { Pairing } from "../pairing/pairing.js";
import { AllowList } from "../verify/allow.js";
import { missingActions } from "../verify/export/clips.js";
import { verifyExport } from "../verify/export/verify-export.js";
import { clipsToMend } from "./clips.js";
import type { RepairSettings } from "./draft.js";
import { Draft } from "./draft.js";
import { decompress } from "./gltf/plain.js";
import { mendMorphTracks } from "./morph-tracks.js";
import { mendNodeTracks, nodeGoals } from "./node-tracks.js";
import { missesBound, refusal, refusalFor, repairReport, unmendable } from "./report.js";
import type { RepairedFiles, RepairRequest } from "./request.js";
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
  if (files.format.name !== "gltf")
    throw refusal(
      `Only glTF and GLB files can be repaired, and this export is ${files.format.label}.`,
      [],
      files,
      request,
    );
  return { files, ...verifyExport({ rigs, files, options, limits, progress, skipsCauses }) };
}

/** Each step starts from the file as the one before left it, and changes only what is still over the bound. */
function mend(draft: Draft, difference: Difference, added: readonly Motion[], issues: readonly Issue[]): void {
  const clips = clipsToMend(draft, difference, added, issues);
  const goals = nodeGoals(draft, difference);
  const segments = addSegments(
    draft,
    difference,
    goals,
    clips.flatMap(({ moments }) => moments),
  );
  const meshes = mendSkins(draft, difference, segments);
  const worlds = mendNodeTracks(
    draft,
    difference,
    goals,
    clips,
    meshes.flatMap(({ joints }) => joints),
  );
  mendMorphTracks(draft, difference, clips, meshes);
  const replacesWeights = issues.some(({ code, severity }) => code === "WEIGHT_MISMATCH" && severity === "error");
  mendVertices(
    draft,
    difference.pairing,
    clips.map((clip, at) => ({ ...clip, worlds: worlds[at] })),
    meshes,
    replacesWeights,
  );
}

export async function repairFiles(request: RepairRequest): Promise<{ files: RepairedFiles; report: Report }> {
  const { options, limits, progress } = request;
  const before = await check(request, request.files, false);
  if (unmendable(before).length > 0) throw refusalFor(await check(request, request.files, false, false), request);
  const { pairings, files: exported } = before;
  const engine = gltfProfileOf(options);
  const container = options.format === "gltf" ? "gltf" : "glb";
  const isRight =
    !missesBound(before.report, options) &&
    before.report.ok &&
    pairings.every(({ meshes }) =>
      meshes.every(
        ({ mesh }) =>
          !mesh.modifier || influenceCounts(exported.rig, mesh).every((count) => count <= engine.maxInfluences),
      ),
    );
  const differences = isRight ? [] : pairings.map((pairing) => new Difference(pairing));
  const allowed = new AllowList(options.allow, before.report);
  const ownMorphs = exported.rig.meshes.map(
    ({ shapeKeys }) => shapeKeys.slice(1).filter(({ name }) => !isCorrectiveName(name)).length,
  );
  const maxMorphs = Math.max(0, Math.min(options.max_morphs, engine.maxMorphs - Math.max(0, ...ownMorphs)));

  const attempt = async (issues: readonly Issue[]) => {
    const { flatten, segments } = options;
    const settingsFor = ({ askedTolerance, tolerances: { size } }: Pairing): RepairSettings => ({
      ...engine,
      bound: FIT_SHARE * askedTolerance,
      size,
      maxMorphs,
      flatten,
      segments,
      limits,
      progress,
    });
    const draft = new Draft(exported, settingsFor(pairings[0]));
    for (const difference of differences) {
      draft.settings = settingsFor(difference.pairing);
      const missing = missingActions(difference.pairing, pairings);
      mend(
        draft,
        difference,
        missing.filter(({ name }) => !allowed.entryFor("ACTION_MISSING", [name], undefined)),
        issues,
      );
    }
    for (const animation of draft.animations.values()) await animation.retime();
    for (const file of draft.files) {
      if (await decompress(file, engine))
        draft.record({
          kind: "decompressed",
          message: `Decoded the compressed meshes of ${quote(file.name ?? "the file")}, so that engines read them whole.`,
        });
    }
    const files = draft.files.map((file) => ({ name: file.name, content: file.finish(container) }));
    const outside = request.files.filter(
      (file) => (!files.some(({ name }) => name === file.name) && file.name !== undefined) || isImportSettings(file),
    );
    const isSame = !options.target && draft.files.every((file, at) => file.isGiven(files[at].content));
    return {
      files,
      draft,
      after: isSame ? before.report : (await check(request, [...files, ...outside], true)).report,
    };
  };
  const first = await attempt(before.report.issues);
  const hidden = first.after.issues.filter(
    ({ code, severity }) => severity === "error" && HIDDEN_BY_OTHERS.includes(code),
  );
  const result = hidden.length > 0 ? await attempt([...before.report.issues, ...hidden]) : first;
  return { files: result.files, report: repairReport(before.report, result, request) };
}
