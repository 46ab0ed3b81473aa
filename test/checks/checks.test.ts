import { describe, expect, test } from "vitest";
import { reconstruct, verify } from "../../src/index.js";
import { boneAt, lineCurve, rigOf, threeBones } from "../support/rigs.js";

const findingsOf = async (rig: object, options = {}) =>
  (await verify(rig, options)).issues.filter(({ code }) => code !== "NOTHING_COMPARED");

const meshWith = (weights: object[], more = {}) => ({
  meshes: [{ name: "Body", positions: weights.flatMap((_, i) => [1, i, 0]), weights, ...more }],
});

/** Keys at frames 1, 5, 9 and so on. `values` has a list for each array index. */
const keying = (path: string, ...values: number[][]) => ({
  actions: [
    {
      name: "Go",
      fcurves: values.map((list, index) =>
        lineCurve(
          `pose.bones["Mid"].${path}`,
          index,
          list.map((value, key) => [1 + 4 * key, value]),
        ),
      ),
    },
  ],
});

describe("weights", () => {
  test("a vertex with no weight, a tiny one, or one on a bone that does not deform, is unweighted", async () => {
    const rig = rigOf(
      threeBones({}, {}, { use_deform: false }),
      meshWith([{ Root: 1 }, {}, { Mid: 1e-5 }, { Tip: 1 }]),
    );
    expect(await findingsOf(rig)).toMatchObject([{ code: "UNWEIGHTED_VERTICES", vertices: [1, 2, 3], count: 3 }]);
  });

  test("a mask, and a vertex that an envelope holds, raise nothing", async () => {
    expect(
      await findingsOf(
        rigOf(threeBones(), meshWith([{ Root: 1, Mask: 1 }, {}], { modifier: { vertex_group: "Mask" } })),
      ),
    ).toEqual([]);
    expect(
      await findingsOf(
        rigOf(threeBones({ envelope_distance: 3 }), meshWith([{}, {}], { modifier: { use_bone_envelopes: true } })),
      ),
    ).toEqual([]);
  });

  test("a group without a bone is a warning only if a vertex depends on it", async () => {
    const severityWith = async (weights: object) =>
      (await findingsOf(rigOf(threeBones(), meshWith([weights])))).find(({ code }) => code === "GROUP_WITHOUT_BONE");
    expect(await severityWith({ Root: 1, Hair: 1 })).toMatchObject({ severity: "info" });
    expect(await severityWith({ "Mid.001": 1 })).toMatchObject({
      severity: "warning",
      message: expect.stringContaining('Did you mean "Mid"'),
    });
  });
});

describe("curves", () => {
  test("location keys on a connected bone count only if they are not zero", async () => {
    const bones = threeBones({}, { use_connect: true });
    expect(await findingsOf(rigOf(bones, keying("location", [0, 0])))).toEqual([]);
    expect(await findingsOf(rigOf(bones, keying("location", [0, 1])))).toMatchObject([
      { code: "CONNECTED_LOCATION_IGNORED", bone: "Mid", action: "Go" },
    ]);
  });

  test("a scale that passes through zero is found at its frame, and at the bone where it starts", async () => {
    const rig = rigOf(threeBones(), { blender_version: "4.3", ...keying("scale", [1, 1, -1]) });
    expect(await findingsOf(rig)).toMatchObject([{ code: "SINGULAR_POSE", bone: "Mid", frame: 7 }]);
    expect(reconstruct(rig, { frame: 6 }).verification.issues).toEqual([]);
    expect(reconstruct(rig, { frame: 7 }).verification.issues).toMatchObject([{ code: "SINGULAR_POSE" }]);
  });

  test("a quaternion that changes sign goes the long way", async () => {
    const [cosine, sine] = [Math.cos(Math.PI / 12), Math.sin(Math.PI / 12)];
    expect(await findingsOf(rigOf(threeBones(), keying("rotation_quaternion", [1, 1, cosine], [0, 0, sine])))).toEqual(
      [],
    );
    expect(
      await findingsOf(rigOf(threeBones(), keying("rotation_quaternion", [1, 1, -cosine], [0, 0, -sine]))),
    ).toMatchObject([{ code: "ROTATION_FLIP", bone: "Mid", frame: 5, message: expect.stringContaining("330°") }]);
  });

  test("a whole turn in Euler angles, and a jump between constant keys, are meant", async () => {
    expect(await findingsOf(rigOf(threeBones(), keying("rotation_euler", [0, 2 * Math.PI])))).toEqual([]);
    const stepped = keying("rotation_euler", [3, -3]);
    stepped.actions[0].fcurves[0].keyframe_points[0].interpolation = "CONSTANT";
    expect(await findingsOf(rigOf(threeBones(), stepped))).toEqual([]);
  });
});

describe("a target", () => {
  const sliding = keying("location", [0, 2, 1]);

  test("gives the error of dropping a weight, at the worst frame", async () => {
    const rig = rigOf(threeBones(), { ...meshWith([{ Root: 1 }, { Root: 0.75, Mid: 0.25 }]), ...sliding });
    const finding = { code: "TOO_MANY_INFLUENCES", severity: "error", mesh: "Body", vertex: 1, action: "Go" };
    expect(await findingsOf(rig, { target: "goldsrc" })).toMatchObject([
      { ...finding, frame: 5, error: expect.closeTo(0.5) },
    ]);
    expect(await findingsOf(rig, { max_influences: 1, frames: "1..3" })).toMatchObject([
      { frame: 3, error: expect.closeTo(0.25) },
    ]);
    expect(await findingsOf(rig, { target: "goldsrc", max_influences: 2 })).toEqual([]);
  });

  test("gives the error of dropping the lightest bones", async () => {
    const rig = rigOf(threeBones(), { ...meshWith([{ Root: 1 }, { Root: 0.5, Mid: 0.5 }]), ...sliding });
    expect(await findingsOf(rig, { max_bones: 2 })).toMatchObject([
      { code: "TOO_MANY_BONES", bones: ["Tip"], error: 0 },
    ]);
    expect(await findingsOf(rig, { max_bones: 1 })).toMatchObject([
      { bones: ["Tip", "Mid"], frame: 5, error: expect.closeTo(1) },
    ]);
  });

  test.each([
    ["source2013", 127],
    ["sfm", 255],
    ["goldsrc", 127],
  ])("%s holds %i bones that move a vertex or lie above one that does", async (target, most) => {
    const chain = (length: number) =>
      Array.from({ length }, (_, i) => boneAt(`B${i}`, i, i > 0 ? { parent: `B${i - 1}` } : {}));
    const rigWith = (length: number) =>
      rigOf(chain(length + 10), {
        meshes: [{ name: "M", positions: [0, 0, 0], weights: [{ [`B${length - 1}`]: 1 }] }],
      });
    expect(await findingsOf(rigWith(most), { target })).toEqual([]);
    expect(await findingsOf(rigWith(most + 1), { target })).toMatchObject([
      { code: "TOO_MANY_BONES", severity: "error" },
    ]);
    expect(await findingsOf(rigOf(chain(most + 1)), { target })).toMatchObject([{ code: "TOO_MANY_BONES" }]);
    expect((await verify(rigWith(most + 1), { target, allow: ["TOO_MANY_BONES"] } as object)).ok).toBe(true);
  });

  test("gives the error of losing scale, which glTF keeps", async () => {
    const rig = rigOf(threeBones(), { ...meshWith([{ Mid: 1 }]), ...keying("scale", [1, 3, 1]) });
    expect(await findingsOf(rig, { target: "gltf" })).toEqual([]);
    expect(await findingsOf(rig, { target: "csgo" })).toMatchObject([
      { code: "SCALE_NOT_REPRESENTABLE", bones: ["Mid"], frame: 5, error: expect.closeTo(2) },
    ]);
  });

  test("gives the error of linear skinning: half of a quarter twist shrinks a radius to cos 45°", async () => {
    const mesh = meshWith([{ Root: 0.5, Mid: 0.5 }], { modifier: { use_deform_preserve_volume: true } });
    expect(
      await findingsOf(rigOf(threeBones({}, { rotation_euler: [0, Math.PI / 2, 0] }), mesh), { target: "gltf" }),
    ).toMatchObject([
      { code: "PRESERVE_VOLUME_NOT_REPRESENTABLE", severity: "error", error: expect.closeTo(1 - Math.SQRT1_2, 5) },
    ]);
    expect(await findingsOf(rigOf(threeBones(), mesh), { target: "gltf" })).toMatchObject([{ severity: "warning" }]);
  });
});

test.each(["DAMPED_TRACK", "LOCKED_TRACK", "TRACK_TO", "STRETCH_TO"])("%s at the owner's own head", async (type) => {
  const aiming = (more) =>
    rigOf(threeBones({}, {}, { constraints: [{ type, subtarget: "Mid", rest_length: 1, ...more }] }));
  const aimsIn = async (more) => (await findingsOf(aiming(more))).filter(({ code }) => code === "AIM_UNDEFINED");
  expect(await aimsIn({ head_tail: 1 })).toMatchObject([{ bone: "Tip", pointer: "/armature/bones/2/constraints/0" }]);
  expect(await aimsIn({ head_tail: 0.99 })).toEqual([]);
  expect(await aimsIn({ head_tail: 1, mute: true })).toEqual([]);
});
