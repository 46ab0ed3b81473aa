// Sends what the workers made.
import type { FastifyReply } from "fastify";
import type { FileDetails, Job } from "../../src/app/pool/messages.js";
import type { Reply } from "../../src/app/pool/pool.js";
import type { Lease } from "../../src/app/pool/semaphore.js";
import { TimeLimit } from "../../src/app/pool/time-limit.js";
import { ENCODINGS } from "../../src/assets/document/encode/encodings.js";
import { problemOfError } from "./problems.js";
import { begin, ClientGone, write } from "./response.js";

export const REPORT_HEADER = "rigproof-report";
/** A reader that never quite stalls still cannot hold a thread for ever. */
const READING_TO_WORK = 10;

export async function sendWhole(
  reply: FastifyReply,
  type: string,
  { chunks, file }: Reply,
  lease: Lease,
): Promise<void> {
  const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  lease.resize(size);
  const send = senderFor(reply);
  const response = begin(reply, 200, { "content-type": type, "content-length": size, ...(file && fileHeaders(file)) });
  try {
    for (const chunk of chunks) await send(chunk);
    response.end();
  } catch {
    response.destroy();
  }
}

/** Headers wait for the first pose, so that a failure before it is an ordinary refusal. */
export async function sendStream(reply: FastifyReply, job: Job, over: AbortSignal): Promise<void> {
  const { raw: response, request } = reply;
  const send = senderFor(reply);
  try {
    await reply.server.service.pool.stream(job, over, (bytes) => {
      if (!response.headersSent) begin(reply, 200, { "content-type": job.replyType, "x-accel-buffering": "no" });
      return send(bytes);
    });
  } catch (error) {
    if (!response.headersSent) throw error;
    if (error instanceof ClientGone) response.destroy();
    else {
      const problem = problemOfError(error, request.log);
      request.refusal = problem.issues[0]?.code;
      await send(ENCODINGS[job.replyType].encode({ problem })).catch(() => response.destroy());
    }
  }
  response.end();
}

function senderFor(reply: FastifyReply): (bytes: Uint8Array) => Promise<void> {
  const { work_seconds, stall_seconds } = reply.server.service.config;
  const reading = new TimeLimit(READING_TO_WORK * work_seconds, () => new ClientGone("The client read too slowly."));
  return (bytes) => reading.spend(write(reply.raw, bytes, stall_seconds));
}

function fileHeaders({ mediaType, extension, summary }: FileDetails): Record<string, string> {
  return {
    "content-type": mediaType,
    "content-disposition": `attachment; filename="rig.${extension.replace(/\W/g, "")}"`,
    [REPORT_HEADER]: summary,
  };
}
