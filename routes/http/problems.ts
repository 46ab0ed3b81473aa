// The one place where a failure becomes a reply.
import { STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import type { FastifyBaseLogger, FastifyError, FastifyReply, FastifyRequest } from "fastify";
import type { Problem } from "../../schemas/report.js";
import { problemOf } from "../../src/app/operations/problem.js";
import { WorkerRefusal } from "../../src/app/pool/messages.js";
import type { Code } from "../../src/core/issues/codes.js";
import { Refusal, refusalOf } from "../../src/core/issues/refusal.js";
import { begin, ClientGone } from "./response.js";

export const PROBLEM_TYPE = "application/problem+json";
/** How long the rest of a refused body is read and thrown away. */
const LINGER_MILLISECONDS = 5000;

const HEADERS_BY_STATUS: Record<number, Record<string, string> | undefined> = {
  401: { "www-authenticate": "Bearer" },
  408: { connection: "close" },
  415: { "accept-encoding": "gzip" },
  503: { "retry-after": "1" },
};

/** What fastify's and Node's own errors mean, by status. Any other 4xx is a malformed request. */
const BY_STATUS: Record<number, [Code, string] | undefined> = {
  403: ["NOT_FOUND", "There is no such file."],
  404: ["NOT_FOUND", "There is no such file."],
  408: ["REQUEST_TIMEOUT", "The request did not arrive in time."],
  415: ["UNSUPPORTED_ENCODING", "The Content-Type is not a media type. It can be left out."],
  431: ["HEADERS_TOO_LARGE", "The address and headers are too long. Write frames as ranges, such as 1..60."],
};
const NODE_STATUSES: Record<string, number | undefined> = { ERR_HTTP_REQUEST_TIMEOUT: 408, HPE_HEADER_OVERFLOW: 431 };

function problemOfStatus(status: number): Problem {
  const [code, message] = BY_STATUS[status] ?? ["MALFORMED_REQUEST", "The request's address or headers are not valid."];
  return problemOf(refusalOf(code, message));
}

/** Logs what is a fault of ours. */
export function problemOfError(error: unknown, log: FastifyBaseLogger): Problem {
  if (error instanceof WorkerRefusal) return error.problem;
  if (error instanceof Refusal) return problemOf(error);
  const status = (error as FastifyError | undefined)?.statusCode ?? 500;
  if (status < 500) return problemOfStatus(status);
  log.error({ err: error }, "request failed");
  return problemOf(refusalOf("INTERNAL_ERROR", "The service failed on this request. Its log has the cause."));
}

export function sendProblem(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  if (error instanceof ClientGone) {
    reply.hijack().raw.destroy();
    return;
  }
  const problem = problemOfError(error, request.log);
  request.refusal = problem.issues[0]?.code;
  const body = Buffer.from(JSON.stringify(problem));
  const headers = { "content-type": PROBLEM_TYPE, "content-length": body.length, ...HEADERS_BY_STATUS[problem.status] };
  const response = begin(reply, problem.status, headers);
  if (request.raw.complete || problem.status === 408) {
    response.end(body);
    return;
  }
  // Many clients read nothing until they have sent everything. Closing on them would lose the refusal.
  response.write(body);
  const timer = setTimeout(() => response.destroy(), LINGER_MILLISECONDS);
  response.once("close", () => clearTimeout(timer));
  request.raw.once("end", () => response.end()).resume();
}

/** For what Node's HTTP parser refuses, before there is a request. */
export function sendProblemOnSocket(error: NodeJS.ErrnoException, socket: Duplex & { _httpMessage?: unknown }): void {
  const replying = (socket._httpMessage as { headersSent: boolean } | undefined)?.headersSent;
  if (socket.writable && !replying) {
    const problem = problemOfStatus(NODE_STATUSES[error.code ?? ""] ?? 400);
    const body = JSON.stringify(problem);
    const head = [
      `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`,
      `content-type: ${PROBLEM_TYPE}`,
      `content-length: ${Buffer.byteLength(body)}`,
      "connection: close",
    ];
    socket.write(`${head.join("\r\n")}\r\n\r\n${body}`);
  }
  socket.destroy();
}
