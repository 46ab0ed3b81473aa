import { describe, expect, test } from "vitest";
import { OPERATIONS } from "../../src/app/operations/table.js";
import { ARM_TEXT, arm } from "../support/http.js";
import { connect } from "./client.js";

const { document, post } = await connect();

function exampleOf(name: string) {
  const { parameters, requestBody, responses } = document.paths[`/v1/${name}`].post;
  const { $ref, value } = requestBody.content["application/json"].examples.example;
  const shown = parameters.filter((parameter: any) => "example" in parameter);
  return {
    path: `/v1/${name}?${new URLSearchParams(shown.map((parameter: any) => [parameter.name, parameter.example]))}`,
    body: JSON.stringify(value ?? document.components.examples[$ref.split("/").pop()].value),
    types: Object.keys(responses[200].content),
  };
}

describe.each(OPERATIONS)("$name", ({ name, files = [] }) => {
  test("its example works, with each media type that it offers", async () => {
    const { path, body, types } = exampleOf(name);
    for (const accept of types) {
      const reply = await post(path, body, { accept });
      expect(reply.status, JSON.stringify(reply.body)).toBe(200);
      if (!files.includes(reply.type)) expect(reply.type).toBe(accept);
      else {
        expect(JSON.parse(reply.headers.get("rigproof-report")!).ok).toBe(true);
        expect(reply.headers.get("content-disposition")).toMatch(/^attachment; filename="rig\.\w+"$/);
      }
    }
  });

  test("an unknown option is refused", async () => {
    const { path, body } = exampleOf(name);
    const reply = await post(`${path}&strikt=1`, body);
    expect(reply.body).toMatchObject({ status: 422, issues: [{ code: "INVALID_OPTION" }] });
    expect(reply.body.detail).toContain('"strict"');
  });

  test("a body that is cut short is refused", async () => {
    const { path, body } = exampleOf(name);
    expect((await post(path, body.slice(0, -9))).body).toMatchObject({
      status: 400,
      title: "Bad Request",
      issues: [{ code: "MALFORMED_BODY" }],
    });
  });
});

test("reconstruct stretches the upper arm, and turns the forearm at its end", async () => {
  const { body } = await post("/v1/reconstruct", ARM_TEXT);
  // The quaternion sends x to y, y to z and z to x. The forearm inherits no scale, but its head moves to y = 2.
  const rows = [0, 0, 1, 0, 1, 0, 0, 2, 0, 1, 0, 0, 0, 0, 0, 1];
  expect(body.bones[1].matrix_world.flat()).toEqual(rows.map((value) => expect.closeTo(value, 9)));
  expect(body.meshes[0].positions.slice(6)).toEqual([0, 2, 1].map((value) => expect.closeTo(value, 6)));
});

describe("a report that is not ok", () => {
  const head = [0, 5, 0];
  const body = JSON.stringify({
    ...arm(),
    expected: [{ action: "Reach", frame: 1, bones: [{ name: "Fore", head }] }],
  });
  const requests = [
    ["/v1/verify?", "application/json"],
    ["/v1/reconstruct?frame=1&", "application/cbor"],
    ["/v1/sample?", "application/json"],
    ["/v1/sample?", "application/x-ndjson"],
    ["/v1/sample?", "application/cbor-seq"],
  ];

  test.each(requests)("is a 422 from %s as %s only under strict", async (path, accept) => {
    const lenient = await post(path, body, { accept });
    const report = lenient.items.at(-1).verification ?? lenient.body;
    expect([lenient.status, report.ok, report.max_error.position]).toEqual([200, false, 4]);
    const strict = await post(`${path}strict=true`, body, { accept });
    expect(strict.body).toMatchObject({ ...report, status: 422 });
  });
});

test("only verify answers a broken rig with a report", async () => {
  const broken = ARM_TEXT.replace('"length": 1', '"length": NaN');
  const issues = [{ code: "NON_FINITE", pointer: "/armature/bones/0/length" }];
  expect(await post("/v1/verify", broken)).toMatchObject({ status: 200, body: { ok: false, issues } });
  expect(await post("/v1/reconstruct", broken)).toMatchObject({ status: 422, body: { issues } });
});
