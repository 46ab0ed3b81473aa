// The sizes at which GoldSrc's compiler stops, in a QC that we write and in SMD files that we check.
import { expect, test } from "vitest";
import { exportRig, type Report, verify } from "../../src/index.js";
import { blade } from "../support/engines.js";
import { boneAt, lineCurve, rigOf } from "../support/rigs.js";

const rejections = ({ issues }: Report) =>
  issues.filter(({ code }) => code === "COMPILER_REJECTS").map(({ message }) => message);

async function findings(rig: object): Promise<string[]> {
  const { companions = [], verification } = exportRig(rig, { format: "qc", target: "goldsrc" });
  const files = companions.map(({ name, bytes }) => ({ name, content: bytes }));
  const checked = await verify(rig, { export: files, target: "goldsrc" });
  expect(rejections(checked).length).toBe(rejections(verification).length);
  return rejections(verification);
}

/** A chain of bones that each slide along all three axes from frame `first` to `moving`, and rest there until `last`. */
function sliding(count: number, [first, moving, last]: number[]) {
  const bones = Array.from({ length: count }, (_, i) => boneAt(`B${i}`, i, i > 0 ? { parent: `B${i - 1}` } : {}));
  const fcurves = bones.flatMap(({ name }) =>
    [0, 1, 2].map((axis) =>
      lineCurve(`pose.bones["${name}"].location`, axis, [
        [first, 0],
        [moving, 20],
        ...(last > moving ? [[last, 20]] : []),
      ]),
    ),
  );
  const meshes = [{ ...blade(), vertex_groups: [`B${count - 1}`] }];
  return rigOf(bones, { meshes, actions: [{ name: "Slide", frame_range: [first, last], fcurves }] });
}

test.each([
  [[0, 10, 2047], []],
  [[0, 10, 2048], [expect.stringContaining("ends at frame 2048")]],
  [[2040, 2045, 2050], [expect.stringContaining("ends at frame 2050")]],
])("a sequence with keys at the frames %j", async (frames, wanted) => {
  expect(await findings(sliding(1, frames))).toEqual(wanted);
});

// 20 bones have 60 moving channels. Over 3 blocks, each takes 2 bytes for a frame and 2 for a block's header.
// Each of the 60 others takes a header and one value for a block.
test.each([
  [[0, 536, 536], []],
  [[0, 537, 537], [expect.stringContaining(`about ${60 * 2 * (538 + 3) + 60 * 4 * 3} bytes`)]],
  [[0, 400, 700], []],
])("a sequence holds 64 KB, and a held value takes no room: %j", async (frames, wanted) => {
  expect(await findings(sliding(20, frames))).toEqual(wanted);
});

/** Triangles over a few shared vertices. Their normals lie on a grid, `degrees` or more apart. */
function faceted(count: number, degrees: number, vertices = 3) {
  const angles = Array.from({ length: count }, (_, i) =>
    [(i % 60) * 1.5, Math.floor(i / 60) - 17].map((n) => (n * degrees * Math.PI) / 180),
  );
  const normals = angles.map(([around, up]) => [
    Math.cos(around) * Math.cos(up),
    Math.sin(around) * Math.cos(up),
    Math.sin(up),
  ]);
  const mesh = {
    name: "Rock",
    positions: Array.from({ length: vertices }, (_, i) => [i, i % 2, i % 3]).flat(),
    triangles: normals.flatMap((_, i) => [0, 1, 2].map((corner) => (i + corner) % vertices)),
    corner_normals: normals.flatMap((normal) => [normal, normal, normal]).flat(),
    weights: new Array(vertices).fill({ Arm: 1 }),
  };
  return rigOf([boneAt("Arm", 0)], { meshes: [mesh] });
}

test.each([
  ["2,048 normals", faceted(2048, 2.1), []],
  ["2,049 normals", faceted(2049, 2.1), [expect.stringContaining("2048 normals")]],
  ["2,049 normals that are alike", faceted(2049, 0.5), []],
  ["2,049 vertices", faceted(2049, 0, 2049), [expect.stringContaining("2048 vertices")]],
])("a body with %s", async (_, rig, wanted) => {
  expect(await findings(rig)).toEqual(wanted);
});
