// The routes that the OpenAPI document describes, and the document that their schemas make.
import swagger from "@fastify/swagger";
import Fastify, { type FastifyInstance } from "fastify";
import { serializerCompiler } from "fastify-type-provider-zod";
import { aboutRoutes } from "../../../routes/about.js";
import { operationRoutes } from "../../../routes/operations.js";
import { swaggerOptions } from "./openapi/document.js";

export async function registerApi(app: FastifyInstance): Promise<void> {
  app.setSerializerCompiler(serializerCompiler);
  await app.register(swagger, await swaggerOptions());
  await app.register(operationRoutes, { prefix: "/v1" });
  await app.register(aboutRoutes);
}

/** The document is the same whatever the settings, so no workers are started for it. */
export async function openApiDocument(): Promise<object> {
  const app = Fastify();
  await registerApi(app);
  await app.ready();
  return app.swagger();
}
