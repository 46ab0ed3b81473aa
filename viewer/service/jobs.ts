// The page's jobs, done with the service's public operations.
import type { RigReply } from "../../schemas/replies.js";
import type { Report } from "../../schemas/report.js";
import { fromBase64 } from "../../src/assets/document/base64.js";
import { REPAIRABLE } from "../../src/core/issues/fixes.js";
import type { Issue } from "../../src/core/issues/issue-list.js";
import { Refusal } from "../../src/core/issues/refusal.js";
import { type Call, EXPORT_OPTIONS, liveSource, type Options, pickOptions } from "../data/live-source.js";
import type { PoseSource } from "../data/source.js";
import type { Remedied } from "../data/watched-files.js";
import { exportedFiles, extensionOf, type Files, formatOf, type HeldFile, namesOf, withRole } from "../state/files.js";
import {
  type CheckedFiles,
  type Event,
  type Inputs,
  inputsOf,
  type PageJob,
  type Remedy,
  type Repaired,
  type State,
} from "../state/state.js";
import { examine } from "./examine.js";

const ENGINE_OPTIONS = ["target", "max_bones", "max_influences"];
const REPORT_OPTIONS = ["tolerance", "allow", "deny"];

const listOf = (files: Files): string => namesOf(files).join(", ");

/** An export that has no rig is shown as the rig that it holds. */
async function sourceOfExport(call: Call, files: Files, given: Options): Promise<PoseSource> {
  const read = exportedFiles(files);
  const options = pickOptions(given, [...REPORT_OPTIONS, ...ENGINE_OPTIONS]);
  const { verification, ...rig } = await call<RigReply>("import", { file: read }, options);
  // What a rig document has no place for is still in the user's file.
  const report = { ...verification, issues: verification.issues.filter(({ code }) => code !== "DATA_DROPPED") };
  const source = await liveSource(call, { title: listOf(read), parts: { rig: [{ content: rig }] }, options, report });
  return { ...source, subject: { ...source.subject, checked: "export" } };
}

async function sourceOf(call: Call, { files, options: given }: Inputs): Promise<PoseSource> {
  const [rigs, exported] = [withRole(files, "rig"), exportedFiles(files)];
  if (rigs.length === 0) return sourceOfExport(call, files, given);
  const isPair = exported.length > 0;
  const parts = isPair ? { rig: rigs, export: exported } : { rig: rigs };
  const options = isPair
    ? given
    : pickOptions(given, [...REPORT_OPTIONS, ...ENGINE_OPTIONS, "action", "frame", "frames"]);
  const report = await call<Report>("verify", parts, options);
  // `verify` answers a file that it cannot read with a report, which then has no coverage.
  if (isPair && !report.coverage) throw new Refusal(report.issues, 422);
  const title = isPair ? `${listOf(rigs)} against ${listOf(exported)}` : listOf(rigs);
  return liveSource(call, { title, parts, options, report });
}

/** The page repairs one glTF, whose faults are all of skin or motion. */
export function canBeRepaired({ files, source }: CheckedFiles): boolean {
  const exports = withRole(files, "export");
  const isRepairable = ({ severity, code }: Issue): boolean =>
    severity !== "error" || REPAIRABLE.has(code) || code === "MODIFIER_MISMATCH";
  return exports.length === 1 && formatOf(exports[0]) === "gltf" && source.subject.report.issues.every(isRepairable);
}

/** The repaired file is checked as any other is, so that its verdict and the first one mean the same. */
async function checkedRepair(
  call: Call,
  made: Omit<Repaired, "source" | "options">,
  options: Options,
): Promise<Repaired> {
  return { ...made, options, source: await sourceOf(call, { files: made.files, options }) };
}

async function remedied(
  call: Call,
  { files, options }: Inputs,
  { operation, settings }: Remedy,
  format: string,
): Promise<Remedied> {
  const shared = { ...pickOptions(options, [...REPORT_OPTIONS, "target", "max_influences"]), ...settings };
  if (operation === "export") return call<Remedied>(operation, {}, { ...shared, format });
  const parts = { rig: withRole(files, "rig"), export: files.filter(({ role }) => role !== "rig") };
  const given = { ...pickOptions(options, EXPORT_OPTIONS), ...shared, format: "json" };
  const { glb, verification } = await call<{ glb: string; verification: Report }>(operation, parts, given);
  return { file: glb, verification };
}

async function repair(call: Call, inputs: Inputs, remedy: Remedy): Promise<Event> {
  const { files, options } = inputs;
  const [rigs, [model]] = [withRole(files, "rig"), withRole(files, "export")];
  const format = formatOf(model) === "fbx" ? "fbx" : "glb";
  const { file: base64, verification } = await remedied(call, inputs, remedy, format);
  const summary = verification.repair;
  if (remedy.operation === "repair" && summary?.changes.length === 0) return { type: "unchanged" };
  const extension = extensionOf(model.name) === "vrm" && remedy.operation === "repair" ? "vrm" : format;
  const name = model.name.replace(/(\.repaired)?\.\w+(\.gz)?$/i, `.repaired.${extension}`);
  const file: HeldFile = { name, content: new Blob([fromBase64(base64) ?? ""]), role: "export" };
  const repaired = await checkedRepair(call, { files: [...rigs, file], file, summary, issues: [] }, options);
  const reported = new Set(repaired.source.subject.report.issues.map(({ code }) => code));
  const issues = verification.issues.filter(({ code }) => !reported.has(code));
  return { type: "repaired", repaired: { ...repaired, issues } };
}

export async function runJob(call: Call, job: PageJob, state: State): Promise<Event> {
  if (job.kind === "examine") return examine(call, job.input, inputsOf(state).files);
  if (job.kind === "repair") return repair(call, job.of, job.input);
  const { files, options } = job.input;
  const comparison = { files, options, source: await sourceOf(call, job.input) };
  // A repair outlasts a change of options, and is judged by the new ones too.
  const kept = files === state.open?.files ? state.repaired : undefined;
  return { type: "checked", comparison, repaired: kept && (await checkedRepair(call, kept, options)) };
}
