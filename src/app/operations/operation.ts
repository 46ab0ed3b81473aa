// What a row of the table of operations is. The routes, the CLI, the workers and OpenAPI know only this.
import type { z } from "zod";
import type { Limits } from "../../../schemas/limits.js";
import type { ReportOptions } from "../../../schemas/options.js";
import type { PoseReply } from "../../../schemas/replies.js";
import type { Report } from "../../../schemas/report.js";
import type { LoadedRig } from "../../assets/document/load.js";
import type { PartSpec, Parts } from "../../assets/document/parts.js";
import { loadRigFile } from "../../assets/formats/load-files.js";
import { refuse } from "../../core/issues/refusal.js";
import type { Progress } from "../../core/model/progress.js";

/** Poses that are computed when asked for, in any order, so that memory does not grow with their number. */
export interface PoseSeries {
  readonly frames: readonly number[];
  /** The pose's typed arrays are overwritten by the next call. Throws a Refusal if it is not finite. */
  poseAt(index: number): PoseReply;
  /** It does not depend on which poses were asked for. */
  report(): Report;
}

interface Reported {
  readonly report: Report;
  /** What was done, for a person. If there are any, the command line prints the report with them. */
  readonly lines?: readonly string[];
}

export interface FileOutcome extends Reported {
  readonly kind: "file";
  readonly bytes: Uint8Array;
  readonly mediaType: string;
  readonly extension: string;
  /** Files that belong beside this one, under names without a folder. Over HTTP, they all go in one zip. */
  readonly companions?: readonly { readonly name: string; readonly bytes: Uint8Array }[];
  /** This file's name in that zip, without its extension. */
  readonly stem?: string;
}

export const ZIP = "application/zip";

/** Data to encode as JSON or CBOR. The report is already within it. */
export type ValueOutcome<Value = object> = Reported & { readonly kind: "value"; readonly value: Value };

export type Outcome = ValueOutcome | { readonly kind: "series"; readonly series: PoseSeries } | FileOutcome;

export interface Operation<Options extends ReportOptions = ReportOptions> {
  /** The route is `POST /v1/<name>`, and the command `rigproof <name>`. */
  readonly name: string;
  readonly summary: string;
  readonly description: string;
  readonly options: z.ZodObject & z.ZodType<Options>;
  /** A plain body is the first of them. */
  readonly parts: readonly PartSpec[];
  /** Of the JSON reply. */
  readonly reply: z.ZodType;
  /** Whether the reply can be streamed, a pose at a time. */
  readonly streams?: true;
  /** The media types of the files that it can reply with. */
  readonly files?: readonly string[];
  /** Throws a Refusal for input that cannot be evaluated. `strict` is the caller's to apply. */
  run(parts: Parts, options: Options, limits: Limits, progress?: Progress): Outcome | Promise<Outcome>;
}

export const RIG_PART: PartSpec = { name: "rig", description: "A rig document.", holds: "rig" };

export function loadRigPart(parts: Parts, limits: Limits): LoadedRig {
  return loadRigFile(parts.rig?.[0] ?? refuse("INVALID_PARTS", 'The part "rig" is missing.'), limits);
}

export const RIGS_PART: PartSpec = {
  ...RIG_PART,
  description: "A rig document, or one for each armature of the export.",
  repeats: true,
};

/** One for each file of the part `rig`. */
export const loadRigs = (parts: Parts, limits: Limits): LoadedRig[] =>
  parts.rig?.length ? parts.rig.map((file) => loadRigPart({ rig: [file] }, limits)) : [loadRigPart(parts, limits)];
