import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { reconstruct, sample, verify } from "../../src/index.js";
import { boneChain, endsOf, faultOf } from "../support/chains.js";

/** Two bones of length 1 along Y, with the second bent a little towards +Z. */
function arm(ik: object, goal: number[], extra: { bones?: object; armature?: object } = {}) {
  const bones = boneChain(2, { type: "IK", target: "Goal", ...ik }, extra.bones);
  Object.assign(bones[1], { rotation_euler: [0.3, 0, 0] });
  const objects = [
    { name: "Goal", location: goal },
    { name: "Pole", location: [0, 0, -5] },
  ];
  return { armature: { bones, ...extra.armature }, objects };
}

const PIN = {
  matrix: [
    [1, 0, 0, 0],
    [0, 1, 0, 0],
    [0, 0, 1, 0],
  ],
};

const closeTo = (point: number[]) => point.map((value) => expect.closeTo(value, 3));

describe("poses worked by hand", () => {
  test("the elbow of a right angle points at the pole", () => {
    const rig = arm({ pole_target: "Pole", pole_angle: -Math.PI / 2 }, [0, Math.SQRT2, 0]);
    expect(endsOf(rig)).toEqual([closeTo([0, Math.SQRT1_2, -Math.SQRT1_2]), closeTo([0, Math.SQRT2, 0])]);
  });

  test("a limit stops a hinge", () => {
    const hinge = { lock_ik_y: true, lock_ik_z: true, use_ik_limit_x: true, ik_max_x: Math.PI / 6 };
    const rig = arm({ chain_count: 1 }, [0, 1, 1], { bones: hinge });
    expect(endsOf(rig)[1]).toEqual(closeTo([0, 1 + Math.sqrt(3) / 2, 0.5]));
  });

  test("stretch reaches a goal that is too far", () => {
    expect(endsOf(arm({}, [0, 3, 0], { bones: { ik_stretch: 1 } }))[1]).toEqual(closeTo([0, 3, 0]));
  });

  test.each([{ target: null }, { mute: true }, { influence: 0 }, { use_location: false }, { iterations: 0 }])(
    "%o changes nothing",
    (settings) => {
      const unmoved = [closeTo([0, 1, 0]), closeTo([0, 1 + Math.cos(0.3), Math.sin(0.3)])];
      expect(endsOf(arm(settings, [1, 1, 0]))).toEqual(unmoved);
    },
  );
});

test("a frame does not depend on the frames before it", () => {
  const keyframe_points = [{ co: [1, 0] }, { co: [9, 3] }];
  const actions = [{ name: "Reach", fcurves: [{ object: "Goal", data_path: "location", keyframe_points }] }];
  const rig = { ...arm({ use_rotation: true }, [0, 1, 0.5]), actions };
  const poses = Array.from(sample(rig, { frames: "1..9" }), (pose) => structuredClone(pose.bones));
  expect(poses[4]).toEqual(reconstruct(rig, { frame: 5 }).bones);
  expect(poses[4]).not.toEqual(poses[3]);
});

test.each([
  ["iTaSC", arm({}, [1, 1, 0], { armature: { ik_solver: "ITASC" } })],
  ["its own bone", arm({ target: "Armature", subtarget: "Bone1" }, [1, 1, 0])],
  ["Pole", arm({ pole_target: "Pole", pole_subtarget: "Bone" }, [1, 1, 0])],
  ["target_space", arm({ target_space: "LOCAL" }, [1, 1, 0])],
])("%s is reported for each bone of the chain", async (word, rig) => {
  const issues = (await verify(rig)).issues.filter(({ code }) => code === "UNSUPPORTED_FEATURE");
  expect(issues).toContainEqual(expect.objectContaining({ severity: "error", message: expect.stringContaining(word) }));
  const pinned = (names: string[]) => {
    const bones = rig.armature.bones.map((bone) => (names.includes(bone.name) ? { ...bone, pose: PIN } : bone));
    return verify({ ...rig, armature: { ...rig.armature, bones } }).then((report) => report.ok);
  };
  expect(await Promise.all([["Bone0"], ["Bone1"], ["Bone0", "Bone1"]].map(pinned))).toEqual([false, false, true]);
});

test.each([
  ["3.4.1", true],
  ["4.3.2", false],
])("in Blender %s, an idle branch is reported: %s", async (blender_version, reported) => {
  const rig = { ...arm({}, [1, 1, 0]), blender_version };
  const constraints = [{ type: "IK", target: "Goal", mute: true }];
  rig.armature.bones.push({ ...rig.armature.bones[1], name: "Branch", constraints });
  expect((await verify(rig)).issues.some(({ code }) => code === "UNSUPPORTED_FEATURE")).toBe(reported);
});

test("degenerate rigs give finite poses", () => {
  const point = fc.array(fc.constantFrom(0, 0, 1, -1, 2, 1e-12, 1e9), { minLength: 3, maxLength: 3 });
  const flags = (...names: string[]) => Object.fromEntries(names.map((name) => [name, fc.boolean()]));
  const bone = fc.record({
    length: fc.constantFrom(0, 1, 1, 1e-12),
    scale: fc.oneof(fc.constant([1, 1, 1]), point),
    rotation_euler: fc.constantFrom([0, 0, 0], [Math.PI, 0, 0], [0, Math.PI / 2, 0], [1, 2, 3]),
    ik_stretch: fc.constantFrom(0, 1),
    ik_max_x: fc.constantFrom(0, 1),
    ik_min_z: fc.constantFrom(0, -1),
    ...flags("lock_ik_x", "lock_ik_y", "lock_ik_z", "use_ik_limit_x", "use_ik_limit_y", "use_ik_limit_z"),
  });
  const ik = fc.record({
    pole_target: fc.constantFrom(null, "Goal", "Pole"),
    influence: fc.constantFrom(1, 0.5),
    ...flags("use_rotation", "use_location"),
  });
  const property = fc.property(bone, bone, ik, point, (upper, lower, settings, goal) => {
    const rig = arm(settings, goal);
    Object.assign(rig.armature.bones[0], upper);
    Object.assign(rig.armature.bones[1], lower);
    expect(endsOf(rig).flat().every(Number.isFinite)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

describe("bounds", () => {
  const objects = [{ name: "Goal", location: [900, -50, 20] }];
  const ik = { type: "IK", target: "Goal" };
  const everyBoneAims = (count: number, settings = {}) => ({
    armature: { bones: boneChain(count, ik, { constraints: [{ ...ik, ...settings }] }) },
    objects,
  });

  test("a chain ends after 256 bones, as in Blender", () => {
    const ends = endsOf({ armature: { bones: boneChain(300, { ...ik, iterations: 5 }) }, objects });
    expect(ends[43]).toEqual([0, 44, 0]);
    expect(ends[44][0]).not.toBe(0);
  });

  test("too many iterations", () => {
    expect(faultOf(arm({ iterations: 10_001 }, [1, 1, 0])).pointer).toMatch(/constraints\/0\/iterations$/);
  });

  test("too many chains on one root, and too many bones in chains", () => {
    expect(faultOf(everyBoneAims(33))).toMatchObject({ code: "LIMIT_EXCEEDED", bone: "Bone32" });
    expect(faultOf(everyBoneAims(1000, { chain_count: 10 })).message).toContain("8192 bones");
  });

  test("too much work in one frame", () => {
    const tight = Object.fromEntries(
      [..."xyz"].flatMap((axis) => [
        [`use_ik_limit_${axis}`, true],
        [`ik_min_${axis}`, -1e-6],
        [`ik_max_${axis}`, 1e-6],
      ]),
    );
    const bones = boneChain(256, { ...ik, iterations: 10_000, use_rotation: true }, { ...tight, ik_stretch: 0.1 });
    // Idle chains take their share of the frame's work, which leaves this one little.
    const idle = Array.from({ length: 30 }, (_, chain) => boneChain(256, { ...ik, influence: 0 }, {}, `Idle${chain}.`));
    const rig = { armature: { bones: [...bones, ...idle.flat()] }, objects };
    expect(faultOf(rig)).toMatchObject({ bone: "Bone255", message: expect.stringContaining("too much work") });
  }, 30_000);
});
