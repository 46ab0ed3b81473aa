import { expect, test } from "vitest";
import { exportRig, reconstruct, simplify, toJson } from "../../src/index.js";
import { bendingRig, lossesOf, quarterTurn, strip, vertexError } from "../support/exports.js";
import { boneAt, expectClose, lineCurve, refusalOf, rigOf, threeBones } from "../support/rigs.js";

const namesOf = ({ armature }: any) => armature.bones.map(({ name }) => name);

test("collapse removes a bone with those below it, and reports the cost", () => {
  const simple = simplify(bendingRig(), { collapse: ["Mid"] });
  expect(namesOf(simple)).toEqual(["Root"]);
  expectClose(reconstruct(toJson(simple), { frame: 4 }).meshes[0].positions, strip().positions);
  // The last vertex is 1.5 from the axis of the quarter turn that it no longer makes.
  expect(simple.verification.max_error.vertex).toBeCloseTo(1.5 * Math.SQRT2, 5);
  expect(lossesOf(simple.verification)).toMatchObject([{ vertex: 2, frame: 4 }]);
  expect(simple.verification.issues).toContainEqual(
    expect.objectContaining({ code: "BONES_REMOVED", bones: ["Mid", "Tip"] }),
  );
});

test("a kept bone, and an attachment, carry the motion of the removed bone above them", () => {
  const rig = bendingRig(threeBones(), strip(), { objects: [{ name: "Torch", parent_bone: "Mid" }] });
  const { meshes, objects } = reconstruct(simplify(rig, { collapse: ["Mid"], keep: ["Tip"] }), { frame: 4 });
  expectClose(meshes[0].positions, [1, 0.5, 0, 1, 1.5, 0, -1.5, 1, 1]);
  expectClose(
    objects[0].matrix_world.map((row) => row[3]),
    [-1, 1, 0, 1],
  );
});

test("replace moves weights, along a chain, between names that hold colons", () => {
  const bones = [boneAt("a:x", 0), boneAt("a:y", 0), boneAt("a:z", 0, { location: [0, 0, 3] })];
  const mesh = { name: "M", positions: [0, 0, 0], weights: [{ "a:x": 1, "a:z": 1 }] };
  const simple = simplify(rigOf(bones, { meshes: [mesh] }), { replace: ["a:x:a:y", "a:y:a:z"] });
  expect(simple.meshes?.[0].vertex_groups).toEqual(["a:z"]);
  expectClose(reconstruct(simple).meshes[0].positions, [0, 0, 3]);
});

/** Fingers on a hand. Each slides by its own number, and has one vertex. "Control" moves none. */
function hand(slides: number[]) {
  const fingers = slides.map((_, i) => boneAt(`F${i}`, 1, { parent: "Hand" }));
  const fcurves = slides.map((slide, i) =>
    lineCurve(`pose.bones["F${i}"].location`, 0, [
      [0, 0],
      [2, slide],
    ]),
  );
  const weights = ["Hand", ...fingers.map(({ name }) => name)].map((name) => ({ [name]: 1 }));
  const mesh = { name: "Glove", positions: weights.flatMap(() => [0, 1, 0]), weights };
  return rigOf([boneAt("Control", 0), boneAt("Hand", 0, { parent: "Control" }), ...fingers], {
    meshes: [mesh],
    actions: [{ name: "Spread", fcurves: [...fcurves, quarterTurn("Control", 0, 2)] }],
  });
}

test.each([
  [{ max_bones: 6 }, ["Control", "Hand", "F0", "F1", "F2", "F3"], 0],
  [{ max_bones: 5 }, ["Hand", "F0", "F1", "F2", "F3"], 0],
  [{ max_bones: 3 }, ["Hand", "F0", "F2"], 0.2],
  [{ max_bones: 3, keep: ["F1"] }, ["Hand", "F1", "F2"], 0.3],
  [{ max_bones: 1 }, ["Hand"], 0.4],
])("%o removes what moves vertices least", (options, names, error) => {
  const rig = hand([0.3, 0.1, 0.4, 0.2]);
  const simple = simplify(rig, options);
  expect(namesOf(simple)).toEqual(names);
  expect([vertexError(rig, simple), simple.verification.max_error.vertex]).toEqual(
    Array(2).fill(expect.closeTo(error, 5)),
  );
});

test("the neutral joint counts towards the limit", () => {
  const rig = bendingRig(threeBones(), strip({ weights: [[], [[1, 1]], [[2, 1]]] }));
  const simple = simplify(rig, { max_bones: 2 });
  expect([namesOf(simple), vertexError(rig, simple)]).toEqual([["Mid", "neutral_bone"], expect.closeTo(0, 5)]);
});

test("simplify and export fit the same weights, and give the same verdict", () => {
  const rig = hand([1, 0.5]);
  rig.meshes = [{ name: "M", positions: [0, 1, 0], weights: [{ Hand: 0.5, F0: 0.4, F1: 0.1 }] }];
  // The vertex slides by 0.4 + 0.05, which a weight of 0.45 on F0 does alone. With one weight it stays on the hand.
  for (const [options, error, ok] of [
    [{ max_influences: 2 }, 0, true],
    [{ max_influences: 1 }, 0.45, false],
    [{ max_influences: 1, max_error: 0.5 }, 0.45, true],
  ] as const) {
    for (const { verification } of [simplify(rig, options), exportRig(rig, { ...options, max_morphs: 0 })]) {
      expect([verification.ok, verification.max_error.vertex]).toEqual([
        ok,
        expect.closeTo(error, ok && error ? 1 : 3),
      ]);
    }
  }
});

test("a target's limits are met, in a long chain too", () => {
  const bones = Array.from({ length: 3000 }, (_, i) =>
    boneAt(`B${i}`, i, { parent: i - 1, rotation_euler: [0, 0, 1e-4] }),
  );
  const weights = bones.map((_, i) => [0, 1, 2, 3].map((back) => [Math.max(0, i - 40 * back), 1]));
  const mesh = { name: "Rope", positions: bones.flatMap((_, i) => [0, i, 0]), weights };
  const { armature, meshes, verification } = simplify(rigOf(bones, { meshes: [mesh] }), {
    target: "source2013",
    allow: ["BOUND_EXCEEDED"],
  });
  expect([armature.bones.length, Math.max(...(meshes?.[0].weights?.counts ?? [])), verification.ok]).toEqual([
    127,
    3,
    true,
  ]);
});

test("a Source target counts the attachments and rigid meshes that an SMD holds as bones", () => {
  const bones = Array.from({ length: 140 }, (_, i) => boneAt(`B${i}`, i, { parent: i - 1 }));
  const rope = { name: "Rope", positions: bones.flatMap((_, i) => [0, i, 0]), weights: bones.map((_, i) => [[i, 1]]) };
  const rings = bones.slice(-20).map(({ name }) => ({ name: `Ring${name}`, parent_bone: name, positions: [0, 0, 1] }));
  const fcurves = bones.map(({ name }) => quarterTurn(name));
  const objects = [{ name: "Torch", parent_bone: "B3" }];
  const rig = rigOf(bones, { meshes: [rope, ...rings], objects, actions: [{ name: "Curl", fcurves }] });
  const { bytes } = exportRig(toJson(simplify(rig, { target: "source2013" })), { format: "smd" });
  const nodes = new TextDecoder().decode(bytes).match(/^\d+ ".*" -?\d+$/gm) ?? [];
  expect(nodes).toHaveLength(127);
  expect(nodes.join()).toContain('"Torch"');
});

test("Preserve Volume stays, since a rig document can hold it", () => {
  const mesh = {
    name: "M",
    positions: [1, 1, 0],
    weights: [{ Root: 1, Mid: 1 }],
    modifier: { use_deform_preserve_volume: true },
  };
  const rig = bendingRig(threeBones(), mesh);
  expect(vertexError(rig, simplify(rig, { collapse: ["Tip"] }))).toBeLessThan(1e-6);
});

test.each([
  [{}, "Say what to remove"],
  [{ collapse: ["Midd"] }, 'Did you mean "Mid"'],
  [{ replace: ["Mid"] }, "From:To"],
  [{ replace: ["Mid:Tip", "Tip:Mid"] }, "back to it"],
  [{ collapse: ["Mid"], keep: ["Mid"] }, "both"],
  [{ max_bones: 1, keep: ["Mid", "Tip"] }, "too low"],
])("%o is refused", (options, words) => {
  const { code, message } = refusalOf(() => simplify(bendingRig(), options));
  expect([code, message]).toEqual(["INVALID_OPTION", expect.stringContaining(words)]);
});
