import type { Limits } from "../../../schemas/limits.js";
import type { RepairOptions } from "../../../schemas/repair.js";
import type { Change } from "../../../schemas/repair-report.js";
import type { Report } from "../../../schemas/report.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { InputFile } from "../../assets/document/parts.js";
import { moreMorphs, reportBound } from "../../assets/edit/findings.js";
import type { LoadedFiles } from "../../assets/formats/load-files.js";
import { REPAIRABLE } from "../../core/issues/fixes.js";
import type { Issue, IssueList } from "../../core/issues/issue-list.js";
import { lengthText, type Unit } from "../../core/issues/lengths.js";
import { Refusal, refusalOf } from "../../core/issues/refusal.js";
import { quote, quoteAll, shellWord } from "../../core/issues/wording.js";
import { sumOf } from "../../core/math/lists.js";
import type { Progress } from "../../core/model/progress.js";
import { FinalPoses } from "../pairing/final-poses.js";
import type { Pairing } from "../pairing/pairing.js";
import { spread } from "../pairing/spread.js";
import { MISMATCHES } from "../verify/allow.js";
import type { CheckedExport } from "../verify/export/verify-export.js";
import { errorsFirst, isError, reportOf } from "../verify/report.js";
import type { RepairSettings } from "./draft.js";
import type { FinishedFile } from "./gltf/gltf-file.js";

export interface RepairRequest {
  /** One for each armature. */
  readonly rigs: readonly LoadedRig[];
  /** The name of their file. */
  readonly source: string | undefined;
  /** A model and any files of animations: each a GLB, or a glTF with its buffers. */
  readonly files: readonly InputFile[];
  readonly options: RepairOptions;
  readonly limits: Limits;
  readonly progress: Progress | undefined;
}

/** What one attempt made. */
export interface Written {
  /** The model comes first. */
  readonly files: readonly FinishedFile[];
  readonly changes: Change[];
  readonly issues: IssueList;
  readonly settings: RepairSettings;
}

/** Correctives can follow a modifier that changes a mesh only as it moves, if every frame of that was recorded. */
function hasFinalPoses(pairing: Pairing, name: string | undefined): boolean {
  const mesh = pairing.source.rig.meshes.find((each) => each.name === name);
  const moments = pairing.moments.map(([moment]) => moment);
  return mesh !== undefined && new FinalPoses(pairing).isRecorded(mesh.index, moments);
}

export function unmendable({ report, pairings }: CheckedExport): Issue[] {
  const isMendable = ({ code, mesh }: Issue): boolean =>
    code === "MODIFIER_MISMATCH" ? pairings.some((pairing) => hasFinalPoses(pairing, mesh)) : REPAIRABLE.has(code);
  return report.issues.filter((issue) => issue.severity === "error" && !isMendable(issue));
}

/** Names the command that makes a new export, which is what mends such a file. */
export function refusal(
  why: string,
  faults: readonly Issue[],
  { file, format }: LoadedFiles,
  source?: string,
): Refusal {
  const blend = source?.toLowerCase().endsWith(".blend") ? shellWord(source, "FILE.blend") : "FILE.blend";
  const fix = `Run \`rigproof export ${blend} -o ${shellWord(file ?? "", `FILE.${format.extensions[0]}`)}\`.`;
  const { issues } = refusalOf("CANNOT_REPAIR", `${why} A new export mends it. ${fix}`, { file });
  return new Refusal([...issues, ...faults]);
}

export function refusalFor(checked: CheckedExport & { files: LoadedFiles }, source?: string): Refusal {
  const faults = unmendable(checked);
  const causes = checked.report.causes.filter(({ code }) => code === "MODIFIERS_NOT_APPLIED");
  const reasons = [faults[0], ...causes].map(({ message }) => message).join(" ");
  return refusal(`No edit of skin or motion can mend this export. ${reasons}`, faults, checked.files, source);
}

/** The errors that are a distance from the rig, which `BOUND_EXCEEDED` stands for. */
const isDistance = ({ code, severity }: Issue): boolean =>
  severity === "error" && (MISMATCHES.includes(code) || code === "MODIFIER_MISMATCH");

/** How far the file is from the rig. While vertices are off, they are what shows, and not the joints that move them. */
function largestError({ issues, max_error: { vertex }, tolerance }: Report): number {
  const errors = vertex <= tolerance ? issues.filter(isError) : [];
  return Math.max(vertex, ...errors.map(({ error = 0 }) => error));
}

/** `verify` allows a file its own rounding, and what `allow` accepts. A `max_error` that was asked for leaves only the latter. */
export function missesBound(report: Report, { max_error }: RepairOptions): boolean {
  const isStrict = max_error !== undefined && report.ok && !report.issues.some(({ allow }) => allow);
  return report.issues.some(isDistance) || (isStrict && report.max_error.vertex > report.tolerance);
}

function boundIssue(after: Report, { changes, settings, issues }: Written, rigs: readonly LoadedRig[]): void {
  const { maxMorphs, maxInfluences, flatten, segments } = settings;
  const curve = changes.findLast(({ error_by_morphs }) => error_by_morphs)?.error_by_morphs ?? [];
  const isCapped = maxMorphs < 2 || (curve.at(-1)?.morphs ?? 0) >= maxMorphs - 1;
  const errors = after.issues.filter(isDistance);
  const ways = [
    isCapped && moreMorphs(curve, settings.bound),
    isCapped && maxInfluences < 8 && changes.some(({ kind }) => kind === "weights") && "raise `max_influences`",
    !flatten && after.issues.some(({ code }) => code === "POSE_MISMATCH") && "turn on `flatten` for joints that shear",
    !segments && rigs.some(({ rig }) => rig.bendyBones.size > 0) && "turn on `segments` for B-Bones",
  ];
  const ofVertices = errors.filter(({ mesh }) => mesh !== undefined);
  const [worst] = (ofVertices.length > 0 ? ofVertices : errors).toSorted((a, b) => (b.error ?? 0) - (a.error ?? 0));
  const { mesh, vertex, bone, object, action, frame } = worst ?? {};
  // The report's tolerance is that of the largest armature, and a smaller one may be the one that is off.
  const isSmaller = largestError(after) <= after.tolerance;
  const [error = 0, bound = 0] = isSmaller ? [worst.error, worst.tolerance] : [largestError(after), after.tolerance];
  const what = `${quote(mesh ?? bone ?? object ?? "a vertex")} by ${lengthText(error, after.unit)}${action === undefined ? "" : ` in ${quote(action)} at frame ${frame}`}`;
  reportBound({ mesh, vertex, bone, object, action, frame, error }, what, bound, ways, after, issues);
}

/** The verdict on the repaired files, with the changes. A miss of the bound is one error, whatever shows it. */
export function repairReport(before: Report, written: Written, after: Report, request: RepairRequest): Report {
  const { options, rigs } = request;
  const { files, issues, changes } = written;
  const outside = files.flatMap((file) => file.outside);
  const message = `The file names ${quoteAll(outside, 3)} by a relative path, so it works only in the original's folder.`;
  if (outside.length > 0) issues.add("FILES_OUTSIDE", message);
  if (missesBound(after, options)) boundIssue(after, written, rigs);
  const own = reportOf({ issues: issues.toArray(), dimensions: after }, options).issues;
  const hasBoundIssue = own.some(({ code }) => code === "BOUND_EXCEEDED");
  const all = [...own, ...after.issues.filter((issue) => !(hasBoundIssue && isDistance(issue)))];
  return {
    ...after,
    ok: !all.some(isError),
    issues: errorsFirst(all),
    repair: {
      changes,
      error_before: largestError(before),
      error_after: largestError(after),
      bytes_before: sumOf(files, ({ bytesBefore }) => bytesBefore),
      bytes_after: sumOf(files, ({ content }) => content.length),
    },
  };
}

const signedBytes = (bytes: number): string =>
  `${bytes < 0 ? "−" : "+"}${Math.abs(bytes).toLocaleString("en-US")} bytes`;
const MOST_CURVE_POINTS = 8;

function changeLines(change: Change, unit: Unit): string[] {
  const { message, error_before, error_after = 0, bytes, error_by_morphs = [] } = change;
  const gain =
    error_before === undefined ? "" : `error ${lengthText(error_before, unit)} → ${lengthText(error_after, unit)}, `;
  const curve = spread(error_by_morphs, MOST_CURVE_POINTS).map(
    ({ morphs, error }) => `${morphs}: ${lengthText(error, unit)}`,
  );
  return [
    `${message} (${gain}${signedBytes(bytes)})`,
    ...(curve.length > 0 ? [`  Error by number of correctives: ${curve.join(", ")}`] : []),
  ];
}

/** The summary, for a person. */
export function summaryLines({ repair, unit }: Report): string[] {
  if (!repair?.changes.length) return ["Nothing was changed."];
  const sizes = [repair.bytes_before, repair.bytes_after].map((bytes) => bytes.toLocaleString("en-US")).join(" → ");
  const errors = [repair.error_before, repair.error_after].map((error) => lengthText(error, unit)).join(" → ");
  return [...repair.changes.flatMap((change) => changeLines(change, unit)), `In all: error ${errors}, ${sizes} bytes.`];
}
