import { expect, test } from "vitest";
import { merge, reconstruct, toJson } from "../../src/index.js";
import { bendingRig, strip } from "../support/exports.js";
import { boneAt, codesOf, expectClose, refusalOf, rigOf, threeBones, translation } from "../support/rigs.js";

/** At frame 4, "Mid" has turned a quarter about (0, 1, 0): a point (x, y) of its own space is at (−y, 1 + x). */
const bent = (rig: object) => reconstruct(toJson(rig), { frame: 4 });

/** Modelled at the origin, with a bone of its own. */
const sword = (grip = "Mid", more: object = {}) =>
  rigOf([boneAt(grip, 0), boneAt("Blade", 2, { parent: grip })], {
    meshes: [{ name: "Sword", positions: [1, 0, 0, 0, 3, 0], weights: [[[0, 1]], [[1, 1]]] }],
    ...more,
  });

test("paired bones follow the rig, and the others are appended", () => {
  const merged = merge(bendingRig(), sword());
  expect(merged.armature.bones.map(({ name, parent }) => `${name}<${parent}`)).toEqual([
    "Root<undefined",
    "Mid<Root",
    "Tip<Mid",
    "Blade<Mid",
  ]);
  expectClose(bent(merged).meshes[1].positions, [0, 2, 0, -3, 1, 0]);
  expect(merged.verification).toMatchObject({ ok: true, max_error: { vertex: 0 } });
  expect(merged.verification.issues.find(({ code }) => code === "REST_DIFFERS")).toMatchObject({
    error: 1,
    file: "part 1",
  });
});

test("a joints table pairs by id, even where the rig's names repeat", () => {
  const bones = [boneAt("Bone", 0, { id: 10 }), boneAt("Bone", 1, { id: 20, parent: 10, location: [5, 0, 0] })];
  const merged = merge(rigOf(bones), sword("Grip", { joints: [20, null] }));
  expect(merged.armature.bones[2]).toMatchObject({ name: "Blade", id: 21, parent: 20 });
  expectClose(reconstruct(toJson(merged)).meshes[0].positions, [6, 1, 0, 5, 4, 0]);
  expect(refusalOf(() => merge(rigOf(bones), sword("Bone"))).code).toBe("AMBIGUOUS_NAME");
});

test("a part keeps its own inverse binds, and comes into the rig's units", () => {
  const part = sword("Mid", { conventions: { meters_per_unit: 0.5 } });
  part.meshes[0].inverse_bind_matrices = [translation(0, 0, 4), translation(0, -3, 0)];
  expectClose(bent(merge(bendingRig(), part)).meshes[1].positions, [0, 1.5, 2, -1, 1, 0]);
});

test("objects keep their place on a bone of another length, and names and pointers stay apart", () => {
  const follow = { type: "COPY_LOCATION", target: "Strip" };
  const part = rigOf([boneAt("Grip", 0, { length: 3 }), boneAt("Charm", 0, { constraints: [follow] })], {
    joints: ["Mid", null],
    objects: [{ name: "Strip", parent_bone: "Grip", location: [0, 0, 1] }],
  });
  const merged = merge(bendingRig(), [part]);
  const { objects, bones } = bent(merged);
  expect([objects[0].name, codesOf(merged.verification)]).toEqual([
    "Strip.001",
    expect.arrayContaining(["NAME_CHANGED"]),
  ]);
  for (const placed of [objects[0], bones?.[3]])
    expectClose(
      placed?.matrix_world?.map((row) => row[3]),
      [-3, 1, 1, 1],
    );
});

test("neither side's idle groups start to deform, and the part's bones do", () => {
  const stale = strip({ vertex_groups: ["Root", "Blade", "Tip"] });
  const part = sword();
  Object.assign(part.meshes[0], { vertex_groups: ["Mid", "Tip"] });
  const { meshes } = bent(merge(bendingRig(threeBones({}, { use_deform: false }), stale), part));
  expectClose(meshes[0].positions?.slice(3, 6), [1, 1.5, 0]);
  expectClose(meshes[1].positions, [0, 2, 0, 0, 3, 0]);
});

test("two parts' own bones stay apart, and a part's motion is reported as left out", () => {
  const merged = merge(bendingRig(), [sword("Mid", { actions: [{ name: "Glint", fcurves: [] }] }), sword("Root")]);
  expect(merged.armature.bones[4]).toMatchObject({ name: "Blade.001", parent: "Root" });
  expectClose(bent(merged).meshes[2].positions, [1, 0, 0, 0, 3, 0]);
  expect(merged.verification.issues).toContainEqual(
    expect.objectContaining({ code: "DATA_DROPPED", message: expect.stringContaining("Glint") }),
  );
});

test.each([
  [sword("Grip"), { code: "NO_PAIRED_BONE" }],
  [sword("Grip", { joints: [1] }), { code: "INVALID_FIELD", pointer: "/joints" }],
  [sword("Grip", { joints: [9, null] }), { code: "INVALID_FIELD", pointer: "/joints/0" }],
  [{ bones: [{ name: "Mid" }] }, { code: "INVALID_FIELD", pointer: "/bones/0" }],
])("a faulty part is refused, and named (%#)", (part, issue) => {
  expect(refusalOf(() => merge(bendingRig(), [sword(), part])).issues[0]).toMatchObject({ ...issue, file: "part 2" });
});
