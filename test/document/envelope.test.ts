import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { verifyOperation } from "../../src/app/operations/verify.js";
import { partsOfBody, partsOfFiles } from "../../src/assets/document/envelope.js";
import type { PartSpec } from "../../src/assets/document/parts.js";

const RIG: PartSpec = { name: "rig", description: "", holds: "rig" };
const FILES: PartSpec = { name: "file", description: "", holds: "file", repeats: true };
const utf8 = (text: string) => new TextEncoder().encode(text);
const partsOf = (text: string, ...specs: PartSpec[]) => partsOfBody(utf8(text), specs, DEFAULT_LIMITS);

test.each(["glTF\x02\0\0\0", "// by hand\nversion 1\nnodes", '{"asset": {}, "file": 1}'])("%j stays bytes", (text) => {
  expect(partsOf(text, FILES)).toEqual({ file: [{ content: utf8(text) }] });
});

test("a part that repeats is one file or a list, in either alphabet of base64", () => {
  const content = Uint8Array.of(0xfb, 0xff);
  expect(partsOf('{"file": {"base64": "+/8=\\n"}}', FILES)).toEqual({ file: [{ content }] });
  expect(partsOf('{"file": [{"name": "a.smd", "base64": "-_8"}, {"bones": []}]}', FILES)).toEqual({
    file: [{ name: "a.smd", content }, { content: { bones: [] } }],
  });
});

test("an optional part may be null, and a required one may not be left out", () => {
  expect(partsOf('{"rig": {}, "file": null}', RIG, { ...FILES, optional: true })).toEqual({ rig: [{ content: {} }] });
  expect(() => partsOf('{"bones": []}', RIG, FILES)).toThrow('"file" is missing');
  expect(() => partsOf('{"rig": {}, "file": []}', RIG, FILES)).toThrow('"file" is missing');
  expect(() => partsOf('{"rig": {}, "fi', RIG, FILES)).toThrow("Not valid JSON");
});

test("the limit on bytes holds for all the files together, once inflated", () => {
  const file = { part: "file", name: "a.gz", content: gzipSync(Buffer.alloc(600)) };
  const limits = { ...DEFAULT_LIMITS, body_bytes: 1000 };
  expect(partsOfFiles([file], [FILES], limits).file?.[0].content).toHaveLength(600);
  expect(() => partsOfFiles([file, file], [FILES], limits)).toThrow(expect.objectContaining({ status: 413 }));
});

test("the parts' names and a file's keys match in any case, and a lone file is the first part", () => {
  const file = [{ name: "a", content: Uint8Array.of(0xfb, 0xff) }];
  expect(partsOf('{"Rig": {}, "FILE": {"Name": "a", "Base64": "+/8="}}', RIG, FILES)).toEqual({
    rig: [{ content: {} }],
    file,
  });
  expect(partsOf('{"name": "a", "base64": "+/8="}', FILES)).toEqual({ file });
});

test("a file inside the rig is refused, where any other stray key is the rig's own", () => {
  const optional: PartSpec = { ...FILES, optional: true };
  expect(() => partsOf('{"bones": [], "file": [{"base64": ""}]}', RIG, optional)).toThrow('"file" is inside the rig');
  expect(Object.keys(partsOf('{"bones": [], "file": {"scale": 1}}', RIG, optional))).toEqual(["rig"]);
});

test("an empty list of exports is refused, and does not pass as a check of the rig alone", async () => {
  const parts = partsOf('{"rig": {"bones": []}, "export": []}', ...verifyOperation.parts);
  await expect(verifyOperation.run(parts, { strict: false }, DEFAULT_LIMITS)).rejects.toThrow("no file in it");
});
