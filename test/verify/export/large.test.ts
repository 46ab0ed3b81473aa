// Meshes with enough vertices that most frames are judged by their joints alone.
import { expect, test } from "vitest";
import { verify } from "../../../src/index.js";
import { bones, clip, exported, findings, slide, source, tipTrack } from "../../support/boxes.js";
import { GLB, RIG } from "../../support/example-character.js";
import { editGlb } from "../../support/gltf-scenes.js";
import { lineCurve } from "../../support/rigs.js";

const COUNT = 1200;
const FRAMES = 40;

/** Points on a line from Y = 0 to 2, which go from "Root" to "Tip". The last is `reach` out along Z. */
const cloud = (more = {}, reach = 0) => ({
  name: "Body",
  positions: Array.from({ length: COUNT }, (_, at) => [0, (2 * at) / COUNT, at === COUNT - 1 ? reach : 0]).flat(),
  weights: Array.from({ length: COUNT }, (_, at) => ({ Root: 1 - (at + 1) / COUNT, Tip: (at + 1) / COUNT })),
  ...more,
});

/** A value on each frame, which is 0 but for `height` on frame 23. */
const spike = (height: number) => Array.from({ length: FRAMES + 1 }, (_, frame) => [frame, frame === 23 ? height : 0]);
const inSeconds = (keys: number[][]) => keys.map(([frame, value]) => [frame / 4, value]);
const jerk = { actions: [slide("Slide", spike(1))] };
const jerkClip = (...more: object[]) => [clip("Slide", tipTrack(inSeconds(spike(1))), ...more)];

test("a right export passes, with every vertex of every frame accounted for", async () => {
  const report = await verify(source({ meshes: [cloud()], ...jerk }), {
    export: exported({ meshes: [cloud()], clips: jerkClip() }),
  });
  expect([findings(report), report.compared.vertices]).toEqual([[], COUNT * (FRAMES + 1)]);
});

const worstOf = async (inSource: object, inExport: object, list = bones()) => {
  const { issues } = await verify(source({ ...jerk, ...inSource }, list), {
    export: exported({ clips: jerkClip(), ...inExport }),
  });
  const { frame, error } = issues.find(({ code }) => code === "VERTEX_MISMATCH") ?? {};
  return [frame, error];
};

test("one wrong weight is found on the one frame that shows it", async () => {
  const weights = cloud().weights.with(COUNT - 1, { Root: 0.01, Tip: 0.99 });
  expect(await worstOf({ meshes: [cloud()] }, { meshes: [cloud({ weights })] })).toEqual([23, expect.closeTo(0.01, 5)]);
});

test("so is a turn that is too small for the joint's own check, at a vertex that is far from it", async () => {
  const keys = spike(5e-4);
  const values = keys.flatMap(([, angle]) => [Math.cos(angle / 2), 0, Math.sin(angle / 2), 0]);
  const turn = { bone: "Tip", path: "rotation_quaternion", times: inSeconds(keys).map(([time]) => time), values };
  const meshes = [cloud({}, 10)];
  expect(await worstOf({ meshes }, { meshes, clips: jerkClip(turn) })).toEqual([23, expect.closeTo(5e-3, 5)]);
});

test("so is a weight on a bone that the source's vertices never follow", async () => {
  const weights = Array.from({ length: COUNT }, (): object => ({ Root: 1 }));
  const changed = weights.with(COUNT - 1, { Root: 0.99, Tip: 0.01 });
  const found = await worstOf({ meshes: [cloud({ weights })] }, { meshes: [cloud({ weights: changed })] });
  expect(found).toEqual([23, expect.closeTo(0.01, 5)]);
});

test("so is a shape key's value, and a mesh that moves in its armature", async () => {
  const shape_keys = [
    { name: "Basis", vertices: [], positions: [] },
    { name: "Up", vertices: [0], positions: [0, 0, 1] },
  ];
  const meshes = [cloud({ shape_keys })];
  for (const [path, index] of [
    ['key_blocks["Up"].value', 0],
    ["location", 2],
  ] as const) {
    const fcurves = [...jerk.actions[0].fcurves, { ...lineCurve(path, index, spike(0.1)), object: "Body" }];
    expect(await worstOf({ meshes, actions: [{ name: "Slide", fcurves }] }, { meshes })).toEqual([
      23,
      expect.closeTo(0.1, 5),
    ]);
  }
});

test("the copies of a prop do not count against the limit on vertices", async () => {
  const level = editGlb(GLB, (json) => {
    const { POSITION } = json.meshes[0].primitives[0].attributes;
    const mesh = json.meshes.push({ primitives: [{ attributes: { POSITION }, mode: 0 }] }) - 1;
    for (let at = 0; at < 500; at++)
      json.scenes[0].nodes.push(json.nodes.push({ name: `Prop${at}`, mesh, translation: [9 + at, 0, 0] }) - 1);
  });
  const { compared } = await verify(RIG, { export: GLB, frame: 0, action: "Wave" });
  const limits = { vertices: 4 * compared.vertices };
  const { issues } = await verify(RIG, { export: level, frame: 0, action: "Wave" }, { limits });
  expect(issues.find(({ code }) => code === "UNPAIRED_MESH")?.count).toBe(500);
});
