// An operation's outcome as bytes for a file or a pipe.

import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Limits } from "../../../schemas/limits.js";
import { ByteWriter } from "../../assets/document/encode/byte-writer.js";
import { ENCODINGS, type MediaType } from "../../assets/document/encode/encodings.js";
import type { Progress } from "../../core/model/progress.js";
import { encodeValue } from "../operations/encode-value.js";
import type { Outcome, PoseSeries } from "../operations/operation.js";
import { UsageError } from "./exit.js";
import { type FileGuard, isStandardStream, type Output } from "./output.js";

/** `json` for `application/json`, `ndjson` for `application/x-ndjson`. */
export const encodingName = (type: MediaType): string => type.replace(/^application\/(x-)?/, "");

const CHUNK_BYTES = 2 ** 16;

function* seriesChunks(series: PoseSeries, type: MediaType, progress?: Progress): Generator<Uint8Array> {
  const { opening, writePose, closing } = ENCODINGS[type];
  const poses = series.frames.length;
  yield opening(poses);
  for (let index = 0; index < poses; ) {
    const chunk = new ByteWriter();
    for (; index < poses && chunk.length < CHUNK_BYTES; index++) writePose(chunk, series.poseAt(index), index);
    progress?.("Sampling frames", index, poses);
    yield chunk.written();
  }
  yield closing(series.report());
}

/** A comment in the QC, by which the next export knows that the file beside it is still as rigproof wrote it. */
const receiptOf = (name: string, bytes: Uint8Array): string => {
  // Git may change a text file's line ends.
  const text = Buffer.from(bytes).toString("latin1").replaceAll("\r\n", "\n");
  return `// rigproof wrote ${basename(name)} ${createHash("sha256").update(text).digest("hex").slice(0, 12)}`;
};

const contentOf = (path: string): Buffer | undefined =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : undefined;

export function replyOutput(
  outcome: Outcome,
  type: MediaType,
  path: string | undefined,
  limits: Limits,
  progress?: Progress,
): Output {
  const toTerminal = isStandardStream(path) && process.stdout.isTTY;
  const isText = outcome.kind === "file" ? outcome.mediaType.startsWith("text/") : type.endsWith("json");
  if (toTerminal && !isText) throw new UsageError("The result is binary. Name a file for it with --output.");
  function* chunks(): Generator<Uint8Array | string> {
    if (outcome.kind === "file") {
      yield outcome.bytes;
      for (const { name, bytes } of outcome.companions ?? []) yield `${receiptOf(name, bytes)}\n`;
      return;
    }
    if (outcome.kind === "series") yield* seriesChunks(outcome.series, type, toTerminal ? undefined : progress);
    else yield encodeValue(outcome.value, type, limits);
    if (type === "application/json") yield "\n";
  }
  return { path, chunks: chunks() };
}

/** The files that go beside the one at `path`. A QC's are not named after it, so one made by hand is not replaced. */
export function companionOutputs(outcome: Outcome, path: string | undefined, guard: FileGuard): Output[] {
  const isQc = outcome.kind === "file" && outcome.extension === "qc";
  return (outcome.kind === "file" ? (outcome.companions ?? []) : []).map(({ name, bytes }) => {
    if (isStandardStream(path)) throw new UsageError("The result is several files. Name the first with --output.");
    const beside = join(dirname(path), basename(name));
    guard.willWrite(beside);
    const receipt = receiptOf(name, contentOf(beside) ?? bytes);
    if (isQc && receipt !== receiptOf(name, bytes) && !contentOf(path)?.includes(receipt)) {
      throw new UsageError(`${beside} is not as rigproof wrote it, so it is not replaced. Move it, or delete it.`);
    }
    return { path: beside, chunks: [bytes] };
  });
}
