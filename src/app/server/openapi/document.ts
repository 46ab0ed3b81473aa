// How `@fastify/swagger` turns the routes' schemas into the OpenAPI 3.1 document.
import { STATUS_CODES } from "node:http";
import type { FastifyDynamicSwaggerOptions } from "@fastify/swagger";
import type { FastifySchema } from "fastify";
import type { z } from "zod";
import { PROBLEM_TYPE } from "../../../../routes/http/problems.js";
import { type JsonSchema, type ResponseSchema, ref } from "../../../../routes/operation-schema.js";
import { CODES } from "../../../core/issues/codes.js";
import { OPERATIONS } from "../../operations/table.js";
import { readPackageJson } from "../package-files.js";
import { componentSchemas, inlineSchema, referenceOrInline } from "./components.js";
import { exampleBodies, exampleOption, exampleRig } from "./examples.js";

const GUIDE = `The body is the file, and the options are the query. A body is JSON or CBOR, and may be gzipped.

The schemas give each field's plain spelling. Keys and enum values also match in any letter case, with or without
underscores; bones may be an object keyed by name; and \`{"bones": […]}\` alone is a whole rig.`;

interface DescribedRoute {
  operationId: string;
  requestBody?: { content: Record<string, { examples?: object }> };
  responses: Record<string, object>;
}

const mapValues = <From, To>(record: Record<string, From>, map: (value: From, key: string) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));

export async function swaggerOptions(): Promise<FastifyDynamicSwaggerOptions> {
  const { name, version, description, license } = readPackageJson<Record<string, string>>("package.json");
  const examples = await exampleBodies(OPERATIONS);
  return {
    hideUntagged: true,
    openapi: {
      openapi: "3.1.0",
      info: {
        title: name,
        version,
        summary: description,
        description: GUIDE,
        license: { name: license, identifier: license },
      },
      servers: [{ url: "/" }],
      tags: [{ name: "Operations" }, { name: "Service" }],
      components: {
        examples: { arm: { summary: "A small arm with a mesh and an action", value: exampleRig() } },
        securitySchemes: { token: { type: "http", scheme: "bearer", description: "Needed if RIGPROOF_TOKEN is set." } },
      },
    },
    transform: ({ schema, url }) => ({ url, schema: schema?.tags ? withJsonSchemas(schema) : schema }),
    transformObject: (made) => ("openapiObject" in made ? withComponents(made.openapiObject, examples) : {}),
  };
}

/** The type provider's own transform would rename the released schemas, and close replies to later fields. */
function withJsonSchemas({ querystring, response, ...schema }: FastifySchema): FastifySchema {
  return {
    ...schema,
    querystring: querystring && querySchema(querystring as z.ZodObject, String(schema.operationId)),
    response: mapValues(response as Record<string, ResponseSchema>, ({ content, ...others }) => ({
      ...others,
      content: mapValues(content, (media) => ({ schema: referenceOrInline(media.schema) })),
    })),
  };
}

function querySchema({ shape }: z.ZodObject, operation: string): JsonSchema {
  return {
    type: "object",
    // A list is written with commas.
    style: "form",
    explode: false,
    required: Object.keys(shape).filter((name) => !shape[name].safeParse(undefined).success),
    properties: mapValues(shape, (option, name) => ({ ...inlineSchema(option), ...exampleOption(operation, name) })),
  };
}

/** These are added last, since the plugin would drop the descriptions that stand beside references. */
function withComponents(document: { paths?: object; components?: object }, examples: Map<string, object>): object {
  const responses: Record<string, object> = {};
  const routes = Object.values(document.paths ?? {}).flatMap((methods) => Object.values<DescribedRoute>(methods));
  for (const route of routes) {
    const json = route.requestBody?.content["application/json"];
    if (json) json.examples = { example: examples.get(route.operationId) };
    for (const status of Object.keys(route.responses).filter((status) => Number(status) >= 400)) {
      responses[`Refusal${status}`] = describeRefusal(Number(status));
      route.responses[status] = { $ref: `#/components/responses/Refusal${status}` };
    }
  }
  return { ...document, components: { ...document.components, schemas: componentSchemas(), responses } };
}

function describeRefusal(status: number): object {
  const codes = Object.entries(CODES).filter(([, entry]) => entry.status === status);
  return {
    description: `${STATUS_CODES[status]}: ${codes.map(([code]) => `\`${code}\``).join(", ")}.`,
    headers: status === 503 ? { "retry-after": { description: "Seconds.", schema: { type: "integer" } } } : undefined,
    content: { [PROBLEM_TYPE]: { schema: ref("Problem") } },
  };
}
