import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { repositoryPath } from "../support/blender.js";
import { boneChain, endsOf, faultOf } from "../support/chains.js";

const poly = (...points: number[][]) => ({ type: "POLY", points: points.map((co) => ({ co })) });
const CORNER = poly([0, 0, 0], [3, 0, 0], [3, 0, 1]);

/** Two bones of length 1 on a curve. */
function tail(settings: object, curve: object | undefined = { splines: [CORNER] }, bones = {}) {
  const constraint = { type: "SPLINE_IK", target: "Path", chain_count: 2, ...settings };
  const objects = [
    { name: "Path", curve },
    { name: "Handle", location: [0, 0, 2] },
  ];
  return { armature: { bones: boneChain(2, constraint, bones) }, objects };
}

const closeTo = (...points: number[][]) => points.map((point) => point.map((value) => expect.closeTo(value, 5)));

test("the bones share the curve's length of 4", () => {
  expect(endsOf(tail({}))).toEqual(closeTo([2, 0, 0], [3, 0, 1]));
});

test("joint_bindings place the joints, unless there are too few", () => {
  expect(endsOf(tail({ joint_bindings: [1, 0.25, 0] }))).toEqual(closeTo([1, 0, 0], [3, 0, 1]));
  expect(endsOf(tail({ joint_bindings: [1, 0.25] }))).toEqual(closeTo([2, 0, 0], [3, 0, 1]));
});

test("a bone that keeps its length cuts the corner", () => {
  const splines = [poly([0, 0, 0], [1.6, 0, 0], [1.6, 0, 5])];
  expect(endsOf(tail({ y_scale_mode: "NONE" }, { splines }))).toEqual(closeTo([1, 0, 0], [1.6, 0, 0.8]));
});

test("a hook pulls its points by its strength, and ignores those of other splines", () => {
  const hooks = [{ object: "Handle", vertex_indices: [2, 99], strength: 0.5 }];
  expect(endsOf(tail({}, { splines: [CORNER], hooks }))).toEqual(closeTo([2.5, 0, 0], [3, 0, 2]));
});

test("of a bone's constraints, the first live one counts", () => {
  const rig = tail({});
  const bindings = [0.125, 0.25, 0.75].map((joint) => [1, joint, 0]);
  const base = { type: "SPLINE_IK", target: "Path", chain_count: 2 };
  const constraints = bindings.map((joint_bindings, index) => ({ ...base, joint_bindings, influence: index && 1 }));
  Object.assign(rig.armature.bones[1], { constraints });
  expect(endsOf(rig)).toEqual(closeTo([1, 0, 0], [3, 0, 1]));
});

test("the manual's example ends at its hooked point", () => {
  const [, example] = /```json\n(.*?)```/s.exec(readFileSync(repositoryPath("docs/spline-ik.md"), "utf8")) ?? [];
  expect(endsOf(JSON.parse(example)).slice(1, 2)).toEqual(closeTo([0, 2, 1]));
});

test.each([
  ["no `curve`", tail({ target: "Handle" })],
  ["too few points", tail({}, { splines: [] })],
  ["too few points", tail({}, { splines: [{ ...CORNER, type: "NURBS" }] })],
  ['lacks ("Handel")', tail({}, { splines: [CORNER], hooks: [{ object: "Handel", vertex_indices: [0] }] })],
  ["same chain", tail({}, { splines: [CORNER], hooks: [{ subtarget: "Bone1", vertex_indices: [0] }] })],
  ["another Spline IK", tail({}, undefined, { constraints: [{ type: "SPLINE_IK", target: "Path", chain_count: 2 }] })],
])("what is not modelled is reported: %s", async (words, rig) => {
  const issue = (await verify(rig)).issues.find(({ code }) => code === "UNSUPPORTED_FEATURE");
  expect(issue).toMatchObject({ severity: "error", message: expect.stringContaining(words) });
});

test("a curve that is cut too finely is refused", () => {
  const bezier_points = Array.from({ length: 200 }, (_, x) => ({ co: [x, 0, 0] }));
  const rig = tail({}, { splines: [{ type: "BEZIER", bezier_points, resolution_u: 1024 }] });
  expect(faultOf(rig)).toMatchObject({ code: "LIMIT_EXCEEDED", message: expect.stringContaining("resolution_u") });
});

test("degenerate curves and bones give finite poses", () => {
  const point = (size: number) =>
    fc.array(fc.constantFrom(0, 0, 1, -1, 1e-9, 1e6), { minLength: size, maxLength: size });
  const points = (size: number) => fc.array(fc.record({ co: point(size) }), { minLength: 2, maxLength: 5 });
  const spline = fc.record({
    type: fc.constantFrom("BEZIER", "POLY", "NURBS"),
    points: points(4),
    bezier_points: points(3),
    order_u: fc.integer({ min: 2, max: 4 }),
    resolution_u: fc.constantFrom(1, 3),
    use_cyclic_u: fc.boolean(),
    use_endpoint_u: fc.boolean(),
    use_bezier_u: fc.boolean(),
  });
  const settings = fc.record({
    y_scale_mode: fc.constantFrom("NONE", "FIT_CURVE", "BONE_ORIGINAL"),
    xz_scale_mode: fc.constantFrom("NONE", "INVERSE_PRESERVE", "VOLUME_PRESERVE"),
    joint_bindings: fc.constantFrom([], [0, 0, 0], [0, 2, 1]),
    influence: fc.constantFrom(1, 0.5),
  });
  const bones = fc.record({ length: fc.constantFrom(0, 1, 1), scale: fc.oneof(fc.constant([1, 1, 1]), point(3)) });
  const property = fc.property(settings, spline, bones, (constraint, first, bone) => {
    const ends = endsOf(tail(constraint, { splines: [first] }, bone));
    expect(ends.flat().every(Number.isFinite)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});
