import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { reconstruct, verify } from "../../src/index.js";
import { boneAt, refusalOf, rigOf, threeBones, translation } from "../support/rigs.js";

const withMid = (mid: object) => rigOf(threeBones({}, mid));
const withMesh = (mesh: object) =>
  rigOf(threeBones(), { meshes: [{ name: "Skin", positions: [0, 0, 0], weights: [[[0, 1]]], ...mesh }] });
const withObjects = (...objects: object[]) => rigOf(threeBones(), { objects });
const withNumber = (text: string) => JSON.stringify(withMid({ scale: [1, 42, 1] })).replace("42", text);
const MID = "/armature/bones/1";
const columns = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1];

const BROKEN: [code: string, pointer: string, rig: object | string][] = [
  ["INVALID_FIELD", "", []],
  ["INVALID_FIELD", "", {}],
  ["INVALID_FIELD", MID, withMid({ matrix_local: null })],
  ["INVALID_FIELD", `${MID}/location`, withMid({ location: [0, 0] })],
  ["INVALID_FIELD", `${MID}/location/1`, withMid({ location: [0, "1", 0] })],
  ["INVALID_FIELD", `${MID}/use_connect`, withMid({ use_connect: "false" })],
  ["INVALID_FIELD", `${MID}/length`, withMid({ length: -1 })],
  ["INVALID_FIELD", `${MID}/id`, withMid({ id: 1.5 })],
  ["INVALID_FIELD", MID, withMid({ rotation_euler: [1, 0, 0], rotation_quaternion: [0, 1, 0, 0] })],
  [
    "INVALID_FIELD",
    `${MID}/matrix_local`,
    { ...withMid({ matrix_local: columns }), conventions: { matrix_order: "row" } },
  ],
  ["INVALID_FIELD", "/conventions/axes", { ...withMid({}), conventions: { axes: "x,x,z" } }],
  ["INVALID_FIELD", "/blender_version", { ...withMid({}), blender_version: "latest" }],
  ["INVALID_FIELD", "/meshes/0/positions", withMesh({ positions: [0, 0] })],
  ["INVALID_FIELD", "/meshes/0/weights", withMesh({ weights: [] })],
  ["INVALID_FIELD", "/meshes/0/weights", withMesh({ weights: [[[3, 1]]] })],
  ["INVALID_FIELD", "/meshes/0/weights/0", withMesh({ weights: [[[0, -1]]] })],
  ["INVALID_FIELD", "/meshes/0/weights/counts", withMesh({ weights: { counts: [2], groups: [0], values: [1] } })],
  ["INVALID_FIELD", "/meshes/0/triangles", withMesh({ triangles: [0, 0, 1] })],
  ["INVALID_FIELD", "/meshes/0/shape_keys/0/positions", withMesh({ shape_keys: [{ name: "Basis", positions: [] }] })],
  [
    "INVALID_FIELD",
    "/expected/0/meshes/0/positions",
    { ...withMesh({}), expected: [{ meshes: [{ name: "Skin", positions: [] }] }] },
  ],
  ["NON_FINITE", `${MID}/scale/1`, withNumber("NaN")],
  ["NON_FINITE", `${MID}/scale/1`, withNumber("-Infinity")],
  ["NON_FINITE", "/meshes/0/positions/2", withMesh({ positions: [0, 0, 4e38] })],
  ["DUPLICATE_KEY", `${MID}/scale`, withNumber('1, 1], "scale": [1, 1')],
  ["DUPLICATE_KEY", `${MID}/matrix_local`, withMid({ matrixLocal: translation(0, 0, 0) })],
  ["DUPLICATE_ID", `${MID}/id`, rigOf(threeBones({ id: 7 }, { id: 7 }))],
  ["DUPLICATE_NAME", "/objects/0", withObjects({ name: "Armature" })],
  [
    "DUPLICATE_NAME",
    "/clips/0",
    rigOf([], { actions: [{ name: "A", fcurves: [] }], clips: [{ name: "A", tracks: [] }] }),
  ],
  [
    "AMBIGUOUS_NAME",
    "/armature/bones/2/parent",
    rigOf([boneAt("A", 0), boneAt("A", 1), boneAt("B", 2, { parent: "A" })]),
  ],
  ["AMBIGUOUS_MATRIX_ORDER", `${MID}/matrix_local`, withMid({ matrix_local: columns })],
  ["UNKNOWN_PARENT", `${MID}/parent`, withMid({ parent: "root" })],
  ["UNKNOWN_PARENT", "/objects/0/parent", withObjects({ name: "Hat", parent: "Tip" })],
  ["UNKNOWN_PARENT", "/objects/0/parent_bone", withObjects({ name: "Hat", parent_bone: "Head" })],
  ["SELF_PARENT", `${MID}/parent`, withMid({ parent: 1 })],
  ["PARENT_CYCLE", `${MID}/parent`, withMid({ parent: "Tip" })],
  [
    "PARENT_CYCLE",
    "/armature/parent",
    { armature: { parent: "Hat", bones: threeBones() }, objects: [{ name: "Hat", parent_bone: 0 }] },
  ],
  ["SINGULAR_REST", `${MID}/rest`, withMid({ matrix_local: null, rest: { scale: [1, 0, 1] } })],
  [
    "NON_UNIT_QUATERNION",
    `${MID}/rest/rotation_quaternion`,
    withMid({ matrix_local: null, rest: { rotation_quaternion: [1, 1, 0, 0] } }),
  ],
  ["UNSUPPORTED_FORMAT", "/format", { format: 2 }],
  ["UNKNOWN_PARENT", "/Bones/a~1b/Parent", { Bones: { "a/b": { rest: {}, Parent: "c" } } }],
];

describe("a broken rig", () => {
  it.each(BROKEN)("is refused with %s at %j, and reported by verify", async (code, pointer, rig) => {
    const { status, issues } = refusalOf(() => reconstruct(rig));
    expect(status).toBe(422);
    expect(issues).toMatchObject([{ code, pointer }]);
    if (pointer.startsWith(MID) && typeof rig !== "string") expect(issues[0].bone).toBe("Mid");
    expect(await verify(rig)).toMatchObject({ ok: false, issues });
  });

  it("stops being read after a hundred faults", () => {
    const [issue] = refusalOf(() => reconstruct(rigOf(Array(50_000).fill({})))).issues;
    expect(issue).toMatchObject({ code: "INVALID_FIELD", pointer: "/armature/bones/0", count: 100 });
  });

  it("keeps a name that merely reads NaN", () => {
    const text = JSON.stringify(rigOf([boneAt('"NaN', 0, { custom: 42 })])).replace("42", "NaN");
    expect(reconstruct(text).bones![0].name).toBe('"NaN');
  });
});

describe("a body that cannot be parsed", () => {
  it.each([
    ["is empty", ""],
    ["line 2, column 13", '{\n"bones": [], }'.replace(", }", ",}")],
    ["the text ends", '{"bones": ['],
    ["not valid UTF-8", Buffer.from('{"bones": [], "name": "é"}', "latin1")],
    ["not valid gzip", gzipSync("{}".repeat(500)).subarray(0, 16)],
    ["incorrect data check", gzipSync("{}").fill(0, 14, 18)],
    ["rigproof extract", Buffer.from("BLENDER-v304")],
    ["expected 4294967295", Uint8Array.of(0xa1, 0x61, 0x61, 0x9a, 0xff, 0xff, 0xff, 0xff)],
    ["not enough entries", Uint8Array.of(0xbf, 0x61, 0x61)],
  ])("is refused, saying %j", (words, body) => {
    expect(refusalOf(() => reconstruct(body))).toMatchObject({ status: 400, message: expect.stringContaining(words) });
  });
});

describe("a limit", () => {
  const text = JSON.stringify(withMesh({ positions: Array(9).fill(0), weights: undefined }));

  it.each([
    [{ nesting: 5 }, text, 422],
    [{ nesting: 5 }, Uint8Array.of(0xa1, 0x61, 0x61, ...Array(5).fill(0x81), 0), 422],
    [{ containers: 10 }, text, 422],
    [{ bones: 2 }, text, 422],
    [{ vertices: 2 }, text, 422],
    [{ body_bytes: text.length - 1 }, gzipSync(text), 413],
  ])("%j is enforced", (limits, body, status) => {
    const code = status === 413 ? "BODY_TOO_LARGE" : "LIMIT_EXCEEDED";
    expect(refusalOf(() => reconstruct(body, {}, { limits }))).toMatchObject({ status, code });
  });

  it("admits what is just within it", () => {
    const limits = { nesting: 6, bones: 3, vertices: 3, body_bytes: text.length };
    expect(reconstruct(gzipSync(text), {}, { limits }).bones).toHaveLength(3);
  });
});

describe("an option", () => {
  it.each([
    [{ tolerence: 1 }, 'Did you mean "tolerance"'],
    [{ tolerance: "-1" }, "tolerance"],
    [{ frame: "" }, "expected number"],
    [{ outputs: "matrix,mtrx" }, "matrix_world"],
  ])("%j is refused", (options, words) => {
    expect(refusalOf(() => reconstruct(withMid({}), options as object))).toMatchObject({
      code: "INVALID_OPTION",
      message: expect.stringContaining(words),
    });
  });
});

describe("a mesh's fields that would otherwise pass unread", () => {
  const key = (name: string, more: object = {}) => ({ name, positions: [0, 0, 0], ...more });
  const packed = { counts: 1, groups: [0], values: [1] };

  it.each([
    ["DUPLICATE_NAME", "shape_keys/2/name", { shape_keys: [key("Basis"), key("Smile"), key("Smile")] }],
    ["INVALID_FIELD", "shape_keys/0/slider_min", { shape_keys: [key("Basis", { slider_min: 1, slider_max: 0 })] }],
    ["FIELD_IGNORED", "inverse_bind_matrices", { weights: null, inverse_bind_matrices: [translation(0, 1, 0)] }],
    ["UNKNOWN_FIELD", "weights/offsets", { weights: { ...packed, offsets: [0] } }],
    ["DUPLICATE_KEY", "weights/values", { weights: { ...packed, Values: [2] } }],
  ])("%s at %s", async (code, field, mesh) => {
    expect((await verify(withMesh(mesh))).issues[0]).toMatchObject({ code, pointer: `/meshes/0/${field}` });
  });

  it("without vertex_groups, a mask can name a bone that has no weights", () => {
    const meshes = [{ name: "Skin", positions: [0, 0, 0], weights: [[[0, 1]]], modifier: { vertex_group: "Tip" } }];
    const reply = reconstruct(rigOf(threeBones({ location: [1, 0, 0] }), { meshes }));
    expect([...(reply.meshes[0].positions ?? [])]).toEqual([0, 0, 0]);
  });
});
