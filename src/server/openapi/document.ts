import { STATUS_CODES } from "node:http";
import { CODES } from "../../issues/codes.js";
import { OPERATIONS } from "../../operations/table.js";
import { readPackageJson } from "../package-files.js";
import { PROBLEM_TYPE } from "../problems.js";
import { componentSchemas, ref } from "./components.js";
import { exampleRig } from "./examples.js";
import { describeOperation, REFUSAL_STATUSES, refusalRef } from "./operation.js";

const GUIDE = `The body is the file, and the options are the query. A body is JSON or CBOR, and may be gzipped.

The schemas give each field's plain spelling. Keys and enum values also match in any letter case, with or without
underscores; bones may be an object keyed by name; and \`{"bones": […]}\` alone is a whole rig.`;

/** The OpenAPI 3.1 description of the service. It is the same whatever the settings. */
export function openApiDocument(): object {
  const { name, version, description, license } = readPackageJson<Record<string, string>>("package.json");
  const status = { "application/json": { schema: ref("Status") } };
  return {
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
    paths: {
      ...Object.fromEntries(OPERATIONS.map((row) => [`/v1/${row.name}`, { post: describeOperation(row) }])),
      "/healthz": describeGet("health", "Whether the process is alive.", status),
      "/readyz": describeGet("readiness", "Whether the workers are warm, and the service is not stopping.", status, {
        503: refusalRef(503),
      }),
      "/metrics": describeGet("metrics", "Prometheus metrics.", { "text/plain": { schema: { type: "string" } } }),
      "/openapi.json": describeGet("openapi", "This document.", { "application/json": { schema: { type: "object" } } }),
    },
    components: {
      schemas: componentSchemas(OPERATIONS),
      responses: Object.fromEntries(REFUSAL_STATUSES.map((code) => [`Refusal${code}`, describeRefusal(code)])),
      examples: { arm: { summary: "A small arm with a mesh and an action", value: exampleRig() } },
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "Needed if RIGPROOF_TOKEN is set." } },
    },
  };
}

function describeGet(operationId: string, summary: string, content: object, others: object = {}): object {
  const responses = { 200: { description: "OK", content }, ...others };
  return { get: { operationId, tags: ["Service"], summary, security: [], responses } };
}

function describeRefusal(status: number): object {
  const codes = Object.entries(CODES).filter(([, entry]) => entry.status === status);
  return {
    description: `${STATUS_CODES[status]}: ${codes.map(([code]) => `\`${code}\``).join(", ")}.`,
    headers: status === 503 ? { "retry-after": { description: "Seconds.", schema: { type: "integer" } } } : undefined,
    content: { [PROBLEM_TYPE]: { schema: ref("Problem") } },
  };
}
