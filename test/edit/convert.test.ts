import fc from "fast-check";
import { expect, test } from "vitest";
import { convert, reconstruct, toJson, verify } from "../../src/index.js";
import { channels, posedBones, SEEDED, triple } from "../support/arbitraries.js";
import { bendingRig, lossesOf, quarterTurn, strip } from "../support/exports.js";
import { expectClose, lineCurve, refusalOf, rigOf, threeBones } from "../support/rigs.js";

const ORDERS = ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"];
const ALL_AXES = ORDERS.flatMap((order) =>
  [0, 1, 2, 3, 4, 5, 6, 7].map((signs) => [...order].map((axis, i) => (signs & (1 << i) ? `-${axis}` : axis)).join()),
);

/** Straight from the meaning of `axes`: its first entry says where X goes. */
function carried(points: ArrayLike<number>, axes: string, unit: number): number[] {
  const out = Array(points.length).fill(0);
  for (let i = 0; i < points.length; i++) {
    const axis = axes.split(",")[i % 3];
    out[i - (i % 3) + "xyz".indexOf(axis.at(-1) as string)] = (axis.startsWith("-") ? -unit : unit) * points[i];
  }
  return out;
}

/** Vertices, and the origins of bones and objects. */
function pointsOf(rig: object, frame?: number): number[] {
  const { bones = [], objects, meshes } = reconstruct(rig, { frame });
  const origins = [...bones, ...objects.filter(({ name }) => name === "Prop")].flatMap(({ matrix_world = [] }) =>
    matrix_world.slice(0, 3).map((row) => row[3]),
  );
  return [...origins, ...meshes.flatMap(({ positions = [] }) => [...positions])];
}

const dressing = fc.record({
  placement: channels,
  prop: channels,
  positions: fc.tuple(triple(-1, 1), triple(-1, 1), triple(-1, 1)),
});

function dressed(bones: any[], { placement, prop, positions }: any) {
  const weights = positions.map((_, i) => [
    [i % bones.length, 1],
    [0, 0.5],
  ]);
  const mesh = { name: "Skin", positions: positions.flat(), triangles: [0, 1, 2], weights };
  return { armature: { ...placement, bones }, meshes: [mesh], objects: [{ name: "Prop", parent_bone: "B0", ...prop }] };
}

const clipRigs = fc.tuple(posedBones, dressing, channels, channels).map(([drawn, more, from, to]) => {
  const bones = drawn.map(({ inherit_scale: _, ...bone }) => ({ ...bone, rest: { ...bone.rest, scale: from.scale } }));
  const tracks = ["location", "rotation_quaternion", "scale"].map((path) => ({
    bone: "B0",
    path,
    times: [0, 1],
    values: [...from[path], ...to[path]],
  }));
  return { ...dressed(bones, more), clips: [{ name: "Move", tracks }] };
});

const actionRigs = fc.tuple(posedBones, dressing).map(([bones, more]) => {
  const fcurves = [
    quarterTurn("B0", 0, 24),
    lineCurve("location", 1, [
      [0, 0],
      [24, 2],
    ]),
  ];
  return { ...dressed(bones, more), actions: [{ name: "Move", fcurves }] };
});

test.each(ALL_AXES)("converting to %s commutes with evaluating, and back is the identity", (axes) => {
  const property = fc.property(fc.oneof(clipRigs, actionRigs), fc.constantFrom(1, 4), (rig, unit) => {
    const there = convert(rig, { axes, meters_per_unit: 1 / unit });
    const back = convert(toJson(there), { axes: "blender", meters_per_unit: 1 });
    for (const frame of [undefined, 7.5]) {
      const points = pointsOf(rig, frame);
      const within = 1e-5 * unit * Math.max(1, ...points.map(Math.abs));
      expectClose(pointsOf(there, frame), carried(points, axes, unit), within);
      expectClose(pointsOf(back, frame), points, within);
    }
    expect(back.objects).toHaveLength(1);
    expectClose(back.meshes?.[0].triangles, [0, 1, 2]);
  });
  fc.assert(property, { seed: SEEDED.seed + ALL_AXES.indexOf(axes), numRuns: 4 });
});

test("a rest in channels stays so, to the last digit, and a mirrored axis stays mirrored", () => {
  const rest = { location: [0.1, 0.2, 0.3], rotation_euler: [0.4, 0.5, 0.6], scale: [1, -2, 3] };
  const { armature, conventions } = convert(rigOf([{ name: "A", rest }]), { axes: "gltf" });
  expect(conventions).toEqual({ axes: "gltf", meters_per_unit: 1 });
  expect(armature.bones[0].rest).toEqual({
    location: [0.1, 0.3, -0.2],
    rotation_euler: [0.4, 0.6, -0.5],
    rotation_mode: "XZY",
    scale: [1, 3, -2],
  });
});

test("a rig that needs Blender's rules keeps its bones, and a mirror reverses its triangles", () => {
  const rig = bendingRig(threeBones(), strip({ uvs: [0, 0, 1, 0, 0, 1] }));
  const { armature, meshes, actions } = convert(rig, { axes: "unreal", meters_per_unit: 0.01 });
  expect([armature.bones, actions]).toMatchObject([rig.armature.bones, rig.actions]);
  expectClose(armature.matrix_world, [100, 0, 0, 0, 0, -100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 1]);
  expectClose(meshes?.[0].triangles, [0, 2, 1]);
  expectClose(meshes?.[0].uvs, [0, 0, 0, 1, 1, 0]);
});

test("expected poses go along, in both kinds of conversion", async () => {
  const clips = [{ name: "Slide", tracks: [{ bone: "Mid", path: "location", times: [0], values: [1, 2, 3] }] }];
  for (const rig of [bendingRig(), rigOf(threeBones(), { meshes: [strip()], clips })]) {
    const pose = reconstruct(rig, {
      frame: 2,
      outputs: ["matrix", "matrix_world", "head", "tail", "positions", "bounds"],
    });
    const expected = [{ ...pose, action: (rig.actions ?? rig.clips)[0].name }];
    const report = await verify(convert({ ...rig, expected }, { axes: "unity", meters_per_unit: 2 }));
    expect(report).toMatchObject({ ok: true, compared: { bones: 3, vertices: 3 } });
  }
});

test("a constraint that works along the world's axes is baked first, and that is said", () => {
  const floor = { type: "LIMIT_LOCATION", use_min_z: true, min_z: 2, owner_space: "WORLD" };
  const rig = bendingRig(threeBones({}, {}, { constraints: [floor] }));
  const converted = convert(rig, { axes: "gltf" });
  expect(lossesOf(converted.verification)).toMatchObject([{ message: expect.stringContaining("baked") }]);
  expectClose(pointsOf(converted, 4).slice(6, 9), [-1, 2, -1]);
});

test.each([{}, { axes: "x,x,z" }, { meters_per_unit: 0 }, { meters_per_unit: 1e-300 }])("%o is refused", (options) => {
  expect(refusalOf(() => convert(bendingRig(), options)).code).toBe("INVALID_OPTION");
});
