// The routes by which the service describes itself. They need no token.

import swaggerUi from "@fastify/swagger-ui";
import type { FastifyInstance, FastifySchema } from "fastify";
import { z } from "zod";
import { statusSchema } from "../schemas/replies.js";
import { refuse } from "../src/core/issues/refusal.js";
import { REFUSAL_RESPONSE, type ResponseSchema } from "./operation-schema.js";

const okResponse = (type: string, schema: z.ZodType): ResponseSchema => ({
  description: "OK",
  content: { [type]: { schema } },
});

const STATUS = okResponse("application/json", statusSchema);

const openRoute = (operationId: string, summary: string, response: object): FastifySchema => ({
  operationId,
  tags: ["Service"],
  summary,
  security: [],
  response,
});

export async function aboutRoutes(app: FastifyInstance): Promise<void> {
  app.get("/healthz", {
    schema: openRoute("health", "Whether the process is alive.", { 200: STATUS }),
    handler: async () => ({ status: "ok" }),
  });

  app.get("/readyz", {
    schema: openRoute("readiness", "Whether the workers are warm, and the service is not stopping.", {
      200: STATUS,
      503: REFUSAL_RESPONSE,
    }),
    async handler() {
      const { phase } = app.service;
      return phase === "ready" ? { status: "ok" } : refuse("BUSY", `The service is ${phase}.`);
    },
  });

  app.get("/metrics", {
    schema: openRoute("metrics", "Prometheus metrics.", { 200: okResponse("text/plain", z.string()) }),
    async handler(_request, reply) {
      const { metrics } = app.service;
      return reply.type(metrics.contentType).send(await metrics.metrics());
    },
  });

  app.get("/openapi.json", {
    schema: openRoute("openapi", "This document.", { 200: okResponse("application/json", z.looseObject({})) }),
    handler: async () => app.swagger(),
  });
  // The page and its scripts come from the package, so it works with no network. It needs `@fastify/swagger`.
  await app.register(swaggerUi, {
    routePrefix: "/docs",
    theme: { title: "rigproof API" },
    uiConfig: { layout: "BaseLayout", tryItOutEnabled: true, validatorUrl: null },
  });
}
