// Each export is the box of ../support/boxes.ts with one or two known faults, so every share is worked by hand.
import { describe, expect, test } from "vitest";
import { exportRig, verify } from "../../src/index.js";
import { bones, box, check, clip, exported, slide, source, tipTrack, withKey } from "../support/boxes.js";
import { changed, linearRig } from "../support/example-character.js";
import { causesOf } from "../support/faulty-rigs.js";
import { editGlb } from "../support/gltf-scenes.js";
import { lineCurve } from "../support/rigs.js";

const near = (value: number) => expect.closeTo(value, 4);
/** Keys for these values, `step` frames apart, at `fps` frames to the unit of time. */
const keysOf = (values: number[], step = 1, fps = 1) => values.map((value, at) => [(at * step) / fps, value]);
const clipOf = (values: number[], step = 1, name = "Slide") => clip(name, tipTrack(keysOf(values, step, 4)));

describe("too few keys", () => {
  // Keys on every second frame miss the peak at frame 1 by 1 − 0.25, and the one at frame 3 by 0.5 − 0.25.
  const actions = [slide("Slide", keysOf([0, 1, 0.5, 0.5, 0]))];
  const clips = [clipOf([0, 0.5, 0], 2)];

  test("are one cause, at its worst frame", async () => {
    expect((await check({ actions }, { clips })).causes).toMatchObject([
      { code: "KEYS_THINNED", action: "Slide", frame: 1, error: near(0.75), details: { bones: ["Tip"] } },
    ]);
  });

  test.each(["KEYS_THINNED", "SAMPLED_AT_WHOLE_FRAMES"])("may be accepted as %s", async (code) => {
    expect((await check({ actions }, { clips }, { allow: [code] })).ok).toBe(true);
  });

  test("are not blamed for what happens between two frames that both have keys", async () => {
    const peaked = [slide("Slide", keysOf([0, 1, 0, 0, 0.5, 0.5, 0.5, 0.5, 0.5], 0.5))];
    const report = await check({ actions: peaked }, { clips: [clipOf([0, 0, 0.5, 0.5, 0.5])] }, { frames: "0..4:0.5" });
    expect(causesOf(report)).toEqual(["SAMPLED_AT_WHOLE_FRAMES"]);
  });

  test("are found on a channel that another mistake has changed at its keys", async () => {
    const limited = bones({ constraints: [{ type: "LIMIT_LOCATION", use_max_x: true, max_x: 0.25 }] });
    const rig = source({ actions: [slide("Slide", keysOf([0, 1, 0.5, 0.5, 0.5, 1, 1, 1, 0.75]))] }, limited);
    const report = await verify(rig, { export: exported({ clips: [clipOf([0, 0.5, 0.5, 1, 0.75], 2)] }) });
    expect(causesOf(report).sort()).toEqual(["CONSTRAINTS_IGNORED", "KEYS_THINNED"]);
    expect(report.causes[0].residual).toBeLessThan(report.tolerance);
  });
});

test("each action has its own cause, place and share", async () => {
  const actions = [slide(), slide("Far", keysOf([0, 2], 4))];
  const { causes } = await check({ actions }, { clips: [clipOf([0, 0], 4), clipOf([0, 200], 4, "Far")] });
  expect(causes).toMatchObject([
    { code: "TRANSLATION_SCALED", action: "Far", frame: 4, error: near(198), details: { factor: 100 } },
    { code: "TRACK_MISSING", action: "Slide", frame: 4, error: near(1), details: { actions: ["Slide"] } },
  ]);
});

test("an action that no detector fits does not hide the cause of another", async () => {
  const actions = [slide(), slide("Odd", keysOf([0, 2], 4))];
  const { causes } = await check({ actions }, { clips: [clipOf([0, 0], 4), clipOf([0, 7, -3, 5, 1], 1, "Odd")] });
  expect(causes).toMatchObject([
    { code: "KEYS_DIFFER", action: "Odd", bone: "Tip", error: near(6.5) },
    { code: "TRACK_MISSING", action: "Slide" },
  ]);
});

test("a mesh without a skin, beside one that has it, is not blamed on the exporter's settings", async () => {
  const rigid = box("Coat", 3, { weights: undefined, modifier: null });
  const { causes } = await check({ meshes: [box(), box("Coat", 3)] }, { meshes: [box(), rigid] });
  expect(causes).toMatchObject([
    {
      code: "SKIN_MISSING",
      mesh: "Coat",
      error: near(1),
      fix: expect.stringContaining("Other meshes have their skins"),
    },
  ]);
});

test("a skinned mesh that Blender leaves behind its armature is to be parented", async () => {
  const actions = [{ name: "Slide", fcurves: [lineCurve("location", 0, keysOf([0, 1], 4))] }];
  const track = { object: "Armature", path: "location", times: [0, 1], values: [0, 0, 0, 1, 0, 0] };
  const { causes } = await check(
    { actions, meshes: [box("Body", 1, { location: [0, 0, 0] })] },
    { clips: [clip("Slide", track)], meshes: [box("Body", 1, { parent: "Armature" })] },
  );
  expect(causes).toMatchObject([
    { code: "MESH_MOTION_IGNORED", frame: 4, error: near(1), fix: expect.stringContaining('Parent "Body"') },
  ]);
});

test("an armature object that does not travel has a missing track, and not a missing transform", async () => {
  const meshes = [box("Body", 1, { parent: "Armature" })];
  const actions = [{ name: "Slide", fcurves: [...slide().fcurves, lineCurve("location", 1, keysOf([0, 3], 4))] }];
  expect((await check({ actions, meshes }, { meshes })).causes).toMatchObject([
    { code: "TRACK_MISSING", frame: 4, error: near(3), details: { objects: ["Armature"] } },
  ]);
});

test("an object that its parent carries, and that the export leaves still, has a missing track", async () => {
  const prop = (more: object) => box("Prop", 3, { weights: undefined, modifier: null, ...more });
  const carry = lineCurve("location", 2, keysOf([0, 0.5], 4), { object: "Carrier" });
  const actions = [{ name: "Slide", fcurves: [...slide().fcurves, carry] }];
  const inSource = { actions, objects: [{ name: "Carrier" }], meshes: [box(), prop({ parent: "Carrier" })] };
  expect((await check(inSource, { meshes: [box(), prop({ parent: null })] })).causes).toMatchObject([
    { code: "TRACK_MISSING", mesh: "Prop", frame: 4, error: near(0.5), details: { objects: ["Prop"] } },
  ]);
});

describe("a shape key that does not move", () => {
  const smile = lineCurve('key_blocks["Smile"].value', 0, keysOf([0, 1], 4), { object: "Body" });
  const coat = withKey(box("Coat", 3), "Wrinkle");
  const inSource = {
    meshes: [withKey(box()), coat],
    actions: [{ name: "Slide", fcurves: [...slide().fcurves, smile] }],
  };

  test("lacks its track if the export has the key", async () => {
    expect((await check(inSource, { meshes: [withKey(box()), coat] })).causes).toMatchObject([
      { code: "TRACK_MISSING", error: near(0.5), vertex: 7, details: { shape_keys: ["Smile"] } },
    ]);
  });

  test("is the only one that is said to be left out, if the export lacks it", async () => {
    expect((await check(inSource, { meshes: [box(), coat] })).causes).toMatchObject([
      { code: "SHAPE_KEYS_IGNORED", error: near(0.5), details: { shape_keys: ["Smile"] } },
    ]);
  });
});

describe("a constant error of a bone", () => {
  test("is a pose that was reset, if the file was saved with one", async () => {
    const report = await verify(source({}, bones({}, { location: [0, 0, 0.5] })), { export: exported() });
    expect(report.causes).toMatchObject([
      { code: "UNKEYED_CHANNELS_DIFFER", error: near(0.5), details: { held: "rest", bones: ["Root"] } },
    ]);
  });

  test("is not blamed on channels that were never posed", async () => {
    const glb = await changed((document) => {
      const nodes = document.getRoot().listNodes();
      nodes.find((node) => node.getName() === "Armature").setScale([1.1, 1.2, 1.3]);
    });
    const report = await verify(linearRig(), { export: glb, action: "Wave" });
    expect(report.ok).toBe(false);
    expect(causesOf(report)).not.toContain("UNKEYED_CHANNELS_DIFFER");
  });
});

test("a clip that Blender's exporter froze in Rest Position is told to leave it", async () => {
  const { bytes } = exportRig(source({ actions: [slide("Slide", keysOf([0, 0], 4))] }));
  const glb = editGlb(bytes, ({ asset }) => Object.assign(asset, { generator: "Khronos glTF Blender I/O v4.3.47" }));
  const rig = source();
  rig.armature.pose_position = "REST";
  const { causes } = await verify(rig, { export: glb });
  expect(causes).toMatchObject([{ code: "TRACK_MISSING", fix: expect.stringContaining("Pose Position") }]);
});
