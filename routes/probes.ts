import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { statusSchema } from "../schemas/replies.js";
import { refuse } from "../src/core/issues/refusal.js";
import { okResponse, REFUSAL_RESPONSE } from "./http/content.js";

const STATUS = okResponse("application/json", statusSchema);

export async function probeRoutes(app: FastifyInstance): Promise<void> {
  app.get("/healthz", {
    schema: {
      operationId: "health",
      tags: ["Service"],
      summary: "Whether the process is alive.",
      security: [],
      response: { 200: STATUS },
    },
    handler: async () => ({ status: "ok" }),
  });

  app.get("/readyz", {
    schema: {
      operationId: "readiness",
      tags: ["Service"],
      summary: "Whether the workers are warm, and the service is not stopping.",
      security: [],
      response: { 200: STATUS, 503: REFUSAL_RESPONSE },
    },
    async handler() {
      const { phase } = app.service;
      return phase === "ready" ? { status: "ok" } : refuse("BUSY", `The service is ${phase}.`);
    },
  });

  app.get("/metrics", {
    schema: {
      operationId: "metrics",
      tags: ["Service"],
      summary: "Prometheus metrics.",
      security: [],
      response: { 200: okResponse("text/plain", z.string()) },
    },
    async handler(_request, reply) {
      const { metrics } = app.service;
      return reply.type(metrics.contentType).send(await metrics.metrics());
    },
  });
}
