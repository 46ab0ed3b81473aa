// What `rigproof view` adds to the service: its files, for its own page alone.
import type { FastifyInstance, FastifyRequest } from "fastify";
import { encodeCbor } from "../src/assets/document/encode/cbor.js";
import { refuse } from "../src/core/issues/refusal.js";
import { WATCH_ROUTE, type WatchedFiles } from "../viewer/data/watched-files.js";
import { whenOver } from "./http/response.js";
import { requireToken } from "./http/token.js";

/** Waits for a revision later than `after`, and gives the files that have changed since `held`. */
export type News = (after: number, held: number, signal: AbortSignal) => Promise<WatchedFiles>;

/** Another site's page shows in `Origin`, and one whose name was pointed at this address shows in `Host`. */
async function requireOwnPage({ headers, socket }: FastifyRequest): Promise<void> {
  const host = `${socket.localAddress}:${socket.localPort}`;
  if (headers.host === host && (headers.origin === undefined || headers.origin === `http://${host}`)) return;
  refuse("UNAUTHORIZED", "Only the page at the address that `rigproof view` printed can use this service.");
}

/** Call this on the app itself, so that its check covers every route. No request names a file. */
export function addViewRoutes(app: FastifyInstance, news: News): void {
  app.addHook("onRequest", requireOwnPage);
  app.get<{ Querystring: Record<"after" | "held", string | undefined> }>(`/${WATCH_ROUTE}`, {
    schema: { hide: true },
    onRequest: requireToken,
    async handler({ query }, reply) {
      const files = await news(Number(query.after ?? -1), Number(query.held ?? -1), whenOver(reply));
      return reply.type("application/cbor").header("cache-control", "no-store").send(encodeCbor(files));
    },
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
