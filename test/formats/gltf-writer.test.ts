import { expect, test } from "vitest";
import { importRig, reconstruct, verify } from "../../src/index.js";
import { bendingRig, strip, validGlb, yUp } from "../support/exports.js";
import { boneAt, expectClose, lineCurve, rigOf, threeBones } from "../support/rigs.js";
import { loadInThree } from "../support/three-player.js";

const square = {
  name: "Square",
  positions: [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0],
  normals: [0, 0, 2, 0, 0, 2, 0, 0, 2, 0, 0, 0],
  triangles: [0, 1, 2, 0, 2, 3],
  uvs: [0, 0, 1, 0, 1, 1, 0.25, 0.25, 1, 1, 0, 1],
  weights: Array(4).fill({ Root: 1 }),
};

const cornersOf = ({ positions, triangles }: any) =>
  [...triangles].map((at) => [...positions.slice(3 * at, 3 * at + 3)]);

test("a vertex is split only where its UVs differ, and v counts from the top", async () => {
  const { bytes, json } = await validGlb(rigOf(threeBones(), { meshes: [square] }));
  expect(json.accessors[json.meshes[0].primitives[0].attributes.POSITION].count).toBe(5);
  const [back] = (await importRig(bytes)).meshes ?? [];
  expectClose(back.uvs, square.uvs);
  expectClose(cornersOf(back), yUp(cornersOf(square).flat()));
  expectClose(back.normals?.slice(0, 3), [0, 1, 0]);
});

test("each material gets a primitive, under its own name", async () => {
  const materials = ['Say "hi"\n', "unused", "Skin"];
  const { json } = await validGlb(
    rigOf(threeBones(), { meshes: [{ ...square, materials, triangle_materials: [2, 0] }] }),
  );
  expect(json.meshes[0].primitives.map(({ material }) => json.materials[material].name)).toEqual([
    materials[0],
    "Skin",
  ]);
});

test("a mirrored mesh, or a left-handed rig, keeps its faces outwards", async () => {
  const mirrored = rigOf(threeBones(), { meshes: [{ ...square, scale: [-1, 1, 1] }] });
  const leftHanded = rigOf(threeBones(), { meshes: [square], conventions: { axes: "unreal" } });
  for (const rig of [mirrored, leftHanded]) {
    const [[ax, , az], [bx, , bz], [cx, , cz]] = cornersOf((await importRig((await validGlb(rig)).bytes)).meshes?.[0]);
    expect((bz - az) * (cx - ax) - (bx - ax) * (cz - az)).toBe(1);
  }
});

test("shape keys become morph targets, with their masks, their bases and their bounds applied", async () => {
  const { positions } = strip();
  const raised = (by: number) => positions.map((value, i) => (i % 3 === 2 ? value + by : value));
  const shape_keys = [
    { name: "Basis", positions },
    { name: "Up", positions: raised(1), slider_max: 0.5 },
    { name: "More", positions: raised(3), relative_key: "Up", vertex_group: "Tip", value: 1 },
  ];
  const fcurves = [
    lineCurve(
      'key_blocks["Up"].value',
      0,
      [
        [0, 0],
        [4, 1],
      ],
      { object: "Strip" },
    ),
  ];
  const { bytes, json } = await validGlb(
    bendingRig(threeBones(), strip({ shape_keys }), { actions: [{ name: "A", fcurves }] }),
  );
  expect(json.meshes[0]).toMatchObject({ weights: [0, 1], extras: { targetNames: ["Up", "More"] } });
  const played = (await loadInThree(bytes))(0, 4 / 24).positions.get("Strip");
  expectClose(played, yUp([1, 0.5, 0.5, 1, 1.5, 0.5, 0, 2.5, 3.5]));
});

test("influences up to max_influences are kept, and joint indices are as narrow as they can be", async () => {
  const bones = Array.from({ length: 300 }, (_, i) => boneAt(`B${i}`, i, { location: [i, 0, 0] }));
  const weights = [Array.from({ length: 9 }, (_, i) => [291 + i, 1])];
  const { bytes, json } = await validGlb(rigOf(bones, { meshes: [{ name: "Dot", positions: [0, 0, 0], weights }] }), {
    max_influences: 9,
  });
  const [{ attributes, mode }] = json.meshes[0].primitives;
  expect([mode, json.accessors[attributes.JOINTS_2].componentType]).toEqual([0, 5121]);
  expectClose(reconstruct(await importRig(bytes)).meshes[0].positions, [295, 0, 0], 1e-4);
});

test.each([
  ["no bones", { bones: [] }],
  ["bones alone", rigOf(threeBones())],
  ["an empty mesh", bendingRig(threeBones(), { name: "Nothing", positions: [], weights: [] })],
  ["an empty action", bendingRig(threeBones(), strip(), { actions: [{ name: "", fcurves: [] }] })],
  ["a rigid mesh on a bone", bendingRig(threeBones(), { name: "Mid", positions: [1, 2, 3], parent_bone: "Mid" })],
  [
    "two keys at one time",
    rigOf(threeBones(), {
      clips: [
        {
          name: "Jump",
          tracks: [{ bone: "Mid", path: "scale", times: [0, 1, 1], values: [1, 1, 1, 2, 2, 2, 3, 3, 3] }],
        },
      ],
    }),
  ],
])("a rig with %s gives a valid file that matches it", async (_, rig) => {
  const { bytes, verification } = await validGlb(rig);
  expect(verification.max_error.vertex + verification.max_error.position).toBeLessThan(1e-5);
  const { issues } = await verify(rig, { export: bytes, allow: ["NOTHING_COMPARED"] });
  expect(issues.filter(({ severity }) => severity === "error")).toEqual([]);
});
