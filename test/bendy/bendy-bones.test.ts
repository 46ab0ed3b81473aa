import { expect, it } from "vitest";
import { reconstruct, sample, verify } from "../../src/index.js";

const near = (values: ArrayLike<number>) => Array.from(values, (value) => expect.closeTo(value, 5));

function rigWith(settings: object, more: object = {}) {
  return {
    bones: [{ name: "Bendy", rest: {}, length: 2, bbone_segments: 2, ...settings }],
    meshes: [{ name: "Mesh", positions: [1, -1, 0, 1, 1, 0, 1, 3, 0], weights: [[[0, 1]], [[0, 1]], [[0, 1]]] }],
    ...more,
  };
}
const positionsOf = (rig: object) => [...(reconstruct(rig).meshes[0].positions ?? [])];

it("spreads a roll from head to tail, and holds it beyond the ends", () => {
  const rig = rigWith({ pose: { bbone_rollout: Math.PI } });
  expect(positionsOf(rig)).toEqual(near([1, -1, 0, 0, 1, -1, -1, 3, 0]));
});

it.each(["STRAIGHT", "CURVED"])("gives a keyed rest shape the result of a written one, with %s mapping", (mode) => {
  const settings = { bbone_segments: 6, bbone_mapping_mode: mode, pose: { bbone_rollout: 1, bbone_curveinz: 0.4 } };
  const values = [0, 0.8, -0.5, 0];
  const keyframe_points = values.map((value, frame) => ({ co: [frame, value] }));
  const actions = [{ name: "Go", fcurves: [{ data_path: 'data.bones["Bendy"].bbone_curveinx', keyframe_points }] }];
  const frames = [...sample(rigWith(settings, { actions }))].map((pose) => [...(pose.meshes[0].positions ?? [])]);
  expect(frames).toEqual(values.map((value) => near(positionsOf(rigWith({ ...settings, bbone_curveinx: value })))));
  expect(frames[1]).not.toEqual(near(frames[0]));
});

it("points at a handle that is not there", async () => {
  const { issues } = await verify(rigWith({ bbone_handle_type_end: "TANGENT", bbone_custom_handle_end: "Nobody" }));
  expect(issues).toContainEqual(
    expect.objectContaining({ code: "UNKNOWN_REFERENCE", pointer: "/bones/0/bbone_custom_handle_end" }),
  );
});

it.each(["STRAIGHT", "CURVED"])("reports a missing length, and stays finite, with %s mapping", async (mode) => {
  const rig = rigWith({ length: undefined, bbone_mapping_mode: mode });
  expect((await verify(rig)).issues).toContainEqual(expect.objectContaining({ code: "MISSING_LENGTH", bone: "Bendy" }));
  expect(positionsOf(rig)).toEqual(near([1, -1, 0, 1, 1, 0, 1, 3, 0]));
});
