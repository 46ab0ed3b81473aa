import { describe, expect, test } from "vitest";
import { bone, copyLocation, keyed, posed } from "../support/constrained.js";
import { translation } from "../support/rigs.js";

const POINTER = "/armature/bones/1/constraints/0";

const withConstraint = (constraint, more = {}, goal = {}) => ({
  armature: { bones: [bone("Goal", [2, 4, 6], goal), bone("Owner", [0, 0, 0], { constraints: [constraint] })] },
  ...more,
});

describe("what a constraint points at", () => {
  test.each([
    ["a bone, with the armature left out", copyLocation("Goal"), [2, 4, 6]],
    ["a bone by its index", copyLocation(0), [2, 4, 6]],
    ["a point along a bone", copyLocation("Goal", { head_tail: 0.5 }), [2, 4.5, 6]],
    ["an object", copyLocation("", { target: "Empty" }), [7, 8, 9]],
    ["a null target", copyLocation("Goal", { target: null }), [0, 0, 0]],
    ["the armature with no bone", copyLocation("", { target: "Armature" }), [0, 0, 0]],
    ["its own bone", copyLocation("Owner", { head_tail: 1 }), [0, 0, 0]],
  ])("%s", async (_, constraint, head) => {
    const objects = [{ name: "Empty", location: [7, 8, 9] }];
    const { heads, issues } = await posed(withConstraint(constraint, { objects }));
    expect(heads.Owner).toEqual(head);
    expect(issues).toEqual([]);
  });

  test.each([
    ["target", copyLocation("", { target: "Goal" }), /no such object.*subtarget/],
    ["subtarget", copyLocation("Gaol"), /no such bone/],
    ["space_subtarget", copyLocation("Goal", { owner_space: "CUSTOM", space_subtarget: "X" }), /no such bone/],
    ["targets/0/subtarget", { type: "ARMATURE", targets: [{ subtarget: "X" }] }, /no such bone/],
    ["action", { type: "ACTION", subtarget: "Goal", action: "X" }, /no such action/],
  ])("an unknown %s is pointed at", async (field, constraint, message) => {
    const { heads, issues } = await posed(withConstraint(constraint));
    expect(heads.Owner).toEqual([0, 0, 0]);
    expect(issues).toMatchObject([{ code: "UNKNOWN_REFERENCE", pointer: `${POINTER}/${field}` }]);
    expect(issues[0].message).toMatch(message);
  });

  test("a length is missed only where it is needed", async () => {
    const at = (head_tail) => posed(withConstraint(copyLocation("Goal", { head_tail }), {}, { length: undefined }));
    expect((await at(0)).issues).toEqual([]);
    expect((await at(1)).issues).toMatchObject([{ code: "MISSING_LENGTH", bone: "Goal" }]);
  });
});

describe("what is not modelled", () => {
  const meshes = [{ name: "Body", location: [1, 1, 1], positions: [0, 0, 0], vertex_groups: ["Tip"] }];
  const actions = [keyed("location", [1, 0])];

  test.each([
    ["another type", { type: "SHRINKWRAP", target: "Body" }],
    ["a vertex group", copyLocation("Tip", { target: "Body" })],
    ["a rest length that Blender has yet to measure", { type: "STRETCH_TO", subtarget: "Goal" }],
    ["an object action in quaternions", { type: "ACTION", action: "Act", use_bone_object_action: true }],
  ])("%s is an error", async (_, constraint) => {
    const { ok, issues } = await posed(withConstraint(constraint, { meshes, actions }));
    expect(ok).toBe(false);
    expect(issues).toContainEqual(expect.objectContaining({ code: "UNSUPPORTED_FEATURE", pointer: POINTER }));
  });

  test("a muted one is not reported, unless an action can turn it on", async () => {
    const wrap = { type: "SHRINKWRAP", mute: true };
    expect((await posed(withConstraint(wrap))).ok).toBe(true);
    const unmutes = keyed('pose.bones["Owner"].constraints[0].mute', [1, 0]);
    expect((await posed(withConstraint(wrap, { actions: [unmutes] }), { frame: 1 })).ok).toBe(false);
  });

  test("a subtarget on an object is reported, and the object is used", async () => {
    const objects = [{ name: "Other", location: [7, 8, 9] }];
    const { heads, ok } = await posed(withConstraint(copyLocation("Hand", { target: "Other" }), { objects }));
    expect([ok, heads.Owner]).toEqual([false, [7, 8, 9]]);
  });

  test("a vertex group that the mesh lacks means the mesh itself", async () => {
    const { heads } = await posed(withConstraint(copyLocation("Gone", { target: "Body" }), { meshes }));
    expect(heads.Owner).toEqual([1, 1, 1]);
  });

  test("one such bone takes the rest of its IK chain with it", async () => {
    const ik = { type: "IK", subtarget: "Goal", chain_count: 2 };
    const pose = { matrix: translation(0, 0, 0) };
    const { ok, issues } = await posed({
      bones: [
        bone("Goal", [1, 1, 0]),
        bone("Upper", [0, 0, 0], { constraints: [{ type: "SHRINKWRAP" }], pose }),
        bone("Lower", [0, 1, 0], { parent: "Upper", constraints: [ik] }),
      ],
    });
    expect(ok).toBe(false);
    expect(issues).toContainEqual(expect.objectContaining({ severity: "error", bone: "Lower" }));
  });
});

describe("switching a constraint", () => {
  test.each([
    ["influence", { influence: 0 }, [0, 1], [1, 2, 3]],
    ["mute", { mute: true }, [1, 0], [2, 4, 6]],
    ["enabled", { mute: true }, [1, 1], [2, 4, 6]],
    ["mute", { enabled: false }, [0, 0], [2, 4, 6]],
    ["use_y", {}, [0, 0], [2, 0, 6]],
  ])("a keyed %s overrides %o", async (setting, given, [from, to], head) => {
    const action = keyed(`pose.bones["Owner"].constraints["Copy"].${setting}`, [0, from], [2, to]);
    const document = withConstraint(copyLocation("Goal", { name: "Copy", ...given }), { actions: [action] });
    expect((await posed(document, { frame: 1 })).heads.Owner).toEqual(head);
  });

  test("a clip plays without constraints", async () => {
    const clips = [{ name: "Clip", tracks: [{ bone: "Goal", path: "location", times: [0], values: [5, 5, 5] }] }];
    const { heads } = await posed(withConstraint(copyLocation("Goal"), { clips }), { action: "Clip" });
    expect(heads).toEqual({ Goal: [5, 5, 5], Owner: [0, 0, 0] });
  });
});
