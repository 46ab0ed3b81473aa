import { gzipSync } from "node:zlib";
import { draco, meshopt } from "@gltf-transform/functions";
import { MeshoptEncoder } from "meshoptimizer";
import { expect, test } from "vitest";
import { importRig, reconstruct } from "../../src/index.js";
import { editGlb, embedded, gltfIo, gltfScene } from "../support/gltf-scenes.js";
import { rejectionOf } from "../support/rejection.js";
import { codesOf, expectClose } from "../support/rigs.js";
import { REFERENCE_SMD } from "../support/smd.js";

const GLB = await gltfIo().writeBinary(gltfScene(1));
const edited = (edit: (json: any) => unknown) => importRig(editGlb(GLB, edit));
const named = (json, name: string) => json.nodes.find((node) => node.name === name);
const firstPrimitive = (json) => json.meshes[0].primitives[0];
const positionAccessor = (json) => json.accessors[firstPrimitive(json).attributes.POSITION];
const names = (items) => items.map((item) => item.name);

test("joints, animated nodes and their ancestors are the bones; other nodes keep their places", async () => {
  const rig = await importRig(GLB, { fps: 60 });
  expect(rig).toMatchObject({ fps: 60, conventions: { axes: "gltf", meters_per_unit: 1 } });
  const joints = Array.from({ length: 9 }, (_, index) => `Joint${index}`);
  expect(names(rig.armature.bones)).toEqual(["Stage", "Mover", ...joints, "Propeller"]);
  expect(rig.objects).toMatchObject([{ name: "Socket", parent_bone: "Joint5" }]);
  expect(rig.meshes!.find(({ name }) => name === "Gem")).toMatchObject({ parent: "Socket" });
  expect(names(rig.meshes![0].shape_keys)).toEqual(["Basis", "Smile", "Blink"]);
});

test("text, gzip, parsed JSON and a buffer beside the file all give the GLB's rig", async () => {
  const wanted = await importRig(GLB);
  const json = await embedded(gltfScene(1));
  const buffer = Buffer.from(json.buffers[0].uri.split(",")[1], "base64");
  const outside = { ...json, buffers: [{ ...json.buffers[0], uri: "data%20files/h%C3%A9ro.bin" }] };
  const beside = [
    { name: "héro.bin", content: buffer },
    { name: "skin.png", content: Uint8Array.of(0x89, 0x50) },
    { name: "hero.gltf", content: JSON.stringify(outside) },
  ];
  for (const files of [JSON.stringify(json), json, gzipSync(GLB), beside])
    expect(await importRig(files)).toEqual(wanted);
});

test("what has no name gets one, and names that repeat or clash still make a rig", async () => {
  const rig = await edited((json) => {
    named(json, "Stage").name = named(json, "Joint1").name = "Joint0";
    named(json, "Hat").name = "Armature";
    named(json, "Gem").name = "Joint4";
    named(json, "Socket").name = "Coat";
    named(json, "Joint2").name = "__proto__";
    named(json, "Mover").name = named(json, "Badge").name = json.animations[1].name = undefined;
  });
  expect(names(rig.armature.bones).slice(0, 5)).toEqual(["Joint0_3", "node_1", "Joint0", "Joint0_2", "__proto__"]);
  expect(names(rig.meshes)).toEqual(["Body", "Coat", "Armature", "Joint4", "mesh_4", "Propeller"]);
  expect([rig.armature.name, ...names(rig.objects), ...names(rig.clips)]).toEqual([
    "Armature_2",
    "Coat_2",
    "Walk",
    "animation_1",
  ]);
  expect(codesOf(rig.verification)).toEqual(["NAME_CHANGED", "NAME_CHANGED"]);
  const played = (each) => reconstruct(each, { action: "Walk", frame: 9 }).meshes.map((mesh) => mesh.positions);
  expect(played(rig)).toEqual(played(await importRig(GLB)));
});

test.each([
  [5, [0, 1, 2, 1, 3, 2, 2, 3, 4]],
  [6, [1, 2, 0, 2, 3, 0, 3, 4, 0]],
])("mode %i makes the specification's triangles", async (mode, wanted) => {
  const rig = await edited((json) => Object.assign(firstPrimitive(json), { mode, indices: undefined }));
  expectClose(rig.meshes![0].triangles!.slice(0, 9), wanted);
});

test("primitives that index one list of vertices share it", async () => {
  const rig = await edited((json) => json.meshes[0].primitives.push(firstPrimitive(json)));
  expect([rig.meshes![0].positions.length, rig.meshes![0].triangles!.length]).toEqual([3 * 18, 30]);
});

test("a sparse accessor's own offset does not shift its indices", async () => {
  const floats = Float32Array.of(9, 9, 9, 1, 1, 1, 2, 2, 2, 3, 3, 3, 7, 8, 9);
  const bytes = Buffer.concat([Buffer.from(floats.buffer), Buffer.of(1)]);
  const sparse = { count: 1, indices: { bufferView: 2, componentType: 5121 }, values: { bufferView: 1 } };
  const rig = await importRig({
    asset: { version: "2.0" },
    buffers: [{ byteLength: 61, uri: `data:;base64,${bytes.toString("base64")}` }],
    bufferViews: [
      [0, 48],
      [48, 12],
      [60, 1],
    ].map(([byteOffset, byteLength]) => ({ buffer: 0, byteOffset, byteLength })),
    accessors: [{ bufferView: 0, byteOffset: 12, componentType: 5126, count: 3, type: "VEC3", sparse }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    nodes: [{ mesh: 0 }],
  });
  expectClose(reconstruct(rig).meshes[0].positions, [1, 1, 1, 7, 8, 9, 3, 3, 3]);
});

test("sparse morph targets stay sparse, and count only for the vertices that they move", async () => {
  const count = 1000;
  const bytes = Buffer.concat([Buffer.from(Float32Array.of(7, 8, 9).buffer), Buffer.of(5)]);
  const sparse = { count: 1, indices: { bufferView: 1, componentType: 5121 }, values: { bufferView: 0 } };
  const accessor = { componentType: 5126, count, type: "VEC3" };
  const targets = Array.from({ length: 50 }, (_, at) => ({ POSITION: at + 1 }));
  const gltf = {
    asset: { version: "2.0" },
    buffers: [{ byteLength: 13, uri: `data:;base64,${bytes.toString("base64")}` }],
    bufferViews: [
      { buffer: 0, byteLength: 12 },
      { buffer: 0, byteOffset: 12, byteLength: 1 },
    ],
    accessors: [accessor, ...targets.map(() => ({ ...accessor, sparse }))],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, targets, mode: 0 }] }],
    nodes: [{ mesh: 0 }],
  };
  // Whole, the targets would take 600,000 bytes.
  const { meshes = [] } = await importRig(gltf, {}, { limits: { body_bytes: 100_000, reply_bytes: 100_000 } });
  const { vertices = [], positions } = meshes[0].shape_keys![50];
  expect([[...vertices], [...positions]]).toEqual([[5], [7, 8, 9]]);
  sparse.indices.bufferView = 0;
  sparse.indices.componentType = 5125;
  await expect(importRig(gltf)).rejects.toThrow("must rise, and stay below 1000");
});

test("weights that do not sum to 1, and channels that are not played, are reported", async () => {
  const rig = await edited((json) => {
    json.accessors[firstPrimitive(json).attributes.WEIGHTS_0].bufferView = undefined;
    json.animations[0].channels[0].target = { path: "pointer" };
  });
  expect(rig.verification.issues).toMatchObject([
    { code: "NOT_PLAYED", action: "Walk" },
    { code: "WEIGHT_SUM", count: 12 },
  ]);
});

test.each<[string, string, string | undefined, (json: any) => unknown]>([
  ["a path", "MISSING_FILE", "/buffers/0/uri", (json) => Object.assign(json.buffers[0], { uri: "package.json" })],
  [
    "a URL",
    "MISSING_FILE",
    "/buffers/0/uri",
    (json) => Object.assign(json.buffers[0], { uri: "https://host.invalid/a" }),
  ],
  ["a short buffer", "MALFORMED_BODY", "/buffers/0", (json) => json.buffers[0].byteLength++],
  [
    "a view past its buffer",
    "INVALID_FIELD",
    "/bufferViews/0",
    (json) => Object.assign(json.bufferViews[0], { byteOffset: 1e6 }),
  ],
  [
    "a count past its view",
    "INVALID_FIELD",
    "/accessors/2",
    (json) => Object.assign(positionAccessor(json), { count: 2 ** 40 }),
  ],
  [
    "a huge accessor of zeros",
    "LIMIT_EXCEEDED",
    undefined,
    (json) => Object.assign(positionAccessor(json), { count: 2 ** 31, bufferView: undefined }),
  ],
  ["too few positions", "INVALID_FIELD", "/meshes/0/primitives/0", (json) => positionAccessor(json).count--],
  ["a joint beyond the skin", "INVALID_FIELD", "/meshes/0/primitives/0", (json) => json.skins[0].joints.pop()],
  ["too few inverse binds", "INVALID_FIELD", "/skins/0", (json) => json.skins[0].joints.push(0)],
  ["an unknown child", "INVALID_FIELD", "/nodes/0/children", (json) => json.nodes[0].children.push(99)],
  ["two parents", "INVALID_FIELD", "/nodes/1/children", (json) => json.nodes[0].children.push(2)],
  ["a cycle", "PARENT_CYCLE", "/nodes/0", (json) => json.nodes[1].children.push(0)],
  ["a word for a number", "INVALID_FIELD", "/nodes/0/scale", (json) => json.nodes[0].scale.fill("1")],
  [
    "a matrix by rows",
    "INVALID_FIELD",
    "/nodes/0/matrix",
    (json) => Object.assign(json.nodes[0], { matrix: [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] }),
  ],
  [
    "keys that do not fit",
    "INVALID_FIELD",
    "/animations/0/samplers/0",
    (json) => Object.assign(json.animations[0].samplers[0], { interpolation: "CUBICSPLINE" }),
  ],
  ["version 1", "INVALID_FIELD", "/asset/version", (json) => Object.assign(json.asset, { version: "1.0" })],
  [
    "a later least version",
    "UNSUPPORTED_FORMAT",
    "/asset/minVersion",
    (json) => Object.assign(json.asset, { minVersion: "2.1" }),
  ],
  ["an unknown scene", "INVALID_FIELD", "/scene", (json) => Object.assign(json, { scene: 3 })],
  [
    "an unknown extension",
    "UNSUPPORTED_FORMAT",
    "/extensionsRequired",
    (json) => Object.assign(json, { extensionsRequired: ["ACME_bones"] }),
  ],
])("%s is refused with %s", async (_, code, pointer, edit) => {
  const issue = await rejectionOf(importRig({ name: "hero.glb", content: editGlb(GLB, edit) }));
  expect([issue.code, issue.pointer, issue.file]).toEqual([code, pointer, "hero.glb"]);
});

test("a mesh on many nodes counts against the limits once a node", async () => {
  const many = editGlb(GLB, (json) => json.nodes.push(...Array(1000).fill({ mesh: 2 })));
  for (const limits of [{ vertices: 10_000 }, { reply_bytes: 500_000 }]) {
    expect((await rejectionOf(importRig(many, {}, { limits }))).code).toBe("LIMIT_EXCEEDED");
  }
});

test("Draco data that claims more than its accessors is not decoded", async () => {
  const packed = Buffer.from(await gltfIo().writeBinary(await gltfScene(1).transform(draco({ method: "sequential" }))));
  packed.set([0xff, 0xff, 0xff, 0x7f], packed.indexOf("DRACO") + 11);
  expect((await rejectionOf(importRig(packed))).message).toMatch(/claims more/);
});

test.each([
  ["Draco", draco(), "KHR_draco_mesh_compression"],
  ["meshopt", meshopt({ encoder: MeshoptEncoder }), "EXT_meshopt_compression"],
])("%s data that is cut short is refused", async (_, compress, extension) => {
  const packed = await gltfIo().writeBinary(await gltfScene(1).transform(compress));
  const cut = editGlb(packed, (json) => {
    const view =
      json.bufferViews[firstPrimitive(json).extensions?.[extension].bufferView ?? positionAccessor(json).bufferView];
    (view.extensions?.[extension] ?? view).byteLength = 30;
  });
  const issue = await rejectionOf(importRig(cut));
  expect([issue.code, issue.message]).toEqual(["MALFORMED_BODY", `The glTF's ${extension} data cannot be decoded.`]);
});

test("a GLB cut at any length is refused", async () => {
  for (let length = 0; length < GLB.length; length += 1 + (length >> 3)) {
    expect((await rejectionOf(importRig(GLB.subarray(0, length)))).code).toBe("MALFORMED_BODY");
  }
});

test("a second file adds its clips to the model, unless it is of another format", async () => {
  const running = editGlb(GLB, (json) => (json.animations = [{ ...json.animations[0], name: "Run" }]));
  const [alone, joined] = [await importRig(GLB), await importRig([GLB, running])];
  expect(names(joined.meshes)).toEqual(names(alone.meshes));
  expect(names(joined.clips)).toEqual([...names(alone.clips), "Run"]);
  expect((await rejectionOf(importRig([GLB, REFERENCE_SMD]))).code).toBe("INVALID_PARTS");
});
