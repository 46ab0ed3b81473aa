import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { partsOfBody, partsOfFiles } from "../../src/document/envelope.js";
import type { PartSpec } from "../../src/document/parts.js";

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
