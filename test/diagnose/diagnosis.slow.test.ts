import { describe, expect, test } from "vitest";
import type { CauseCode } from "../../src/core/issues/causes.js";
import { reconstruct, verify } from "../../src/index.js";
import type { Holdings } from "../support/faulty-exporter.js";
import { causesOf, faultyRig, misjudgedNoise, missedPairs } from "../support/faulty-rigs.js";
import { rejectionOf } from "../support/rejection.js";
import { boneAt, lineCurve, rigOf, translation } from "../support/rigs.js";

test("right values get no cause", async () => {
  expect(await verify(faultyRig([]))).toMatchObject({ ok: true, causes: [] });
});

test("two mistakes at once are both named", async () => {
  const { tried, missed } = await missedPairs(23);
  expect(tried).toBeGreaterThan(25);
  // Unkeyed values are read off the bones' matrices, which cannot be done while those are multiplied in another order.
  expect(missed).toEqual(["MULTIPLY_ORDER + UNKEYED_CHANNELS_DIFFER: named [MULTIPLY_ORDER]"]);
});

test("noise gets no cause", async () => {
  expect(await misjudgedNoise(14)).toEqual([]);
});

test("four at once are named with their particulars, the same each time", async () => {
  const rig = faultyRig(["AXES", "UNIT_SCALE", "INFLUENCES_TRUNCATED", "FRAME_OFFSET"]);
  const { causes, tolerance } = await verify(rig);
  expect(Object.fromEntries(causes.map(({ code, details }) => [code, details]))).toMatchObject({
    AXES: { axes: "x,-z,y" },
    UNIT_SCALE: { factor: 100 },
    INFLUENCES_TRUNCATED: { influences: 4, meshes: ["Body"] },
    FRAME_OFFSET: { frames: 1 },
  });
  expect(causes[0]).toMatchObject({ code: "UNIT_SCALE", with: causesOf({ causes }).slice(1) });
  expect(causes[0].residual).toBeLessThan(tolerance);
  expect((await verify(rig)).causes).toEqual(causes);
});

test("a root node that turns and shrinks everything is only axes and units", async () => {
  const rig = faultyRig([], { holds: { output: "matrix_world" } });
  const shrunk = (row: number[], sign = 1) => row.map((value) => 0.01 * sign * value);
  for (const bone of rig.expected.flatMap(({ bones }) => bones as any[])) {
    const [x, y, z, w] = bone.matrix_world;
    bone.matrix_world = [shrunk(x), shrunk(z), shrunk(y, -1), w];
  }
  expect(causesOf(await verify(rig)).sort()).toEqual(["AXES", "UNIT_SCALE"]);
});

test.each<[string, Holdings, CauseCode[]]>([
  ["vertices in the world", { space: "world" }, ["AXES", "QUATERNION_ORDER", "OBJECT_TRANSFORM_DOUBLED"]],
  ["vertices in the armature", { space: "armature" }, ["UNIT_SCALE", "SHEAR_LOST", "SKINNED_TWICE"]],
  ["vertices in the mesh", { space: "object" }, ["MESH_TRANSFORM_MISSING", "WEIGHTS_NOT_NORMALIZED"]],
  ["matrix_parent", { output: "matrix_parent" }, ["BONE_AXES", "INHERIT_FLAGS_IGNORED"]],
  ["matrix_skin", { output: "matrix_skin" }, ["AXES", "UNKEYED_CHANNELS_DIFFER"]],
  ["heads", { output: "head" }, ["UNIT_SCALE", "EULER_ORDER"]],
  ["two bones", { output: "matrix", hasBone: (bone) => bone % 3 === 0 && bone > 0 }, ["FRAME_RATE", "TRANSPOSED"]],
  ["an object", { prop: true }, ["ATTACHED_AT_HEAD", "CONSTRAINTS_IGNORED"]],
])("a cause is found from %s alone", async (_, holds, codes) => {
  for (const code of codes) expect(causesOf(await verify(faultyRig([code], { holds })))[0]).toBe(code);
});

test("a cause is found from a mesh's bounds alone", async () => {
  const rig = faultyRig(["INVERSE_BIND_MISSING"], { holds: { space: "world" } });
  const expected = rig.expected.map(({ meshes: [{ name, positions }], ...pose }) => {
    const axes = [0, 1, 2].map((axis) => positions.filter((_, at) => at % 3 === axis));
    const bounds = { min: axes.map((each) => Math.min(...each)), max: axes.map((each) => Math.max(...each)) };
    return { ...pose, meshes: [{ name, bounds }] };
  });
  expect(causesOf(await verify({ ...rig, expected }))).toEqual(["INVERSE_BIND_MISSING"]);
});

test("meshes with different mistakes are each blamed for their own", async () => {
  const codes: CauseCode[] = ["INFLUENCES_TRUNCATED", "SKINNED_TWICE", "WEIGHTS_NOT_NORMALIZED"];
  const [rig, faulty] = [faultyRig([]), codes.map((code) => faultyRig([code]))];
  const meshes = codes.map((name) => ({ ...rig.meshes[0], name }));
  const expected = rig.expected.map((pose, at) => ({
    ...pose,
    meshes: faulty.map((each, mesh) => ({ ...each.expected[at].meshes[0], name: codes[mesh] })),
  }));
  const { causes } = await verify({ ...rig, meshes, expected });
  expect(causes.map(({ code, details }) => [code, details.meshes]).sort()).toEqual(codes.map((code) => [code, [code]]));
});

test("the bone where a cause starts is named", async () => {
  expect((await verify(faultyRig(["INHERIT_FLAGS_IGNORED"]))).causes[0].details).toEqual({
    actions: ["Wave"],
    meshes: ["Body"],
    flags: ["use_inherit_rotation"],
    bones: ["Bone4"],
  });
});

test("one kind of constraint can be ignored while another is kept", async () => {
  const limit = { type: "LIMIT_LOCATION", use_max_x: true, max_x: 1 };
  const bones = [
    boneAt("A", 1, { location: [3, 0, 0], constraints: [limit] }),
    boneAt("B", 2, { constraints: [{ type: "COPY_LOCATION", subtarget: "A" }] }),
  ];
  const expected = [
    {
      bones: [
        { name: "A", head: [1, 1, 0] },
        { name: "B", head: [0, 2, 0] },
      ],
    },
  ];
  expect((await verify(rigOf(bones, { expected }))).causes).toMatchObject([
    { code: "CONSTRAINTS_IGNORED", details: { type: "COPY_LOCATION", bones: ["B"] } },
  ]);
});

test("of two causes that fit, the narrower comes first", async () => {
  const actions = [
    {
      name: "Go",
      fcurves: [
        lineCurve('pose.bones["A"].location', 0, [
          [1, 0],
          [5, 4],
        ]),
      ],
    },
  ];
  const expected = [2, 3].map((frame) => ({ frame, bones: [{ name: "A", matrix: translation(frame - 1, 1, 0) }] }));
  const { causes } = await verify(rigOf([boneAt("A", 1, { scale: [2, 2, 2] })], { actions, expected }));
  expect(causesOf({ causes })).toEqual(["SCALE_DROPPED", "UNKEYED_CHANNELS_DIFFER"]);
  expect(causes[0].with).toBeUndefined();
});

/** Linear skinning, and one vertex in the last pose that is off by 0.02 for no reason. */
function withOneStray() {
  const rig = faultyRig(["PRESERVE_VOLUME_IGNORED"], { vertices: 500, frames: [2, 4, 6, 8, 10, 12, 14, 16] });
  rig.expected[7].meshes![0].positions[3 * 322] += 0.02;
  return rig;
}

test("what a cause leaves unexplained is said, even if the search's sample lacked it", async () => {
  const left = expect.closeTo(0.02, 4);
  expect(await verify(withOneStray())).toMatchObject({
    unexplained: left,
    causes: [{ code: "PRESERVE_VOLUME_IGNORED", residual: left }],
  });
});

describe("allow", () => {
  const two: CauseCode[] = ["INFLUENCES_TRUNCATED", "PRESERVE_VOLUME_IGNORED"];

  test("makes a mismatch a warning if the allowed causes explain it in full", async () => {
    const report = await verify(faultyRig(two), { allow: two });
    expect(report.ok).toBe(true);
    expect(report.issues).toContainEqual(expect.objectContaining({ code: "VERTEX_MISMATCH", severity: "warning" }));
    expect(causesOf(report).sort()).toEqual(two);
  });

  test("still fails on another cause, or on what is left unexplained", async () => {
    expect((await verify(faultyRig(two), { allow: ["INFLUENCES_TRUNCATED"] })).ok).toBe(false);
    expect((await verify(withOneStray(), { allow: two })).ok).toBe(false);
  });

  test("accepts a code on other routes too, and changes no cause", () => {
    const { verification } = reconstruct(faultyRig(two), { frame: 9, allow: ["VERTEX_MISMATCH"] });
    expect(verification).toMatchObject({ ok: true, compared: { poses: 1 } });
    expect(causesOf(verification).sort()).toEqual(two);
  });

  test("refuses an unknown code with a suggestion, and the code of a refusal", async () => {
    expect((await rejectionOf(verify(rigOf([]), { allow: ["SHEAR_LSOT"] }))).message).toContain(
      'Did you mean "SHEAR_LOST"',
    );
    expect((await rejectionOf(verify(rigOf([]), { allow: ["SELF_PARENT"] }))).message).toContain("cannot be allowed");
  });
});
