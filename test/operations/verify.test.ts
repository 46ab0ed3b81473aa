import { describe, expect, it } from "vitest";
import { reconstruct, verify } from "../../src/index.js";
import { boneAt, codesOf, expectClose, lineCurve, rigOf, threeBones, translation } from "../support/rigs.js";

const at = (name: string, x: number, y: number) => ({ name, matrix: translation(x, y, 0) });
const expecting = (pose: object, more: object = {}, bones: object[] = threeBones()) =>
  rigOf(bones, { expected: [pose], ...more });

describe("comparing with expected poses", () => {
  it("names the bone where a difference starts, and not those below it", async () => {
    const report = await verify(expecting({ bones: [at("Tip", 0.5, 2), at("Root", 0, 0), at("Mid", 0.5, 1)] }));
    expect(report).toMatchObject({
      ok: false,
      compared: { poses: 1, bones: 3 },
      max_error: { position: 0.5, rotation: 0 },
    });
    expect(report.issues).toMatchObject([
      { code: "POSE_MISMATCH", bone: "Mid", pointer: "/expected/0/bones/2", error: 0.5 },
    ]);
  });

  it("takes its tolerance from the rig's size, unless one is given", async () => {
    const off = (x: number, options = {}) => verify(expecting({ bones: [at("Tip", x, 2)] }), options);
    expect((await off(0)).tolerance).toBeCloseTo(3e-4, 10);
    expect(
      [await off(2.9e-4), await off(3.1e-4), await off(0.4, { tolerance: 0.5 })].map((report) => report.ok),
    ).toEqual([true, false, true]);
  });

  it("judges a rotation at a tenth of the rig's size, however the armature is scaled", async () => {
    const turned = async (angle: number) => {
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const matrix = [
        [cos, -sin, 0, 0],
        [sin, cos, 0, 0],
        [0, 0, 1, 0],
        [0, 0, 0, 1],
      ];
      return verify({
        armature: { scale: [0.1, 0.1, 0.1], bones: threeBones() },
        expected: [{ bones: [{ name: "Root", matrix }] }],
      });
    };
    expect((await turned(0.0009)).ok).toBe(true);
    const { ok, max_error } = await turned(0.0011);
    expect(ok).toBe(false);
    expect(max_error.rotation).toBeCloseTo(0.0011, 9);
  });

  it("names the worst vertex, and measures it in world units from any space", async () => {
    const meshes = [{ name: "Skin", scale: [2, 2, 2], positions: [0, 0, 0, 1, 0, 0, 2, 0, 0] }];
    const pose = { space: "object", meshes: [{ name: "Skin", positions: [0, 0.25, 0, 1, 0, 1.5, 2, 0, 0] }] };
    const report = await verify(expecting(pose, { meshes }));
    expect(report.issues).toMatchObject([{ code: "VERTEX_MISMATCH", mesh: "Skin", vertex: 1, error: 3 }]);
    expect(report.compared.vertices).toBe(3);
  });

  it("compares an object on a bone's tail", async () => {
    const objects = [{ name: "Hat", parent_bone: "Tip" }];
    const hatAt = (y: number) =>
      verify(expecting({ objects: [{ name: "Hat", matrix_world: translation(0, y, 0) }] }, { objects }));
    expect((await hatAt(3)).ok).toBe(true);
    expect((await hatAt(7)).issues).toMatchObject([{ code: "OBJECT_MISMATCH", object: "Hat", error: 4 }]);
  });

  it("takes a whole reply as expected, even with repeated names", async () => {
    const twins = [boneAt("Twin", 0), boneAt("Twin", 5)];
    expect(await verify(expecting(reconstruct(rigOf(twins)), {}, twins))).toMatchObject({
      ok: true,
      compared: { bones: 2 },
    });
  });

  it("fails if nothing that was given could be compared", async () => {
    expect(await verify(rigOf(threeBones()))).toMatchObject({ ok: true, issues: [{ code: "NOTHING_COMPARED" }] });
    const report = await verify(expecting({ bones: [at("Gone", 0, 0)] }));
    expect([report.ok, codesOf(report)]).toEqual([false, ["UNKNOWN_REFERENCE", "NOTHING_COMPARED"]]);
  });

  it("keeps to the action and frames that are asked for", async () => {
    const actions = [
      {
        name: "Slide",
        fcurves: [
          lineCurve('pose.bones["Root"].location', 0, [
            [0, 0],
            [4, 4],
          ]),
        ],
      },
    ];
    const expected = [1, 2].map((frame) => ({ action: "Slide", frame, bones: [at("Root", 1, 0)] }));
    const rig = rigOf(threeBones(), { actions, expected });
    expect((await verify(rig, { frame: 1 })).ok).toBe(true);
    expect((await verify(rig, { action: "Slide" })).issues[0]).toMatchObject({ action: "Slide", frame: 2, error: 1 });
  });
});

describe("what is not modelled", () => {
  const constraints = [{ type: "SHRINKWRAP", name: "Wrap" }];

  it("is an error, unless it is muted", async () => {
    const { verification } = reconstruct(rigOf(threeBones({}, { constraints })));
    expect(verification.issues).toContainEqual(
      expect.objectContaining({ code: "UNSUPPORTED_FEATURE", severity: "error", bone: "Mid" }),
    );
    expect(
      reconstruct(rigOf(threeBones({}, { constraints: [{ ...constraints[0], mute: true }] }))).verification.ok,
    ).toBe(true);
  });

  it.each([
    ["a pin", rigOf(threeBones({}, { constraints, pose: { matrix: translation(4, 1, 0) } }))],
    ["an expected pose", expecting({ bones: [at("Mid", 4, 1)] }, {}, threeBones({}, { constraints }))],
  ])("is a warning where %s stands in, and the child follows that", (_, rig) => {
    const { bones, verification } = reconstruct(rig);
    expectClose(bones![2].matrix, translation(4, 2, 0));
    expect(verification).toMatchObject({ ok: true, compared: { bones: 0 } });
    expect(verification.issues[0]).toMatchObject({ code: "UNSUPPORTED_FEATURE", severity: "warning" });
  });

  it("includes a length or normals that are needed and missing", () => {
    const rig = rigOf([boneAt("A", 0, { length: undefined })], { meshes: [{ name: "Skin", positions: [] }] });
    expect(codesOf(reconstruct(rig, { outputs: ["tail", "normals"] }).verification)).toEqual([
      "MISSING_LENGTH",
      "MISSING_NORMALS",
    ]);
  });
});

describe("a reply as an expected pose", () => {
  const slide = (name: string, to: number) => ({
    name,
    fcurves: [
      lineCurve('pose.bones["Mid"].location', 0, [
        [1, 0],
        [3, to],
      ]),
    ],
  });
  const rig = {
    armature: { location: [0, 0, 5], bones: threeBones().reverse() },
    meshes: [{ name: "Skin", positions: [0, 2, 0], weights: [{ Tip: 1 }] }],
    actions: [slide("Left", -2), slide("Right", 2)],
  };

  it.each(["named", "packed"] as const)("keeps its action and its space, %s", async (layout) => {
    const outputs = ["matrix_world", "tail", "positions"] as const;
    const reply = reconstruct(rig, { action: "Right", frame: 2, space: "armature", layout, outputs: [...outputs] });
    expect(reply).toMatchObject({ action: "Right", frame: 2, space: "armature" });
    expect(await verify({ ...rig, expected: [reply] })).toMatchObject({
      issues: [],
      compared: { bones: 3, vertices: 1 },
    });
  });

  it("names the packed bone that is wrong", async () => {
    const { issues } = await verify({ ...rig, expected: [{ packed: { head: [0, 2, 0, 0, 1, 0.5, 0, 0, 0] } }] });
    expect(issues).toMatchObject([{ code: "POSE_MISMATCH", bone: "Mid", error: 0.5, pointer: "/expected/0/packed" }]);
  });

  it("needs packed values for every bone", async () => {
    const { issues } = await verify({ ...rig, expected: [{ packed: { head: [0, 2, 0] } }] });
    expect(issues).toMatchObject([{ code: "INVALID_FIELD", pointer: "/expected/0/packed/head" }]);
  });
});

it.each([
  ["is off by 500 mm in position.", translation(0.5, 1e-9, 0)],
  [
    "is off by 3 m in position and 90° in rotation.",
    [
      [0, -1, 0, 3],
      [1, 0, 0, 0],
      [0, 0, 1, 0],
    ],
  ],
  ["is mirrored.", translation(0, 0, 0).with(0, [-1, 0, 0, 0])],
  ["is not affine: its last row is not 0, 0, 0, 1.", translation(0, 0, 0).with(3, [4, 0, 0, 1])],
])("says that a matrix %s", async (words, matrix) => {
  const { issues } = await verify(expecting({ bones: [{ name: "Root", matrix }] }));
  expect(issues[0].message.split(" To accept it")[0]).toBe(`The matrix of "Root" ${words}`);
});

it("says when an expected bone's id and name are of different bones", async () => {
  const bones = threeBones({ id: 7 }, { id: 8 }, { id: 9 });
  const { issues } = await verify(expecting({ bones: [{ ...at("Tip", 0, 1), id: 8 }] }, {}, bones));
  expect(issues).toMatchObject([{ code: "FIELD_IGNORED", pointer: "/expected/0/bones/0/name", bone: "Mid" }]);
});

it("fails a rig that overflows, even with nothing to compare", async () => {
  const huge = { scale: [1e30, 1e30, 1e30] };
  expect(await verify(rigOf(threeBones(huge, huge)))).toMatchObject({ ok: false, issues: [{ code: "NON_FINITE" }] });
});
