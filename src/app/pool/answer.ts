// A worker's side of a request: bytes in, bytes out.
import { zipSync } from "fflate";
import type { Limits } from "../../../schemas/limits.js";
import type { Report } from "../../../schemas/report.js";
import { inflate } from "../../assets/document/decode/decode.js";
import { ByteWriter } from "../../assets/document/encode/byte-writer.js";
import { ENCODINGS } from "../../assets/document/encode/encodings.js";
import { partsOfBody, partsOfFiles } from "../../assets/document/envelope.js";
import type { PartSpec, Parts } from "../../assets/document/parts.js";
import { Refusal, refuse } from "../../core/issues/refusal.js";
import { encodeValue } from "../operations/encode-value.js";
import { type FileOutcome, type Outcome, type PoseSeries, ZIP } from "../operations/operation.js";
import { enforceStrict, problemOf } from "../operations/problem.js";
import { OPERATIONS } from "../operations/table.js";
import { digestOf, keptRig, withKeptRig } from "./kept-rigs.js";
import type { Answer, Batch, Bytes, FileDetails, Job, Pull } from "./messages.js";
import { filesOfForm, isForm } from "./multipart.js";
import type { Reservation } from "./reservation.js";

const MOST_SUMMARISED_CODES = 20;

/** Rejects only for a fault of ours. */
export async function answer(
  job: Job,
  secondary = false,
  memory?: Reservation,
): Promise<{ answer: Answer; series?: PoseSeries }> {
  const start = performance.now();
  try {
    const outcome = await run(job, memory);
    if (outcome.kind !== "series") return { answer: wholeAnswer(job, outcome) };
    const { series } = outcome;
    const milliseconds = performance.now() - start;
    const report = secondary ? undefined : series.report();
    if (report) enforceStrict(report, job.options);
    const { opening, closing } = ENCODINGS[job.replyType];
    const poses = series.frames.length;
    const ends = { opening: opening(poses), closing: report ? closing(report) : new Uint8Array() };
    return { series, answer: { kind: "series", poses, milliseconds, ...ends } };
  } catch (error) {
    if (error instanceof Refusal) return { answer: { kind: "problem", problem: problemOf(error) } };
    throw error;
  }
}

export function batchOf(series: PoseSeries, job: Pick<Job, "replyType">, { from, to, buffer }: Pull): Batch {
  const start = performance.now();
  const out = new ByteWriter(buffer);
  let whole = 0;
  try {
    for (let index = from; index < to; index++) {
      ENCODINGS[job.replyType].writePose(out, series.poseAt(index), index);
      whole = out.length;
      // Growing step by step would leave twice the batch as garbage.
      if (index === from) out.reserve(whole * (to - from - 1));
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { bytes: out.bytes.subarray(0, whole), milliseconds: 0, problem: problemOf(error) };
  }
  return { bytes: out.written(), milliseconds: performance.now() - start };
}

async function run(
  { operation: name, body, contentType, options, limits }: Job,
  memory?: Reservation,
): Promise<Outcome> {
  const operation = OPERATIONS.find((candidate) => candidate.name === name);
  if (!operation) throw new Error(`There is no operation ${name}.`);
  const bytes = inflate(body, limits);
  memory?.forInput(bytes.length);
  const specs = operation.parts;
  const parts = isForm(contentType)
    ? partsOfFiles(await filesOfForm(bytes, contentType), specs, limits)
    : partsOfPlainBody(bytes, specs, limits);
  // The parts may have been gzipped one by one.
  memory?.forInput(sizeOf(parts));
  const rigs = parts.rig?.map((file) =>
    file.content instanceof Uint8Array ? withKeptRig(file, digestOf(file.content)) : file,
  );
  return operation.run(rigs ? { ...parts, rig: rigs } : parts, options, limits);
}

/** A body that was found to hold one rig and nothing else is not parsed again. */
function partsOfPlainBody(bytes: Uint8Array, specs: readonly PartSpec[], limits: Limits): Parts {
  // Which keys of a body are parts depends on the operation.
  const key = `${specs.map(({ name }) => name)} ${digestOf(bytes)}`;
  const content = keptRig(key);
  if (content) return { rig: [{ content }] };
  const parts = partsOfBody(bytes, specs, limits);
  const { rig = [], ...others } = parts;
  const isAlone = rig.length === 1 && !(rig[0].content instanceof Uint8Array) && Object.keys(others).length === 0;
  return isAlone ? { rig: [withKeptRig(rig[0], key)] } : parts;
}

const sizeOf = (parts: Parts): number =>
  Object.values(parts)
    .flatMap((files) => files ?? [])
    .reduce((sum, { content }) => sum + (content instanceof Uint8Array ? content.length : 0), 0);

function wholeAnswer(job: Job, outcome: Exclude<Outcome, { kind: "series" }>): Answer {
  enforceStrict(outcome.report, job.options);
  const { bytes, file } =
    outcome.kind === "file"
      ? fileOf(outcome)
      : { bytes: encodeValue(outcome.value, job.replyType, job.limits), file: undefined };
  if (bytes.length > job.limits.reply_bytes) {
    refuse(
      "LIMIT_EXCEEDED",
      `The reply would be ${bytes.length} bytes, and the limit is ${job.limits.reply_bytes}. ` +
        "Ask for less, or for application/cbor, or stream the poses from /v1/sample.",
    );
  }
  return { kind: "whole", bytes, file };
}

function fileOf(outcome: FileOutcome): { bytes: Bytes; file: FileDetails } {
  const { bytes, mediaType, extension, companions, stem = "model" } = outcome;
  const summary = summaryOf(outcome.report);
  // A copy: the writer's buffer may be one that cannot be handed over.
  if (!companions) return { bytes: new Uint8Array(bytes), file: { mediaType, extension, summary } };
  const entries = [[`${stem}.${extension}`, bytes], ...companions.map((file) => [file.name, file.bytes])];
  // With a fixed date, the same request gives the same bytes.
  const zip = zipSync(Object.fromEntries(entries), { mtime: new Date(2000, 0) });
  return { bytes: new Uint8Array(zip), file: { mediaType: ZIP, extension: "zip", summary } };
}

/** Short ASCII JSON for a header. It holds codes and numbers, and none of the user's text. */
export function summaryOf({ ok, grade, tolerance, max_error, issues }: Report): string {
  const kinds = new Map<string, { code: string; severity: string; count: number }>();
  for (const { code, severity, count = 1 } of issues) {
    const kind = `${code} ${severity}`;
    kinds.set(kind, { code, severity, count: count + (kinds.get(kind)?.count ?? 0) });
  }
  return JSON.stringify({
    ok,
    grade,
    tolerance,
    max_error,
    issues: [...kinds.values()].slice(0, MOST_SUMMARISED_CODES),
  });
}
