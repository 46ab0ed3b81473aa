// What a repair says: why it refuses a file, or what it changed and what that gained.
import type { Limits } from "../../../schemas/limits.js";
import type { RepairOptions } from "../../../schemas/repair.js";
import type { Change, RepairSummary } from "../../../schemas/repair-report.js";
import type { Report } from "../../../schemas/report.js";
import { siblingsAt } from "../../assets/formats/gltf/read/buffers.js";
import { outsidePaths, splitGltf } from "../../assets/formats/gltf/read/container.js";
import { SourceFile } from "../../assets/formats/source-file.js";
import type { Code } from "../../core/issues/codes.js";
import { type Issue, IssueList } from "../../core/issues/issue-list.js";
import { inWorldUnits } from "../../core/issues/lengths.js";
import { Refusal, refusalOf } from "../../core/issues/refusal.js";
import { figure, quoteAll } from "../../core/issues/wording.js";
import { FinalPoses } from "../pairing/final-poses.js";
import type { Pairing } from "../pairing/pairing.js";
import type { CheckedExport } from "../verify/export/verify-export.js";
import { reportOf } from "../verify/report.js";
import type { Draft } from "./draft.js";

/** The errors that an edit of skin or motion can take away. */
const MENDABLE = new Set<Code>([
  "POSE_MISMATCH",
  "OBJECT_MISMATCH",
  "VERTEX_MISMATCH",
  "ACTION_MISSING",
  "CLIP_SHORTER",
  "CLIP_LONGER",
  "BETWEEN_FRAMES",
  "WEIGHT_SUM",
  "WEIGHT_MISMATCH",
  "TOO_MANY_INFLUENCES",
]);

/** Correctives can follow a modifier that changes a mesh only as it moves, if every frame of that was recorded. */
function hasFinalPoses(pairing: Pairing, name: string | undefined): boolean {
  const mesh = pairing.source.rig.meshes.find((each) => each.name === name);
  const finalPoses = new FinalPoses(pairing);
  return mesh !== undefined && pairing.moments.every(([moment]) => finalPoses.offsetsAt(mesh.index, moment));
}

export function unmendable({ report, pairings }: CheckedExport): Issue[] {
  const isMendable = ({ code, mesh }: Issue): boolean =>
    code === "MODIFIER_MISMATCH" ? pairings.some((pairing) => hasFinalPoses(pairing, mesh)) : MENDABLE.has(code);
  return report.issues.filter((issue) => issue.severity === "error" && !isMendable(issue));
}

export function refusalFor(checked: CheckedExport): Refusal {
  const faults = unmendable(checked);
  const causes = checked.report.causes.filter(({ code }) => code === "MODIFIERS_NOT_APPLIED");
  const reasons = [faults[0].message, ...causes.map(({ message, fix }) => `${message} ${fix}`)];
  const message = `No edit of skin or motion can mend this export. ${reasons.join(" ")}`;
  return new Refusal([...refusalOf("CANNOT_REPAIR", message).issues, ...faults]);
}

/** How far the file is from the rig. While vertices are off, they are what shows, and not the joints that move them. */
export function largestError({ issues, max_error, tolerance }: Report): number {
  const counts = ({ code, severity }: Issue): boolean =>
    severity === "error" && (code !== "POSE_MISMATCH" || max_error.vertex <= tolerance);
  return issues.filter(counts).reduce((most, { error = 0 }) => Math.max(most, error), max_error.vertex);
}

function adviceOf(after: Report, { changes }: Draft, { max_morphs, flatten, segments }: RepairOptions): string {
  const hasPoseError = after.issues.some(({ code, severity }) => code === "POSE_MISMATCH" && severity === "error");
  const isCapped =
    max_morphs < 2 || changes.some(({ error_by_morphs }) => (error_by_morphs?.at(-1)?.morphs ?? 0) >= max_morphs - 1);
  const ways = [
    isCapped && "a larger max_morphs",
    !flatten && (hasPoseError || isCapped) && "flatten for joints that shear",
    !segments && isCapped && "segments for B-Bones",
  ].filter(Boolean);
  return ways.length > 0 ? ` Try ${ways.join(", or ")}.` : "";
}

function ownIssues(after: Report, draft: Draft, options: RepairOptions): Issue[] {
  const issues = new IssueList();
  const [error, tolerance] = [largestError(after), inWorldUnits(options.max_error ?? after.tolerance, after)];
  // A difference that `allow` accepts is over the tolerance too.
  const isAccepted = after.ok && error > after.tolerance;
  if (error > tolerance && !isAccepted) {
    const message = `The best file that was found is ${figure(error)} from the rig, and the bound is ${figure(tolerance)}.${adviceOf(after, draft, options)}`;
    issues.add("BOUND_EXCEEDED", message, { error, tolerance });
  }
  return [...issues.toArray(), ...draft.issues.toArray()];
}

function filesOutside(paths: readonly string[]): Issue[] {
  const issues = new IssueList();
  const message = `The file names ${quoteAll(paths, 3)} by a relative path, so it works only in the original's folder.`;
  if (paths.length > 0) issues.add("FILES_OUTSIDE", message);
  return issues.toArray();
}

export interface Repaired {
  readonly bytes: Uint8Array;
  /** The verdict on those bytes. */
  readonly after: Report;
  /** A file that was passed through has none. */
  readonly draft?: Draft;
}

/** The verdict on the repaired file, with the changes. */
export function repairReport(
  before: Report,
  given: readonly SourceFile[],
  { bytes, after, draft }: Repaired,
  { options, limits }: { options: RepairOptions; limits: Limits },
): Report {
  const { json } = splitGltf(new SourceFile({ content: bytes }, limits));
  const outside = [...outsidePaths(json, "buffers"), ...outsidePaths(json, "images")];
  const leftOutside = outside.flatMap((path) => siblingsAt(path, given));
  const own = reportOf(
    { issues: [...(draft ? ownIssues(after, draft, options) : []), ...filesOutside(outside)], dimensions: after },
    options,
  );
  // `verify` gives no distance for a mesh that matches its recorded final poses, so the fit's own counts too.
  const fitted =
    draft?.changes.flatMap(({ kind, error_after = 0 }) => (kind === "correctives" ? error_after : [])) ?? [];
  const all = [...own.issues, ...after.issues];
  return {
    ...after,
    ok: after.ok && own.ok,
    issues: [
      ...all.filter(({ severity }) => severity === "error"),
      ...all.filter(({ severity }) => severity !== "error"),
    ],
    repair: {
      changes: draft?.changes ?? [],
      error_before: largestError(before),
      error_after: Math.max(largestError(after), ...fitted),
      bytes_before: given.reduce((sum, file) => sum + (leftOutside.includes(file) ? 0 : file.bytes.length), 0),
      bytes_after: bytes.length,
    },
  };
}

const signedBytes = (bytes: number): string =>
  `${bytes < 0 ? "−" : "+"}${Math.abs(bytes).toLocaleString("en-US")} bytes`;
const MOST_CURVE_POINTS = 8;

function changeLines({ message, error_before, error_after = 0, bytes, error_by_morphs = [] }: Change): string[] {
  const gain = error_before === undefined ? "" : `error ${figure(error_before)} → ${figure(error_after)}, `;
  const step = Math.ceil(error_by_morphs.length / MOST_CURVE_POINTS);
  const points = error_by_morphs.filter((_, index) => index % step === 0 || index === error_by_morphs.length - 1);
  const curve = points.map(({ morphs, error }) => `${morphs}: ${figure(error)}`).join(", ");
  return [
    `${message} (${gain}${signedBytes(bytes)})`,
    ...(curve ? [`  Error by number of correctives: ${curve}`] : []),
  ];
}

/** The summary, for a person. */
export function summaryLines({
  changes,
  error_before,
  error_after,
  bytes_before,
  bytes_after,
}: RepairSummary): string[] {
  if (changes.length === 0) return ["Nothing was changed."];
  const sizes = [bytes_before, bytes_after].map((bytes) => bytes.toLocaleString("en-US")).join(" → ");
  return [
    ...changes.flatMap(changeLines),
    `In all: error ${figure(error_before)} → ${figure(error_after)}, ${sizes} bytes.`,
  ];
}
