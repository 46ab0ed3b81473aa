import type { FastifyInstance } from "fastify";
import type { Registry } from "prom-client";
import { refuse } from "../src/issues/refusal.js";

export function addProbeRoutes(app: FastifyInstance, metrics: Registry): void {
  app.get("/healthz", async () => ({ status: "ok" }));
  app.get("/readyz", async () => {
    const { phase } = app.service;
    return phase === "ready" ? { status: "ok" } : refuse("BUSY", `The service is ${phase}.`);
  });
  app.get("/metrics", async (_request, reply) => reply.type(metrics.contentType).send(await metrics.metrics()));
}
