// An operation's outcome as bytes for a file or a pipe.
import { extname } from "node:path";
import { ByteWriter } from "../document/encode/byte-writer.js";
import { ENCODINGS, type MediaType } from "../document/encode/encodings.js";
import type { Outcome, PoseSeries } from "../operations/operation.js";
import { UsageError } from "./exit.js";
import { isStandardStream, writeOutput } from "./output.js";
import { progressOf } from "./terminal.js";

/** `json` for `application/json`, `ndjson` for `application/x-ndjson`. */
export const encodingName = (type: MediaType): string => type.replace(/^application\/(x-)?/, "");

export const extensionOf = (path: string | undefined): string =>
  extname(path ?? "")
    .slice(1)
    .toLowerCase();

const CHUNK_BYTES = 2 ** 16;

function* seriesChunks(series: PoseSeries, type: MediaType, showsProgress: boolean): Generator<Uint8Array> {
  const { opening, writePose, closing } = ENCODINGS[type];
  const poses = series.frames.length;
  const progress = showsProgress ? progressOf(poses) : undefined;
  yield opening(poses);
  try {
    for (let index = 0; index < poses; ) {
      const chunk = new ByteWriter();
      for (; index < poses && chunk.length < CHUNK_BYTES; index++) writePose(chunk, series.poseAt(index), index);
      progress?.(index);
      yield chunk.written();
    }
  } finally {
    progress?.(poses);
  }
  yield closing(series.report());
}

function* chunksOf(outcome: Outcome, type: MediaType, showsProgress: boolean): Generator<Uint8Array | string> {
  if (outcome.kind === "file") {
    yield outcome.bytes;
    return;
  }
  if (outcome.kind === "series") yield* seriesChunks(outcome.series, type, showsProgress);
  else yield ENCODINGS[type].encode(outcome.value);
  if (type === "application/json") yield "\n";
}

export async function writeReply(outcome: Outcome, type: MediaType, path: string | undefined): Promise<void> {
  const toTerminal = isStandardStream(path) && process.stdout.isTTY;
  const isText = outcome.kind === "file" ? outcome.mediaType.startsWith("text/") : type.endsWith("json");
  if (toTerminal && !isText) throw new UsageError("The result is binary. Name a file for it with --output.");
  await writeOutput(path, chunksOf(outcome, type, !toTerminal));
}
