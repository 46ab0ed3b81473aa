import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import type { FastifyInstance } from "fastify";
import { openApiDocument } from "../src/server/openapi/document.js";

/** The page and its scripts come from the package, so it works with no network. */
export async function addDocsRoutes(app: FastifyInstance): Promise<void> {
  const document = openApiDocument();
  app.get("/openapi.json", async () => document);
  await app.register(swagger, { mode: "static", specification: { document: document as never } });
  await app.register(swaggerUi, {
    routePrefix: "/docs",
    theme: { title: "rigproof API" },
    uiConfig: { layout: "BaseLayout", tryItOutEnabled: true, validatorUrl: null },
  });
}
