import { deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { importRig, reconstruct } from "../../src/index.js";
import { asciiFbx, binaryFbx, FbxScene, fbxCharacter } from "../support/fbx.js";
import { rejectionOf } from "../support/rejection.js";

const { trees } = fbxCharacter();
const [BINARY, ASCII] = [binaryFbx(trees), asciiFbx(trees)];
const WANTED = await importRig(BINARY);
const refusalOf = (content: Uint8Array | string, limits = {}) =>
  rejectionOf(importRig({ name: "hero.fbx", content }, {}, { limits }));

test("the character has its parts, under their names", () => {
  expect(WANTED.armature.bones.map(({ name }) => name)).toEqual(["Hip_unscaled", "Hip", 'Kné "L"']);
  expect(WANTED).toMatchObject({ meshes: [{ name: "Body", materials: ["Skin"] }], clips: [{ name: "Walk" }] });
  expect(WANTED.verification.ok).toBe(true);
});

test.each<[string, Uint8Array | string]>([
  ["64-bit offsets", binaryFbx(trees, { version: 7700 })],
  ["arrays that are not compressed", binaryFbx(trees, { compress: false })],
  ["big-endian numbers", binaryFbx(trees, { version: 7500, bigEndian: true })],
  ["gzip", gzipSync(BINARY)],
  ["ASCII", ASCII],
  ["ASCII 7.1, whose tangents are decimals", asciiFbx(trees, 7100)],
  ["ASCII with a mark and CRLF", `\ufeff${ASCII.replaceAll("\n", "\r\n")}`],
  ["ASCII as UTF-16", Buffer.from(`\ufeff${ASCII}`, "utf16le")],
  ["ASCII with wrapped arrays and comments", ASCII.replace(/(\d),(\d)/g, "$1,\n$2").replaceAll("\nC:", '\n;a "{\nC:')],
  [
    "ASCII with comments inside arrays",
    ASCII.replaceAll(" a: ", "; first }\n a: ").replace(/(\d),(\d)/g, "$1, ; 7, 8 }\n$2"),
  ],
])("%s gives the same rig", async (_, content) => {
  expect(await importRig(content)).toEqual(WANTED);
});

test("in place of a rig it is refused with the advice to import it", () => {
  for (const content of [BINARY, gzipSync(BINARY), ASCII])
    expect(() => reconstruct(content)).toThrow(/is FBX.*`import`/);
});

test("ids that differ only beyond 53 bits stay apart", async () => {
  const scene = new FbxScene();
  const [parent, child] = [2n ** 60n, 2n ** 60n + 1n];
  scene.objects.push(["Model", [parent, "Model::A", "LimbNode"]], ["Model", [child, "Model::B", "LimbNode"]]);
  scene.connections.push(["C", ["OO", child, parent]]);
  for (const content of [binaryFbx(scene.trees), asciiFbx(scene.trees)]) {
    expect((await importRig(content)).armature.bones).toMatchObject([{ name: "A" }, { name: "B", parent: "A" }]);
  }
});

test("an older version is refused by name", async () => {
  for (const content of [binaryFbx(trees, { version: 6100 }), asciiFbx(trees, 6100)]) {
    expect(await refusalOf(content)).toMatchObject({
      code: "UNSUPPORTED_FORMAT",
      message: expect.stringContaining("FBX 6.1"),
      file: "hero.fbx",
    });
  }
});

test("a file cut at any length is refused", async () => {
  for (const whole of [BINARY, Buffer.from(ASCII.trimEnd())]) {
    for (let length = whole.length - 1; length >= 0; length -= 97) {
      expect((await refusalOf(whole.subarray(0, length))).code, `${length} bytes`).toBe("MALFORMED_BODY");
    }
  }
});

/** A mesh of zeros, whose array then claims to have `claimed` numbers. */
function withFalseCount(count: number, claimed: number): Buffer {
  const scene = new FbxScene();
  scene.mesh(scene.node("Body"), Array(count).fill(0));
  const bytes = binaryFbx(scene.trees);
  bytes.writeUInt32LE(claimed, bytes.indexOf("Verticesd") + 9);
  return bytes;
}

test.each([
  ["inflates past its length", 300_000, 3, "MALFORMED_BODY"],
  ["ends before its length", 3, 6, "MALFORMED_BODY"],
  ["claims more than its data could hold", 3, 3_000_000, "MALFORMED_BODY"],
  ["claims more than the limit", 3, 2 ** 32 - 1, "LIMIT_EXCEEDED"],
])("an array that %s is refused", async (_, count, claimed, code) => {
  expect((await refusalOf(withFalseCount(count, claimed))).code).toBe(code);
});

test("a large array is read whole, and refused if one bit of its checksum is wrong", async () => {
  const positions = Array.from({ length: 9000 }, (_, at) => Math.fround(Math.sin(at)));
  const scene = new FbxScene();
  scene.mesh(scene.node("Body"), positions);
  const bytes = binaryFbx(scene.trees);
  expect([...(await importRig(bytes)).meshes![0].positions]).toEqual(positions);
  const stream = deflateSync(Float64Array.from(positions));
  bytes[bytes.indexOf(stream) + stream.length - 1] ^= 1;
  expect((await refusalOf(bytes)).message).toMatch(/array at byte \d+ is damaged/);
});

test.each<[string, string, RegExp, string]>([
  ["a false count", ASCII.replace("Vertices: *21", "Vertices: *18"), /on line \d+, an array/, "MALFORMED_BODY"],
  ["a pointer of Git LFS", "version https://git-lfs.github.com/spec/v1\n", /git lfs pull/, "MALFORMED_BODY"],
  ["a binary file copied as text", BINARY.toString("latin1").replaceAll("\0", " "), /as text/, "MALFORMED_BODY"],
  ["a huge count", ASCII.replace("Vertices: *21", "Vertices: *9999999999"), /fewer than/, "MALFORMED_BODY"],
  ["a word for a number", ASCII.replace("a: 0,0,0,1,0,0", "a: 0,0,-1.#IND,1,0,0"), /"Vertices"/, "NON_FINITE"],
  ["an index past the vertices", ASCII.replace("a: 0,1,2,-4", "a: 0,1,9,-4"), /the index 9/, "INVALID_FIELD"],
  ["a cycle of parents", ASCII.replace('"OO", 1000, 0', '"OO", 1000, 1001'), /cycle/, "PARENT_CYCLE"],
  ["endless nesting", ASCII + "A: {".repeat(100_000), /nested/, "LIMIT_EXCEEDED"],
  ["a unit of 0", ASCII.replace('"A", 100', '"A", 0'), /UnitScaleFactor/, "INVALID_FIELD"],
])("%s is refused", async (_, content, message, code) => {
  const issue = await refusalOf(content);
  expect([issue.code, issue.message]).toEqual([code, expect.stringMatching(message)]);
});

test("a curve that would take years of frames is refused before it is sampled", async () => {
  const scene = new FbxScene();
  scene.key(scene.layer(scene.stack("Long")), scene.node("Hip"), "Lcl Rotation", {
    X: [
      [0, 0],
      [1e8, 90],
    ],
  });
  expect((await refusalOf(binaryFbx(scene.trees))).code).toBe("LIMIT_EXCEEDED");
});

test("one geometry on many nodes counts against the limits once for each", async () => {
  const scene = new FbxScene();
  const geometry = scene.mesh(scene.node("Body"), Array(300).fill(0));
  for (let copy = 0; copy < 20; copy++) scene.connect(geometry, scene.node(`Copy${copy}`));
  expect((await refusalOf(binaryFbx(scene.trees), { vertices: 1000 })).code).toBe("LIMIT_EXCEEDED");
});

test("leaf bones that share an id each get one of its parents", async () => {
  const scene = new FbxScene();
  const [leaf] = ["Rig", "Metarig"].map((name) => scene.node("Hand_end", {}, scene.node(name)));
  scene.objects.at(-1)![1][0] = leaf;
  scene.connections.at(-1)![1][1] = leaf;
  const { bones } = (await importRig(binaryFbx(scene.trees))).armature;
  const parents = Object.fromEntries(bones.map(({ name, parent }) => [name, parent]));
  expect(parents).toEqual({ Rig: null, Metarig: null, Hand_end: "Rig", Hand_end_2: "Metarig" });
});
