// The pieces that routes' schemas are written with, and the schema of one row of the table of operations.

import type { FastifySchema } from "fastify";
import { z } from "zod";
import { streamItemSchema } from "../schemas/replies.js";
import { problemSchema } from "../schemas/report.js";
import type { Operation } from "../src/app/operations/operation.js";
import { ENCODINGS, mediaTypesOf } from "../src/assets/document/encode/encodings.js";
import type { PartSpec } from "../src/assets/document/parts.js";
import { PROBLEM_TYPE } from "./http/problems.js";
import { REPORT_HEADER } from "./http/replies.js";

export type JsonSchema = Record<string, unknown>;

export interface ResponseSchema {
  readonly description: string;
  readonly headers?: Record<string, JsonSchema>;
  readonly content: Record<string, { schema: z.ZodType }>;
}

/** A named schema of the OpenAPI document. */
export const ref = (name: string): { $ref: string } => ({ $ref: `#/components/schemas/${name}` });

export const REFUSAL_RESPONSE: ResponseSchema = {
  description: "A refusal.",
  content: { [PROBLEM_TYPE]: { schema: problemSchema } },
};

const REFUSAL_STATUSES = [400, 401, 406, 408, 413, 415, 422, 500, 503];

const BINARY = { type: "string", format: "binary" };

const FILE_HEADERS = {
  [REPORT_HEADER]: {
    description: "With a file: JSON with the report's `ok`, `tolerance` and `max_error`, and its issues' codes.",
    type: "string",
  },
  "content-disposition": { description: "With a file: a name to save it under.", type: "string" },
};

export const operationSchema = (operation: Operation): FastifySchema => ({
  operationId: operation.name,
  tags: ["Operations"],
  summary: operation.summary,
  description: operation.description,
  security: [{}, { token: [] }],
  querystring: operation.options,
  body: bodySchema(operation.parts),
  response: {
    200: resultSchema(operation),
    ...Object.fromEntries(REFUSAL_STATUSES.map((status) => [status, REFUSAL_RESPONSE])),
  },
});

function partsSchema(parts: readonly PartSpec[], schemaOf: (part: PartSpec) => JsonSchema): JsonSchema {
  return {
    type: "object",
    required: parts.filter((part) => !part.optional).map((part) => part.name),
    properties: Object.fromEntries(
      parts.map((part) => [part.name, { description: part.description, ...schemaOf(part) }]),
    ),
  };
}

function objectField({ repeats, holds }: PartSpec): JsonSchema {
  if (holds === "list") return { anyOf: [{ type: "array", items: { type: "object" } }, ref("File")] };
  const one = [ref("Rig"), ref("File")];
  return { anyOf: repeats ? [...one, { type: "array", items: { anyOf: one } }] : one };
}

function formField({ repeats, holds }: PartSpec): JsonSchema {
  if (!repeats) return BINARY;
  // Without an example, the page at /docs sends the word "string" as the file that was not chosen.
  const several = { type: "array", items: { ...BINARY, examples: [""] } };
  return holds === "rig" ? { oneOf: [BINARY, several] } : several;
}

function plainBodies({ holds, repeats }: PartSpec): JsonSchema[] {
  if (holds === "file") return [{ type: "object", description: "A glTF file.", required: ["asset"] }];
  return repeats ? [ref("Rig"), { type: "array", items: ref("Rig"), minItems: 1 }] : [ref("Rig")];
}

/** It only describes the body, which a worker parses and checks. */
function bodySchema(parts: readonly PartSpec[]): JsonSchema {
  const [first, ...others] = parts;
  const named = partsSchema(parts, objectField);
  const schema = others.every((part) => part.optional)
    ? { description: `${first.description} Or the parts by name.`, anyOf: [...plainBodies(first), named] }
    : { description: "The parts by name.", ...named };
  return {
    content: {
      "application/json": { schema },
      "application/cbor": { schema },
      "multipart/form-data": { schema: partsSchema(parts, formField) },
      "application/octet-stream": { schema: { ...BINARY, description: "Told from the bytes, and may be gzipped." } },
    },
  };
}

function resultSchema(operation: Operation): ResponseSchema {
  const files = (operation.files ?? []).map((type) => [type, { schema: z.file() }]);
  const data = mediaTypesOf(operation).map((type) => [
    type,
    { schema: ENCODINGS[type].streams ? streamItemSchema : operation.reply },
  ]);
  return {
    description: operation.streams ? "The result. A stream's schema is that of one item." : "The result.",
    headers: operation.files && FILE_HEADERS,
    content: Object.fromEntries([...files, ...data]),
  };
}
