// What `rigproof view` adds to the service: its files, for its own page alone.
import type { FastifyInstance, FastifyRequest } from "fastify";
import { encodeCbor } from "../src/assets/document/encode/cbor.js";
import { refuse } from "../src/core/issues/refusal.js";
import { EXPORT_ROUTE, type Remedied, WATCH_ROUTE, type WatchedFiles } from "../viewer/data/watched-files.js";
import { whenOver } from "./http/response.js";
import { requireToken } from "./http/token.js";

/** What the command line does for its page. */
export interface ViewHost {
  /** Waits for a revision later than `after`, and gives the files that have changed since `held`. */
  news(after: number, held: number, signal: AbortSignal): Promise<WatchedFiles>;
  /** Exports the .blend file with these options, and writes nothing to the disk. */
  exportAnew(options: object): Promise<Remedied>;
}

/** Another site's page shows in `Origin`, and one whose name was pointed at this address shows in `Host`. */
async function requireOwnPage({ headers, socket }: FastifyRequest): Promise<void> {
  const host = `${socket.localAddress}:${socket.localPort}`;
  if (headers.host === host && (headers.origin === undefined || headers.origin === `http://${host}`)) return;
  refuse("UNAUTHORIZED", "Only the page at the address that `rigproof view` printed can use this service.");
}

/** Call this on the app itself, so that its check covers every route. No request names a file. */
export function addViewRoutes(app: FastifyInstance, { news, exportAnew }: ViewHost): void {
  app.addHook("onRequest", requireOwnPage);
  app.get<{ Querystring: Record<"after" | "held", string | undefined> }>(`/${WATCH_ROUTE}`, {
    schema: { hide: true },
    onRequest: requireToken,
    async handler({ query }, reply) {
      const files = await news(Number(query.after ?? -1), Number(query.held ?? -1), whenOver(reply));
      return reply.type("application/cbor").header("cache-control", "no-store").send(encodeCbor(files));
    },
  });
  app.post(`/${EXPORT_ROUTE}`, {
    schema: { hide: true },
    onRequest: requireToken,
    handler: async ({ query }, reply) =>
      reply.type("application/cbor").send(encodeCbor(await exportAnew(query as object))),
  });
}

export function redirectOnce(app: FastifyInstance, from: string, to: string): void {
  let isUsed = false;
  app.get(from, { schema: { hide: true }, exposeHeadRoute: false }, (_request, reply) => {
    if (isUsed) refuse("UNAUTHORIZED", "This address works only once. Open the one that `rigproof view` printed.");
    isUsed = true;
    return reply.redirect(to);
  });
}
