// A POST route for each row of the table of operations.
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import Negotiator from "negotiator";
import { ENCODINGS, type MediaType, mediaTypesOf } from "../src/document/encode/encodings.js";
import { refuse } from "../src/issues/refusal.js";
import type { Operation } from "../src/operations/operation.js";
import { parseOptions } from "../src/operations/options.js";
import { OPERATIONS } from "../src/operations/table.js";
import type { Job } from "../src/pool/messages.js";
import { declaredSize, readBody } from "../src/server/body.js";
import { sendStream, sendWhole } from "../src/server/replies.js";
import { whenOver } from "../src/server/response.js";
import { checkToken } from "../src/server/token.js";

export function addOperationRoutes(app: FastifyInstance): void {
  for (const operation of OPERATIONS) {
    app.post(`/v1/${operation.name}`, (request, reply) => handle(operation, request, reply));
  }
}

async function handle(operation: Operation, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const { config, admission, pool } = request.server.service;
  const { headers } = request;
  checkToken(headers.authorization, config.token);
  const replyType = negotiate(operation, headers.accept);
  const options = parseOptions(operation.options, request.query as Record<string, unknown>);
  const size = declaredSize(request.raw, config.limits.body_bytes);

  const over = whenOver(reply);
  const lease = await admission.admit(size, over);
  const body = await readBody(request.raw, size, config, over);
  lease.resize(body.length);

  const contentType = headers["content-type"] ?? "";
  const job: Job = { operation: operation.name, options, limits: config.limits, contentType, replyType, body };
  reply.header("vary", "accept");
  if (ENCODINGS[replyType].streams) await sendStream(reply, job, over);
  else await sendWhole(reply, replyType, await pool.whole(job, operation.streams === true, over), lease);
}

/** How data is to be encoded. Whether the reply is a file is for the options to say. */
function negotiate(operation: Operation, accept: string | undefined): MediaType {
  const files = operation.files ? [...operation.files, "application/octet-stream"] : [];
  const offered = mediaTypesOf(operation);
  // Clients often add `; charset=utf-8`, which would match no offer.
  const negotiator = new Negotiator({ headers: { accept: accept?.replace(/;\s*charset=[^;,]*/gi, "") || "*/*" } });
  const chosen = negotiator.mediaType(offered) as MediaType | undefined;
  if (chosen || negotiator.mediaType(files)) return chosen ?? "application/json";
  return refuse("NOT_ACCEPTABLE", `This route replies with ${[...offered, ...(operation.files ?? [])].join(", ")}.`);
}
