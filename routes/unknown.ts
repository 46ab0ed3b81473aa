import type { FastifyInstance } from "fastify";
import { OPERATIONS } from "../src/app/operations/table.js";
import { refuse } from "../src/core/issues/refusal.js";
import { quote, suggestion } from "../src/core/issues/wording.js";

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
