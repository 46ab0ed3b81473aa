// Our files, as other programs read them.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportRig, reconstruct } from "../../src/index.js";
import { BLENDERS, repositoryPath, runBlender, scratchFolder } from "../support/blender.js";
import { bendingRig, distanceApart, strip, validGlb } from "../support/exports.js";
import { boneAt, expectClose, lineCurve, rigOf, threeBones } from "../support/rigs.js";

const FRAME = 3;

function character(use_deform_preserve_volume = false) {
  const rig = JSON.parse(readFileSync(repositoryPath("examples/character.json"), "utf8"));
  rig.meshes[0].modifier = { use_deform_preserve_volume };
  return { ...rig, actions: rig.actions.slice(0, 1) };
}

function busyRig() {
  const shape_keys = [
    { name: "Basis", positions: strip().positions },
    { name: "Lift", positions: [1, 0.5, 1, 1, 1.5, 0, 0, 2.5, 1] },
  ];
  const rig = bendingRig(threeBones(), strip({ shape_keys, weights: [[], [[1, 1]], [[2, 1]]] }));
  const rising = [
    [0, 0],
    [4, 1],
  ];
  rig.meshes.push({ name: "Ring", parent_bone: "Tip", positions: [0, 0, 1, 1, 0, 1, 0, 1, 1], triangles: [0, 1, 2] });
  rig.actions[0].fcurves.push(
    lineCurve("location", 0, rising),
    lineCurve('key_blocks["Lift"].value', 0, rising, { object: "Strip" }),
  );
  return rig;
}

const CASES = [
  { name: "character", rig: character(), options: { max_influences: 8 }, within: 1e-4 },
  { name: "four weights", rig: character(), within: 3e-4 },
  { name: "small", rig: character(), options: { max_error: 0.003, quantize: true }, within: 0.004 },
  { name: "corrected", rig: character(true), within: 3e-4 },
  { name: "busy", rig: busyRig(), within: 1e-4 },
  { name: "freed", rig: bendingRig(threeBones({ scale: [1, 3, 1] }, { inherit_scale: "NONE" })), within: 1e-4 },
  {
    name: "helped",
    rig: bendingRig(
      threeBones({
        matrix_basis: [
          [1, 0.5, 0, 0],
          [0, 1, 0, 0],
          [0.2, 0, 1, 0],
        ],
      }),
    ),
    within: 1e-4,
  },
  {
    name: "bendy",
    rig: bendingRig(threeBones({}, { bbone_segments: 4, pose: { bbone_curveinx: 0.5 } })),
    within: 1e-4,
  },
];

test.each(BLENDERS)("%s imports each GLB to the rig's own vertices", async (blender) => {
  const folder = scratchFolder();
  const paths = CASES.map(({ name }) => join(folder, `${name}.glb`));
  for (const [index, { rig, options }] of CASES.entries()) {
    writeFileSync(paths[index], (await validGlb(rig, options)).bytes);
  }
  await runBlender(repositoryPath("test/blender/read_glb.py"), [String(FRAME), ...paths], { blender });
  for (const [index, { name, rig, within }] of CASES.entries()) {
    const ours = reconstruct(rig, { frame: FRAME }).meshes.flatMap(({ positions = [] }) => [...positions]);
    expect(distanceApart(JSON.parse(readFileSync(`${paths[index]}.json`, "utf8")), ours), name).toBeLessThan(within);
  }
});

function readByAssimp(rig: object, action?: string) {
  const [smd, json] = ["model.smd", "model.json"].map((name) => join(scratchFolder(), name));
  writeFileSync(smd, exportRig(rig, { format: "smd", action }).bytes);
  execFileSync("assimp", ["export", smd, json, "-fassjson"], { stdio: "pipe" });
  return JSON.parse(readFileSync(json, "utf8"));
}

test("assimp reads an SMD's vertices, weights and keys", () => {
  const rig = bendingRig(
    threeBones(),
    strip({
      weights: [
        [[0, 1]],
        [
          [0, 1],
          [1, 3],
        ],
        [[2, 1]],
      ],
    }),
  );
  const [mesh] = readByAssimp(rig).meshes;
  expectClose(mesh.vertices, strip().positions);
  expect(Object.fromEntries(mesh.bones.map(({ name, weights }) => [name, weights]))).toEqual({
    Root: [
      [0, 1],
      [1, 0.25],
    ],
    Mid: [[1, 0.75]],
    Tip: [[2, 1]],
  });
  const { rotationkeys, positionkeys } = readByAssimp(rig, "Bend").animations[0].channels.find(
    ({ name }) => name === "Mid",
  );
  expectClose(rotationkeys.at(-1), [4, Math.SQRT1_2, 0, 0, Math.SQRT1_2], 1e-5);
  expectClose(positionkeys.at(-1), [4, 0, 1, 0]);
});

test("assimp reads an SMD whose names held quotes and line breaks", () => {
  const bones = [boneAt('a"b', 0), boneAt("end\nskeleton", 1, { parent: 0 })];
  const mesh = strip({ vertex_groups: undefined, weights: [[[0, 1]], [[1, 1]], [[1, 1]]], materials: ["end"] });
  const [read] = readByAssimp(rigOf(bones, { meshes: [mesh] })).meshes;
  expect(read.bones.map(({ name }) => name)).toEqual(["a_b", "end_skeleton"]);
  expectClose(read.vertices, strip().positions);
});
