import { expect, test } from "vitest";
import { exportRig, importRig, reconstruct, verify } from "../../src/index.js";
import { bendingRig, lossesOf, strip, vertexError } from "../support/exports.js";
import { boneAt, codesOf, expectClose, lineCurve, refusalOf, rigOf, threeBones } from "../support/rigs.js";
import { smdFiles } from "../support/smd.js";

const textOf = (rig: object, options: object = {}) =>
  new TextDecoder().decode(exportRig(rig, { ...options, format: "smd" }).bytes);

const filesOf = (rig: object, action: string) => [
  { name: "reference.smd", content: textOf(rig) },
  { name: `${action}.smd`, content: textOf(rig, { action }) },
];

test("a reference has the rest and the triangles; an animation, its frames", () => {
  const rig = bendingRig(threeBones(), strip({ normals: [0, 0, 1, 0, 0, 1, 0, 0, 1], materials: ["skin"] }));
  const head = ["version 1", "nodes", '0 "Root" -1', '1 "Mid" 0', '2 "Tip" 1', "end", "skeleton"];
  const linesOf = (options: object) =>
    textOf(rig, options)
      .replaceAll(/\.?0+(?<=\.\d+)\b/g, "")
      .split("\n");
  expect(linesOf({})).toEqual([
    ...[...head, "time 0", "0 0 0 0 0 0 0", "1 0 1 0 0 0 0", "2 0 1 0 0 0 0", "end", "triangles", "skin"],
    ...["0 1 0.5 0 0 0 1 0 0 1 0 1", "1 1 1.5 0 0 0 1 0 0 1 1 1", "2 0 2.5 1 0 0 1 0 0 1 2 1", "end", ""],
  ]);
  expect(linesOf({ frames: "4" })).toEqual([
    ...head,
    "time 4",
    "0 0 0 0 0 0 0",
    "1 0 1 0 0 0 1.5707963",
    "2 0 1 0 0 0 0",
    "end",
    "",
  ]);
});

test("files survive import and export", async () => {
  const first = await importRig(smdFiles());
  const second = await importRig(filesOf(first, "bend"));
  expect(second.armature.bones.map(({ name, parent }) => [name, parent])).toEqual([
    ["Upper", null],
    ["Lower Arm", "Upper"],
  ]);
  expect(second.meshes?.[0].materials).toEqual(["skin.tga", "dark cloth"]);
  expectClose(second.meshes?.[0].uvs, first.meshes?.[0].uvs);
  expect(vertexError(first, second)).toBeLessThan(1e-6);
});

test("a scaled, moving armature, a rigid mesh and an attachment become plain nodes", async () => {
  const rig = bendingRig(threeBones(), strip(), { objects: [{ name: "Muzzle", parent_bone: "Tip" }] });
  rig.armature.scale = [2, 2, 2];
  rig.meshes.push({ name: "Ring", parent_bone: "Mid", positions: [0, 0, 1, 1, 0, 1, 0, 1, 1], triangles: [0, 1, 2] });
  rig.actions[0].fcurves.push(
    lineCurve("location", 2, [
      [0, 0],
      [4, 5],
    ]),
  );
  const files = filesOf(rig, "Bend");
  const { bones, meshes } = reconstruct(await importRig(files), { frame: 4, outputs: ["head", "positions"] });
  expect(bones?.map(({ name }) => name)).toEqual(["Root", "Mid", "Tip", "Muzzle"]);
  expectClose(bones?.[3].head, [-4, 2, 5]);
  expectClose(meshes[0].positions?.slice(9, 12), [-2, 2, 7]);
  expect((await verify(rig, { export: files })).ok).toBe(true);
});

test("a mesh that was bound in another pose than the rest is written in that pose", async () => {
  const binds = [0, 1, 2].map((y) => [
    [1, 0, 0, y],
    [0, 1, 0, -y],
    [0, 0, 1, 0],
  ]);
  const rig = bendingRig(threeBones(), strip({ inverse_bind_matrices: binds }));
  expect(vertexError(rig, { ...(await importRig(filesOf(rig, "Bend"))), fps: 30 })).toBeLessThan(1e-6);
});

test("scale is lost, and measured", () => {
  const { verification } = exportRig(bendingRig(threeBones({}, {}, { scale: [1, 1, 3] })), {
    format: "smd",
    action: "Bend",
  });
  expect(lossesOf(verification)).toMatchObject([{ error: expect.closeTo(2, 5), vertex: 2, bones: ["Tip"] }]);
});

test("no name can corrupt the file", async () => {
  const names = ['a"b', "a\nb", "end\r\nskeleton", "http://x", "", "Ünï code"];
  const materials = ["end", "// no", "x\n0 0 0", "1 2 3 4 5 6 7 8 9", " pad"];
  const mesh = {
    name: "M",
    positions: [0, 0, 0],
    triangles: Array(15).fill(0),
    materials,
    triangle_materials: [0, 1, 2, 3, 4],
    weights: [[[0, 1]]],
  };
  const { bytes, verification } = exportRig(
    rigOf(
      names.map((name) => boneAt(name, 0)),
      { meshes: [mesh] },
    ),
    { format: "smd" },
  );
  const back = await importRig(bytes);
  expect(back.armature.bones.map(({ name }) => name)).toEqual([
    "a_b",
    "a_b_2",
    "end__skeleton",
    "http:_/x",
    "_",
    "Ünï code",
  ]);
  expect(back.meshes?.[0].materials).toEqual(["_end", "_/ no", "x_0 0 0", "_1 2 3 4 5 6 7 8 9", "_pad"]);
  expect(codesOf(verification)).toContain("NAME_CHANGED");
});

test("frames with gaps are refused", () => {
  expect(refusalOf(() => textOf(bendingRig(), { frames: "0,2" })).code).toBe("INVALID_OPTION");
});

test("a reference without a mesh is still a reference", async () => {
  expect((await importRig(textOf(rigOf(threeBones())))).clips).toEqual([]);
});
