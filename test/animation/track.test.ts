import fc from "fast-check";
import {
  CubicInterpolant,
  DiscreteInterpolant,
  LinearInterpolant,
  Matrix4,
  Quaternion,
  QuaternionLinearInterpolant,
  Vector3,
} from "three";
import { describe, expect, it } from "vitest";
import { reconstruct, sample } from "../../src/index.js";
import { between, SEEDED, triple } from "../support/arbitraries.js";
import { boneAt, codesOf, expectClose, refusalOf, rigOf, threeBones, translation } from "../support/rigs.js";

const clipOf = (tracks: object[], more: object = {}, bones: object[] = threeBones()) =>
  rigOf(bones, { fps: 10, clips: [{ name: "Clip", tracks }], ...more });
const rootAt = (rig: object, frame: number) =>
  reconstruct(rig, { frame, layout: "packed" }).packed!.matrix!.slice(0, 16);

describe("a clip", () => {
  const turn = fc.tuple(triple(-1, 1), between(0.1, 1), fc.constantFrom(1, -1));
  const key = fc.record({ gap: between(0.1, 1), location: triple(-2, 2), scale: triple(0.5, 2), turn });

  it.each(["LINEAR", "STEP"])("with %s keys plays as in three.js", (interpolation) => {
    fc.assert(
      fc.property(fc.array(key, { minLength: 1, maxLength: 5 }), between(-0.5, 4), (keys, time) => {
        const times = keys.map((_, i) => keys.slice(0, i + 1).reduce((sum, { gap }) => sum + gap, 1e-5));
        const turns = keys.flatMap(({ turn: [xyz, w, sign] }) =>
          new Quaternion(...xyz, sign * w).normalize().toArray(),
        );
        const values = {
          location: keys.flatMap((k) => k.location),
          rotation_quaternion: turns,
          scale: keys.flatMap((k) => k.scale),
        };
        const [location, rotation, scale] = Object.values(values).map((flat) => {
          const size = flat.length / keys.length;
          const Linear = size === 4 ? QuaternionLinearInterpolant : LinearInterpolant;
          return [
            ...new (interpolation === "STEP" ? DiscreteInterpolant : Linear)(times, flat, size, []).evaluate(time),
          ];
        });
        const wanted = new Matrix4().compose(
          new Vector3(...location),
          new Quaternion(...rotation),
          new Vector3(...scale),
        );
        const tracks = Object.entries(values).map(([path, flat]) => ({
          bone: "Root",
          path,
          times,
          values: flat,
          interpolation,
        }));
        expectClose(
          rootAt(clipOf(tracks, { conventions: { quaternion_order: "xyzw" } }), 10 * time),
          wanted.elements,
          2e-5,
        );
      }),
      SEEDED,
    );
  });

  it("with spline keys plays as three.js's cubic does, given its tangents", () => {
    // On even times, that cubic's tangent at a key is the slope between its neighbours.
    const [times, xs] = [
      [0, 2, 4, 6],
      [1, 5, -3, 2],
    ];
    const tangent = (i: number) => [((xs[i + 1] ?? 0) - (xs[i - 1] ?? 0)) / 4, 0, 0];
    const values = xs.flatMap((x, i) => [...tangent(i), x, 0, 0, ...tangent(i)]);
    const rig = clipOf([{ bone: "Root", path: "location", times, values, interpolation: "CUBICSPLINE" }]);
    for (const time of [2, 2.3, 3, 3.9]) {
      expect(rootAt(rig, 10 * time)[12]).toBeCloseTo(new CubicInterpolant(times, xs, 1, []).evaluate(time)[0], 5);
    }
  });

  it("ignores flags and the document's pose, and keeps a mirrored rest on its own axis", () => {
    const bones = [
      { name: "Root", rest: { scale: [1, -1, 1] }, location: [9, 9, 9] },
      { name: "Mid", parent: "Root", rest: { location: [0, 1, 0] }, use_connect: true, inherit_scale: "NONE" },
    ];
    const tracks = [
      { bone: "Root", path: "rotation_quaternion", times: [0], values: [1, 0, 0, 0] },
      { bone: "Mid", path: "location", times: [0], values: [2, 3, 0] },
    ];
    const { bones: posed } = reconstruct(clipOf(tracks, {}, bones), { action: "Clip" });
    expectClose(posed![1].matrix, [
      [1, 0, 0, 2],
      [0, -1, 0, -3],
      [0, 0, 1, 0],
      [0, 0, 0, 1],
    ]);
  });

  it("moves the armature and shape keys", () => {
    const shape_keys = [
      { name: "Basis", positions: [0, 0, 0] },
      { name: "Up", positions: [0, 0, 4] },
    ];
    const tracks = [
      { object: "Armature", path: "location", times: [0, 1], values: [0, 0, 0, 2, 0, 0] },
      { mesh: "Dot", shape_key: "Up", times: [0, 1], values: [0, 1] },
    ];
    const rig = clipOf(tracks, { meshes: [{ name: "Dot", positions: [0, 0, 0], shape_keys }] }, [boneAt("Root", 0)]);
    const { bones, meshes } = reconstruct(rig, { frame: 5 });
    expectClose(bones![0].matrix_world, translation(1, 0, 0));
    expectClose(meshes[0].positions, [1, 0, 2]);
  });

  it("takes float32 times for the whole frames that they stand for", () => {
    const times = [1, 2, 3].map((frame) => Math.fround(frame / 10));
    const rig = clipOf([
      { bone: "Root", path: "location", times, values: [1, 0, 0, 2, 0, 0, 3, 0, 0], interpolation: "STEP" },
    ]);
    const poses = [...sample(rig, { outputs: ["head"] })];
    expect(poses.map(({ frame, bones }) => [frame, bones![0].head![0]])).toEqual([
      [1, 1],
      [2, 2],
      [3, 3],
    ]);
  });

  it.each([
    [{ times: [1, 0], values: [0, 0, 0, 0, 0, 0] }, "/times"],
    [{ times: [0, 1], values: [0, 0, 0] }, "/values"],
    [{ path: "rotation_quaternion", times: [0], values: [0, 0, 0, 0] }, "/values"],
    [{ object: "Armature", times: [0], values: [0, 0, 0] }, ""],
  ])("is refused with the track %j", (track, field) => {
    const { issues } = refusalOf(() => reconstruct(clipOf([{ bone: "Root", path: "location", ...track }])));
    expect(issues[0]).toMatchObject({ code: "INVALID_FIELD", pointer: `/clips/0/tracks/0${field}` });
  });

  it("reports a track for a missing bone", () => {
    const rig = clipOf([{ bone: "Gone", path: "scale", times: [0], values: [1, 1, 1] }]);
    expect(codesOf(reconstruct(rig, { frame: 0 }).verification)).toEqual(["UNKNOWN_REFERENCE"]);
  });
});
