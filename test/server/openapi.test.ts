import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { openApiDocument } from "../../src/app/server/api.js";
import { repositoryPath } from "../support/blender.js";
import { loadRecordings } from "../support/cases.js";
import { arm } from "../support/http.js";
import { breakingChanges } from "./breaking-changes.js";

const TEXT = JSON.stringify(await openApiDocument());
const current = () => JSON.parse(TEXT);

test("it is valid OpenAPI 3.1, and each schema is valid JSON Schema", async () => {
  const validator = new Validator();
  expect(await validator.validate(current())).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  const ajv = new Ajv2020();
  expect(Object.values<object>(current().components.schemas).filter((schema) => !ajv.validateSchema(schema))).toEqual(
    [],
  );
});

test("its Rig takes the example and what the extractor writes, and not a rig without bones", () => {
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(current(), "api");
  const isRig = ajv.getSchema("api#/components/schemas/Rig")!;
  for (const rig of [arm(), ...loadRecordings().map(({ cases }) => cases[0].rig)]) {
    expect(isRig(rig), ajv.errorsText(isRig.errors)).toBe(true);
  }
  expect(isRig({ armature: {} })).toBe(false);
});

test("docs/openapi.json is current (npm run docs)", () => {
  expect(JSON.parse(readFileSync(repositoryPath("docs/openapi.json"), "utf8"))).toEqual(current());
});

test("only what the changelog gives an upgrade step for breaks a client of the released contract", () => {
  const released = gunzipSync(readFileSync(repositoryPath("test/contract/released-openapi.json.gz")));
  expect(breakingChanges(JSON.parse(released.toString()), current())).toEqual([
    "/v1/export query.flatten has another default",
    "/v1/export query.segments has another default",
  ]);
});

const sample = (api: any) => api.paths["/v1/sample"].post;
const option = (api: any, name: string) => sample(api).parameters.find((parameter: any) => parameter.name === name);

test.each<[string, (api: any, schemas: any) => unknown]>([
  ["/v1/basis is gone", (api) => delete api.paths["/v1/basis"]],
  ["query.action is gone", (api) => (option(api, "action").name = "motion")],
  ["query differs in requiring frames", (api) => (option(api, "frames").required = true)],
  ["query.space has another default", (api) => (option(api, "space").schema.default = "object")],
  ["query.tolerance has another minimum", (api) => (option(api, "tolerance").schema.anyOf[0].minimum = 1)],
  ["application/cbor-seq is gone", (api) => delete sample(api).responses[200].content["application/cbor-seq"]],
  ["inherit_scale has other values", (_, { Bone }) => Bone.properties.inherit_scale.enum.pop()],
  ["differs in requiring length", (_, { Bone }) => Bone.required.push("length")],
  ["differs in requiring ok", (_, { Report }) => Report.required.shift()],
  ["severity has other values", (_, { Issue }) => Issue.properties.severity.enum.push("fatal")],
  ["issues[].frame has another type", (_, { Issue }) => (Issue.properties.frame.type = "string")],
])("the check finds that %s", (words, change) => {
  const api = current();
  change(api, api.components.schemas);
  expect(breakingChanges(current(), api).join("\n")).toContain(words);
});

test("the check lets the contract grow", () => {
  const api = current();
  const { Report } = api.components.schemas;
  option(api, "space").schema.enum.push("parent");
  Report.properties.seconds = { type: "number" };
  Report.required.push("seconds");
  sample(api).parameters.push({ name: "speed", in: "query", schema: { type: "number" } });
  expect(breakingChanges(current(), api)).toEqual([]);
});
