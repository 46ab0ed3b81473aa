import { readFileSync } from "node:fs";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { parseOptions } from "../../src/app/operations/options.js";
import { OPERATIONS } from "../../src/app/operations/table.js";
import { answer } from "../../src/app/pool/answer.js";
import { forgetOlderHalf, keptRig, withKeptRig } from "../../src/app/pool/kept-rigs.js";
import { repositoryPath } from "../support/blender.js";
import { loadRecordings } from "../support/cases.js";
import { ARM_TEXT } from "../support/http.js";

function forgetAll(): void {
  while (forgetOlderHalf());
}
beforeEach(forgetAll);

async function reply(name: string, query: object, content: string | FormData): Promise<string> {
  const request = new Response(content);
  const operation = OPERATIONS.find((each) => each.name === name)!;
  const { answer: given } = await answer({
    operation: name,
    options: parseOptions(operation.options, query),
    limits: DEFAULT_LIMITS,
    contentType: request.headers.get("content-type")!,
    replyType: "application/cbor",
    body: new Uint8Array(await request.arrayBuffer()),
  });
  return given.kind === "whole" ? Buffer.from(given.bytes).toString("latin1") : JSON.stringify(given);
}

function formOf(rig: string): FormData {
  const form = new FormData();
  form.set("rig", new Blob([rig]), "rig.json");
  return form;
}

test.each([String, formOf])("a rig that is sent again is not parsed again, unless a byte differs: %o", async (wrap) => {
  await reply("reconstruct", {}, wrap(ARM_TEXT));
  const parse = vi.spyOn(JSON, "parse");
  onTestFinished(() => parse.mockRestore());
  await reply("reconstruct", { frame: "2" }, wrap(ARM_TEXT));
  expect(parse).not.toHaveBeenCalled();
  await reply("reconstruct", {}, wrap(`${ARM_TEXT} `));
  expect(parse).toHaveBeenCalled();
});

/** Each request is answered with nothing kept, and then after all the others in the opposite order. */
async function expectSameReplies(rig: string, requests: [string, object][]): Promise<void> {
  const fresh = [];
  for (const [name, query] of requests) {
    forgetAll();
    fresh.unshift(await reply(name, query, rig));
  }
  for (const [index, [name, query]] of requests.toReversed().entries()) {
    expect((await reply(name, query, rig)) === fresh[index], `${name} ${JSON.stringify(query)}`).toBe(true);
  }
}

test("no operation leaves a trace in a kept rig", async () => {
  await expectSameReplies(readFileSync(repositoryPath("examples/character.json"), "utf8"), [
    ["reconstruct", { outputs: "positions,tail" }],
    ["convert", {}],
    ["reconstruct", { action: "Wave", frame: "7", outputs: "positions,normals", target: "goldsrc" }],
    ["hitboxes", {}],
    ["export", { format: "smd" }],
    ["simplify", { max_bones: "8" }],
    ["reconstruct", { action: "Walk", frame: "3", space: "armature" }],
  ]);
});

test("no frame leaves a trace in a kept rig, whatever moves it", async () => {
  const recordings = loadRecordings().filter(({ blender_version }) => blender_version.startsWith("4."));
  for (const { rig } of recordings.flatMap(({ cases }) => cases.filter((_, index) => index % 6 === 0))) {
    const poses = rig.expected.slice(0, 3);
    const requests = poses.map(({ action, frame }): [string, object] => ["reconstruct", { action, frame }]);
    await expectSameReplies(JSON.stringify(rig), requests);
  }
});

test("a body that one operation takes for a rig can still be refused by another", async () => {
  const body = JSON.stringify({ ...JSON.parse(ARM_TEXT), export: { base64: "AAAA" } });
  await reply("reconstruct", {}, body);
  expect(await reply("verify", {}, body)).toContain("INVALID_PARTS");
});

test("the rig that was used longest ago goes first", () => {
  for (let index = 0; index < 40; index++) {
    withKeptRig({ content: "" }, `${index}`).onLoad?.({ index });
    keptRig("0");
  }
  expect(["0", "8", "9", "39"].map((key) => keptRig(key))).toEqual([
    { index: 0 },
    undefined,
    { index: 9 },
    { index: 39 },
  ]);
});
