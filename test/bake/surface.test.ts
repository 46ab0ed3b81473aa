import { expect, test } from "vitest";
import { convert, exportRig, importRig } from "../../src/index.js";
import { validGlb, yUp } from "../support/exports.js";
import { codesOf, expectClose, rigOf, threeBones } from "../support/rigs.js";

/** Two triangles that meet at a right angle along the Y axis. The first faces +Z, and the second +X. */
const fold = (more: object = {}) =>
  rigOf(threeBones(), {
    meshes: [
      {
        name: "Fold",
        positions: [0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1],
        triangles: [0, 2, 1, 0, 1, 3],
        weights: Array(4).fill({ Root: 1 }),
        ...more,
      },
    ],
  });
const FLAT = [0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 1, 0, 0];

async function readBack(bytes: Uint8Array) {
  const [{ positions, normals = [], triangles = [] }] = (await importRig(bytes)).meshes ?? [];
  return {
    count: positions.length / 3,
    normals: [...triangles].flatMap((at) => [...normals.slice(3 * at, 3 * at + 3)]),
  };
}

test("a sharp edge's vertices are split, in a GLB and in an SMD", async () => {
  const rig = fold({ corner_normals: FLAT, uvs: Array(12).fill(0) });
  const { count, normals } = await readBack((await validGlb(rig)).bytes);
  expect(count).toBe(6);
  expectClose(normals, yUp(FLAT));
  expectClose((await readBack(exportRig(rig, { format: "smd" }).bytes)).normals, FLAT);
});

test("a mesh without normals gets smooth ones", async () => {
  const { count, normals } = await readBack((await validGlb(fold())).bytes);
  expect(count).toBe(4);
  expectClose(normals.slice(0, 6), yUp([Math.SQRT1_2, 0, Math.SQRT1_2, 0, 0, 1]));
});

test("corner normals stay with their corners when a mirror reverses the triangles", async () => {
  const corner_normals = [0, 0, 1, 1, 0, 0, 0, 1, 0];
  const rig = fold({ triangles: [0, 2, 1], corner_normals, scale: [-1, 1, 1] });
  expectClose((await readBack((await validGlb(rig)).bytes)).normals, yUp([0, 0, 1, 0, 1, 0, -1, 0, 0]));
  const bones = [{ name: "Root", rest: {} }];
  const [converted] =
    convert({ bones, meshes: fold({ triangles: [0, 2, 1], corner_normals }).meshes }, { axes: "-x,y,z" }).meshes ?? [];
  expectClose(converted.corner_normals, [0, 0, 1, 0, 1, 0, -1, 0, 0]);
});

test("what the source draws and the export lacks is named, with the way to keep it", () => {
  const { issues } = exportRig(fold({ materials: ["Skin"], omitted: ["textures", "colors"] })).verification;
  expect(issues.find(({ code }) => code === "MATERIALS_DROPPED")).toMatchObject({
    severity: "warning",
    message: expect.stringMatching(/material settings, textures and vertex colours of "Fold".*\.blend file/),
  });
  expect(codesOf(exportRig(fold()).verification)).not.toContain("MATERIALS_DROPPED");
});

test("modifiers after the Armature modifier are applied, and a cage is not drawn", async () => {
  const applied = { positions: [0, 0, 0, 2, 0, 0, 0, 2, 0], triangles: [0, 1, 2], weights: Array(3).fill({ Root: 1 }) };
  const rig = fold({ stack: { modifiers: [{ name: "Decimate", type: "DECIMATE", stage: "AFTER" }], applied } });
  rig.meshes.push({ ...fold().meshes[0], name: "Cage", helper: true });
  const meshes = (await importRig((await validGlb(rig)).bytes)).meshes ?? [];
  expect(meshes.map(({ name }) => name)).toEqual(["Fold"]);
  expectClose(meshes[0].positions, yUp(applied.positions));
});
