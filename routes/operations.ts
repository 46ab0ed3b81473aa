// A POST route for each row of the table of operations, and the refusal of any other.
import type { FastifyInstance, FastifyReply, FastifyRequest, FastifySchemaCompiler } from "fastify";
import Negotiator from "negotiator";
import type { ReportOptions } from "../schemas/options.js";
import type { Operation } from "../src/app/operations/operation.js";
import { parseOptions } from "../src/app/operations/options.js";
import { OPERATIONS } from "../src/app/operations/table.js";
import type { Job } from "../src/app/pool/messages.js";
import { ENCODINGS, type MediaType, mediaTypesOf } from "../src/assets/document/encode/encodings.js";
import { refuse } from "../src/core/issues/refusal.js";
import { quote, suggestion } from "../src/core/issues/wording.js";
import { declaredSize, readBody } from "./http/body.js";
import { sendStream, sendWhole } from "./http/replies.js";
import { whenOver } from "./http/response.js";
import { requireToken } from "./http/token.js";
import { operationSchema } from "./operation-schema.js";

export async function operationRoutes(app: FastifyInstance): Promise<void> {
  app.addHook("onRequest", requireToken);
  app.setValidatorCompiler(compileValidator);
  for (const operation of OPERATIONS) {
    app.post<{ Querystring: ReportOptions }>(`/${operation.name}`, {
      schema: operationSchema(operation),
      handler: (request, reply) => handle(operation, request, reply),
    });
  }
}

/** Options are read as the command line and the library read them. The body goes to a worker unparsed. */
const compileValidator: FastifySchemaCompiler<Operation["options"]> = ({ schema, httpPart }) =>
  httpPart === "querystring" ? (query: object) => ({ value: parseOptions(schema, query) }) : () => true;

async function handle(
  operation: Operation,
  request: FastifyRequest<{ Querystring: ReportOptions }>,
  reply: FastifyReply,
): Promise<void> {
  const { config, admission, pool } = request.server.service;
  const { headers, query: options } = request;
  const replyType = negotiate(operation, headers.accept);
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

const METHODS = ["GET", "HEAD", "POST"] as const;

/** Call this on the app itself, so that it also answers for files that the static plugins do not find. */
export function refuseUnknownRoutes(app: FastifyInstance): void {
  const paths = OPERATIONS.map(({ name }) => `/v1/${name}`);
  app.setNotFoundHandler(async (request, reply) => {
    const [url] = request.url.split("?");
    const allowed = METHODS.filter((method) => method !== request.method && app.findRoute({ method, url }));
    if (allowed.length === 0 || app.findRoute({ method: request.method, url })) {
      refuse("NOT_FOUND", `There is no route ${quote(url)}.${suggestion(url, paths)} /docs lists them all.`);
    }
    reply.header("allow", allowed.join(", "));
    refuse("METHOD_NOT_ALLOWED", `${quote(url)} takes ${allowed.join(" and ")}, not ${request.method}.`);
  });
}
