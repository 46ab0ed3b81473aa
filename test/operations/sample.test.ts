import { describe, expect, it } from "vitest";
import { reconstruct, sample } from "../../src/index.js";
import { boneAt, codesOf, expectClose, flat, lineCurve, refusalOf, rigOf, threeBones } from "../support/rigs.js";

const ROOT_X = 'pose.bones["Root"].location';
const slide = lineCurve(ROOT_X, 0, [
  [0.5, 1],
  [3.5, 7],
]);
const withCurves = (fcurves: object[], bones: object[] = threeBones(), more: object = {}) =>
  rigOf(bones, { actions: [{ name: "Slide", fcurves }], ...more });
const rootX = (rig: object, frame: number) => reconstruct(rig, { frame, outputs: ["head"] }).bones![0].head![0];

describe("frames", () => {
  it.each([
    [undefined, [0.5, 1, 2, 3, 3.5]],
    ["1,2.5,-7", [1, 2.5, -7]],
    ["-2..1", [-2, -1, 0, 1]],
    ["0..0.3:0.1,9", [0, 0.1, 0.2, 0.3, 9]],
    [
      [4, "1..2"],
      [4, 1, 2],
    ],
  ])("%j means %j", (frames, wanted) => {
    expect(sample(withCurves([slide]), { frames }).frames).toEqual(wanted);
  });

  it.each(["", "a", "5..1", "1..5:0", "1...5", "1e999", "1,,2"])("%j is refused", (frames) => {
    expect(refusalOf(() => sample(withCurves([slide]), { frames })).code).toBe("INVALID_OPTION");
  });

  it("are refused past the limits before any is made", () => {
    expect(refusalOf(() => sample(withCurves([slide]), { frames: "0..1e15" })).code).toBe("LIMIT_EXCEEDED");
    expect(
      refusalOf(() =>
        sample(
          withCurves([
            lineCurve(ROOT_X, 0, [
              [0, 0],
              [1e30, 1],
            ]),
          ]),
        ),
      ).code,
    ).toBe("LIMIT_EXCEEDED");
    expect(refusalOf(() => sample(withCurves([slide]), {}, { limits: { work: 14 } })).message).toContain("is 15");
  });
});

describe("the action", () => {
  const two = rigOf(threeBones(), {
    actions: [
      { name: "Walk", fcurves: [] },
      { name: "Run", fcurves: [] },
    ],
  });

  it.each([{ action: "Jump" }, {}])("must be one that there is, and the message lists them: %j", (options) => {
    expect(refusalOf(() => sample(two, options))).toMatchObject({
      code: "UNKNOWN_ACTION",
      message: expect.stringContaining('"Walk", "Run"'),
    });
  });

  it("plays in reconstruct only if it or a frame is named, and then from its first frame", () => {
    const heads = [{}, { action: "Slide" }, { frame: 2 }].map((options) => reconstruct(withCurves([slide]), options));
    expect(heads.map(({ frame, bones }) => [frame, bones![0].matrix![0][3]])).toEqual([
      [undefined, 0],
      [0.5, 1],
      [2, 4],
    ]);
  });

  it("keeps the document's values where it has no key, splitting a matrix_basis", () => {
    const matrix_basis = [
      [0, -2, 0, 9],
      [2, 0, 0, 5],
      [0, 0, 2, 0],
      [0, 0, 0, 1],
    ];
    const { bones } = reconstruct(withCurves([slide], [boneAt("Root", 0, { matrix_basis })]), { frame: 2 });
    expectClose(bones![0].matrix, [
      [0, -2, 0, 4],
      [2, 0, 0, 5],
      [0, 0, 2, 0],
      [0, 0, 0, 1],
    ]);
  });

  it("decides the rotation mode of a bone that has none", () => {
    const rig = withCurves([lineCurve('pose.bones["Root"].rotation_euler', 2, [[1, Math.PI / 2]])]);
    expectClose(reconstruct(rig, { frame: 1, outputs: ["tail"] }).bones![0].tail, [-1, 0, 0]);
  });

  it("finds a bone whose name has quotes, dots and brackets", () => {
    const curve = { ...slide, data_path: String.raw`pose.bones["a\"].b[\\"].location` };
    expect(rootX(withCurves([curve], [boneAt('a"].b[\\', 0)]), 2)).toBe(4);
  });
});

describe("a faulty curve", () => {
  it.each([
    [
      "KEYS_UNSORTED",
      lineCurve(ROOT_X, 0, [
        [3, 6],
        [1, 2],
      ]),
      4,
    ],
    [
      "KEYS_REPEATED",
      lineCurve(ROOT_X, 0, [
        [0, 9],
        [1, 9],
        [1, 2],
        [3, 6],
      ]),
      4,
    ],
    ["CURVE_IGNORED", lineCurve(ROOT_X, 0, []), 0],
    ["CURVE_IGNORED", { ...slide, data_path: 'pose.bones["Root"]["IK_FK"]' }, 0],
    ["UNKNOWN_REFERENCE", { ...slide, data_path: 'pose.bones["Gone"].location' }, 0],
    ["UNKNOWN_REFERENCE", { ...slide, data_path: 'pose.bones["Root"].constraints["Gone"].influence' }, 0],
    ["UNKNOWN_REFERENCE", { ...slide, object: "Gone" }, 0],
    ["UNSUPPORTED_FEATURE", { ...slide, data_path: "delta_location" }, 0],
    ["UNSUPPORTED_FEATURE", { ...slide, data_path: "pose.bones[Root]" }, 0],
    ["UNSUPPORTED_FEATURE", { ...slide, modifiers: [{ type: "NOISE", strength: 1 }] }, 4],
  ])("is reported as %s when its action plays: %j", (code, curve, x) => {
    const rig = withCurves([curve]);
    expect(sample(rig, { frames: [2] }).verification.issues).toMatchObject([
      { code, action: "Slide", pointer: expect.stringMatching(/^\/actions\/0\/fcurves\/0/) },
    ]);
    expect(rootX(rig, 2)).toBe(x);
    expect(codesOf(reconstruct(rig).verification)).toEqual([]);
  });

  it("is refused if its array_index is past the property's end", () => {
    const [issue] = refusalOf(() => sample(withCurves([{ ...slide, array_index: 3 }]))).issues;
    expect(issue).toMatchObject({ code: "INVALID_FIELD", pointer: "/actions/0/fcurves/0/array_index" });
  });
});

describe("the iterator", () => {
  const rig = withCurves([slide], threeBones(), {
    meshes: [{ name: "Dot", positions: [0, 0, 0], weights: [[[0, 1]]] }],
  });

  it("gives poses that can be kept", () => {
    expect([...sample(rig, { frames: "1,2" })].map((pose) => flat(pose.meshes[0].positions))).toEqual([
      [2, 0, 0],
      [4, 0, 0],
    ]);
  });

  it("checks only the expected poses of its frames", () => {
    const expected = [
      { frame: 1, bones: [{ name: "Root", head: [2, 0, 0] }] },
      { frame: 2, bones: [{ name: "Root", head: [9, 0, 0] }] },
    ];
    expect(sample({ ...rig, expected }, { frames: "1,3" }).verification).toMatchObject({
      ok: true,
      compared: { poses: 1 },
    });
    expect(refusalOf(() => sample({ ...rig, expected }, { strict: true }))).toMatchObject({
      status: 422,
      code: "POSE_MISMATCH",
    });
  });

  it("refuses a pose that overflows", () => {
    const huge = threeBones({ scale: [1e30, 1, 1] }, { scale: [1e30, 1, 1] });
    expect(refusalOf(() => [...sample(withCurves([slide], huge))]).code).toBe("NON_FINITE");
  });
});
