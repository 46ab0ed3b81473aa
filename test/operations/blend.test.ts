import { AnimationClip, AnimationMixer, Bone, Quaternion, QuaternionKeyframeTrack, VectorKeyframeTrack } from "three";
import { describe, expect, it } from "vitest";
import { sample } from "../../src/index.js";
import { expectClose, lineCurve, refusalOf, rigOf, threeBones } from "../support/rigs.js";

const shift = (bone: string, axis: number, from: number, to: number) =>
  lineCurve(`pose.bones["${bone}"].location`, axis, [
    [0, from],
    [10, to],
  ]);

const rig = rigOf(threeBones(), {
  actions: [
    { name: "Walk", fcurves: [shift("Root", 0, 4, 4), shift("Tip", 0, 8, 8)] },
    { name: "Wave", fcurves: [shift("Root", 2, 0, 10), shift("Mid", 2, 2, 2), shift("Tip", 2, 4, 4)] },
  ],
  clips: [{ name: "Baked", tracks: [] }],
});

const heads = (options: object, from = rig) =>
  [...sample(from, { action: "Walk", blend: "Wave", outputs: ["head"], ...options })].map((pose) =>
    pose.bones!.map((bone) => bone.head),
  );

describe("blending", () => {
  it("mixes half and half by default, counting what is not keyed at rest", () => {
    expectClose(heads({ frames: [10] }), [
      [2, 0, 5],
      [2, 1, 6],
      [6, 2, 8],
    ]);
  });

  it("layers a part of the body, with a weight that a lower bone can change", () => {
    expectClose(heads({ frames: [10], blend_bones: "Mid,Tip:0.25" }), [
      [4, 0, 0],
      [4, 1, 2],
      [10, 2, 3],
    ]);
  });

  it("fades across, reading the second action at an offset", () => {
    const roots = heads({ frames: [0, 4, 6, 8, 9], blend_fade: "4..8", blend_offset: -4 }).map((bones) => bones[0]);
    expectClose(roots, [
      [4, 0, 0],
      [4, 0, 0],
      [2, 0, 1],
      [0, 0, 4],
      [0, 0, 5],
    ]);
  });

  it("lasts as long as either action", () => {
    expect(sample(rig, { action: "Walk", blend: "Wave", blend_offset: -2 }).frames.at(-1)).toBe(12);
  });

  it("mixes a constraint's keyed influence with the document's", () => {
    const constraints = [{ type: "COPY_LOCATION", name: "Hold", target: "Peg" }];
    const influence = lineCurve('pose.bones["Root"].constraints["Hold"].influence', 0, [[0, 0]]);
    const held = rigOf(threeBones({ constraints }), {
      objects: [{ name: "Peg", location: [8, 0, 0] }],
      actions: [
        { name: "Walk", fcurves: [] },
        { name: "Wave", fcurves: [influence] },
      ],
    });
    expectClose(
      heads({ frames: [0, 1], blend_weight: 0.25 }, held).map((bones) => bones[0]),
      [
        [6, 0, 0],
        [6, 0, 0],
      ],
    );
  });

  it("mixes clips as three.js does", () => {
    const turns = [new Quaternion(0.1, 0.7, -0.2, 0.4).normalize(), new Quaternion(-0.6, -0.3, 0.5, -0.1).normalize()];
    const scales = [
      [1, 2, 3],
      [0.5, 1, -1],
    ];
    const bone = new Bone();
    const mixer = new AnimationMixer(bone);
    const clips = [0.7, 0.3].map((weight, i) => {
      const { x, y, z, w } = turns[i];
      const tracks = [
        new QuaternionKeyframeTrack(".quaternion", [0], [x, y, z, w]),
        new VectorKeyframeTrack(".scale", [0], scales[i]),
      ];
      mixer
        .clipAction(new AnimationClip(`${i}`, 1, tracks))
        .setEffectiveWeight(weight)
        .play();
      const keyed = { rotation_quaternion: [w, x, y, z], scale: scales[i] };
      return {
        name: `${i}`,
        tracks: Object.entries(keyed).map(([path, values]) => ({ bone: "Root", path, times: [0], values })),
      };
    });
    mixer.update(0);
    bone.updateMatrix();
    const [pose] = sample(rigOf(threeBones(), { clips }), {
      action: "0",
      blend: "1",
      blend_weight: 0.3,
      layout: "packed",
    });
    expectClose(pose.packed!.matrix!.slice(0, 16), bone.matrix.elements);
  });

  it.each([
    [{ blend: "Run" }, "UNKNOWN_ACTION", '"Walk", "Wave"'],
    [{ blend: "Baked" }, "INVALID_OPTION", "cannot be mixed with a clip"],
    [{ blend: undefined, blend_weight: 1 }, "INVALID_OPTION", "needs a second action"],
    [{ blend_bones: "Mud" }, "INVALID_OPTION", 'Did you mean "Mid"'],
    [{ blend_bones: "Mid:2" }, "INVALID_OPTION", "0 to 1"],
    [{ blend_fade: "8..4" }, "INVALID_OPTION", "blend_fade"],
  ])("refuses %o", (options, code, words) => {
    expect(refusalOf(() => heads(options))).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  it("refuses a very long run of digits that is not a number", () => {
    const digits = `${"1".repeat(300_000)}x`;
    expect(refusalOf(() => heads({ blend_weight: digits })).code).toBe("INVALID_OPTION");
    expect(refusalOf(() => heads({ blend_bones: `Mid:${digits}` })).code).toBe("INVALID_OPTION");
  });
});
