import { mat4, vec3 } from "gl-matrix";
import { describe, expect, it } from "vitest";
import { fitCorrectives } from "../../src/assets/bake/skin-fit/correctives.js";
import { fitWeights } from "../../src/assets/bake/skin-fit/fit-weights.js";
import { normalOffsetter } from "../../src/assets/bake/skin-fit/normal-offsets.js";
import { largest } from "../../src/assets/bake/skin-fit/surface.js";
import { skinErrors, TargetTable } from "../../src/assets/bake/skin-fit/target-table.js";
import { packWeights } from "../../src/assets/bake/weights.js";

const listOf = ({ offsets, joints, weights }, vertex) =>
  Array.from(joints.subarray(offsets[vertex], offsets[vertex + 1]), (joint, i) => [
    joint,
    weights[offsets[vertex] + i],
  ]);

function skinned(point, influences, matrices) {
  const sum = [0, 0, 0];
  for (const [joint, weight] of influences)
    vec3.scaleAndAdd(sum, sum, vec3.transformMat4([], point, matrices[joint]), weight);
  return sum;
}

function motionOf(points, frameCount, matricesAt, wantedAt) {
  const positions = Float32Array.from(points.flat());
  const frames = Array.from({ length: frameCount }, (_, frame) => ({
    positions,
    palette: Float64Array.from(matricesAt(frame).flat()),
    wanted: Float32Array.from(points.flatMap((point, vertex) => wantedAt(point, frame, vertex))),
  }));
  return { vertexCount: points.length, frameCount, at: (frame) => frames[frame] };
}

/** A tube along Y whose far end twists. Its rings should turn and keep their radius, as with Preserve Volume. */
function twistedTube(rings, frameCount) {
  const points = Array.from({ length: 8 * rings }, (_, i) => [
    Math.cos(i % 8),
    (i >> 3) / (rings - 1),
    Math.sin(i % 8),
  ]);
  points.push(points[8 * (rings >> 1)]);
  const angle = (frame) => 2.5 * Math.sin((7 * frame) / frameCount);
  const matricesAt = (frame) => [mat4.identity([]), mat4.fromYRotation([], angle(frame))];
  const wantedAt = (point, frame) => vec3.rotateY([], point, [0, 0, 0], point[1] * angle(frame));
  const weights = packWeights(points.length, 4, (vertex) => [
    [0, 1 - points[vertex][1]],
    [1, points[vertex][1]],
  ]);
  return { points, weights, matricesAt, wantedAt, motion: motionOf(points, frameCount, matricesAt, wantedAt) };
}

/** Plays the correctives as an engine does. */
function playedError({ points, weights, matricesAt, wantedAt, motion }, fit) {
  let worst = 0;
  for (let frame = 0; frame < motion.frameCount; frame++) {
    const matrices = matricesAt(frame);
    for (const [vertex, point] of points.entries()) {
      const morphed = [...point];
      for (const [k, { offsets }] of fit.targets.entries()) {
        for (let i = 0; i < 3; i++) morphed[i] += offsets[3 * vertex + i] * fit.weights[frame * fit.targets.length + k];
      }
      worst = Math.max(
        worst,
        vec3.distance(skinned(morphed, listOf(weights, vertex), matrices), wantedAt(point, frame)),
      );
    }
  }
  return worst;
}

describe("fitWeights", () => {
  // Joints 0 and 4 move alike, so four weights can do exactly what the five painted ones do.
  const painted = [
    [0, 0.3],
    [1, 0.25],
    [2, 0.2],
    [4, 0.15],
    [3, 0.1],
  ];
  const matricesAt = (frame) =>
    [0, 1, 2, 3, 0].map((joint) => mat4.fromRotation([], Math.sin(frame * (joint + 1)), [joint % 2, 1, joint - 2]));
  const points = [
    [1, 2, 3],
    [1, 2, 3],
    [0, 0, 0],
  ];
  const motion = motionOf(points, 20, matricesAt, (point, frame) => skinned(point, painted, matricesAt(frame)));
  const candidates = packWeights(3, 8, () => [...painted]);

  it("keeps a light joint that matters, and merges two that move alike", () => {
    const { weights, errors } = fitWeights(motion, candidates, { maxInfluences: 4, bound: 1e-4 });
    const found = new Map(listOf(weights, 0).map(([joint, weight]) => [joint % 4, weight]));
    for (const [joint, weight] of [0.45, 0.25, 0.2, 0.1].entries()) expect(found.get(joint)).toBeCloseTo(weight, 3);
    expect(errors).toEqual(skinErrors(motion, weights));
    expect(listOf(weights, 1)).toEqual(listOf(weights, 0));
  });

  it("leaves the current weights of a vertex that is within the bound", () => {
    const current = packWeights(3, 4, () => [[2, 1]]);
    const { weights } = fitWeights(motion, candidates, { maxInfluences: 4, bound: 1e-4, current });
    expect(listOf(weights, 2)).toEqual([[2, 1]]);
    expect(listOf(weights, 0)).toHaveLength(4);
  });
});

it("gives no vertex to a light joint that only happens to follow it in the clips", () => {
  // Joint 2 alone would be exact, and joints 0 and 1 bring the vertex half way.
  const shifts = (frame) =>
    [0, 1, 1].map((share, joint) => mat4.fromTranslation([], [share * frame, 0, joint === 1 ? 0.01 : 0]));
  const motion = motionOf([[0, 0, 0]], 3, shifts, (_, frame) => [frame, 0, 0]);
  const painted = packWeights(1, 3, () => [
    [0, 0.5],
    [1, 0.45],
    [2, 0.05],
  ]);
  const fitted = new Map(
    listOf(fitWeights(motion, painted, { maxInfluences: 2, bound: 1e-4 }).weights, 0) as [number, number][],
  );
  expect(fitted.get(2) ?? 0).toBeLessThan(0.2);
});

describe("fitCorrectives", () => {
  const tube = twistedTube(9, 40);

  it("meets the bound with weights from 0 to 1, which are 0 at rest", () => {
    const fit = fitCorrectives(tube.motion, tube.weights, { bound: 1e-4, maxMorphs: 32 });
    expect(fit.curve[0].error).toBeCloseTo(1 - Math.cos(1.25), 2);
    expect(playedError(tube, fit)).toBeLessThan(1e-4);
    expect(fit.targets.length).toBeLessThan(10);
    expect([Math.min(...fit.weights), Math.max(...fit.weights)]).toEqual([0, 1]);
    expect(largest(fit.weights.subarray(0, fit.targets.length))).toBeLessThan(1e-4);
  });

  it("moves copies of a vertex alike, and leaves vertices that are right alone", () => {
    for (const { offsets } of fitCorrectives(tube.motion, tube.weights, { bound: 1e-4, maxMorphs: 32 }).targets) {
      expect(offsets.slice(-3)).toEqual(offsets.slice(3 * 32, 3 * 33));
      expect(offsets.slice(0, 24).some(Boolean)).toBe(false);
    }
  });

  it("states the error that each smaller number of targets gives", () => {
    const { curve } = fitCorrectives(tube.motion, tube.weights, { bound: 1e-4, maxMorphs: 32 });
    for (const { morphs, error } of curve.slice(0, 4)) {
      const capped = fitCorrectives(tube.motion, tube.weights, { bound: 1e-4, maxMorphs: morphs });
      expect(capped.targets).toHaveLength(morphs);
      expect(playedError(tube, capped)).toBeCloseTo(error, 5);
    }
  });

  it("meets the bound on vertices outside its sample", () => {
    const large = twistedTube(100, 1000);
    const fit = fitCorrectives(large.motion, large.weights, { bound: 1e-3, maxMorphs: 32 });
    expect(playedError(large, fit)).toBeLessThan(1.001e-3);
  });

  it("fit and measure the mean offset for a constant curve", () => {
    // The joint doubles every offset. The vertex should be 2, 2, 2 and 10 further along X, and always 6 along Z.
    const doubling = () => [mat4.fromScaling([], [2, 2, 2])];
    const points = Array.from({ length: 40_001 }, (_, vertex) => [0, vertex % 5, 0]);
    const motion = motionOf(points, 4, doubling, ([, y], frame) => [frame === 3 ? 10 : 2, 2 * y, 6]);
    const weights = packWeights(points.length, 1, () => [[0, 1]]);
    const table = new TargetTable(weights, Uint32Array.from(points.keys()), [Float64Array.of(0.5, 0.5, 0.5, 0.5)]);
    table.fill(motion);
    expect(table.measure(motion.at(0), 0)).toBeCloseTo(2, 4);
    for (const [axis, mean] of [2, 0, 3].entries()) expect(0.5 * table.offsetOf(4, 0, axis)).toBeCloseTo(mean, 4);
    expect(table.errorOf(4, 0)).toBeCloseTo(Math.hypot(10, 6), 4);
    expect(table.errorOf(4, 1)).toBeCloseTo(6, 4);
  });

  it("stays finite where a joint has no size", () => {
    const flat = (frame) => [mat4.fromScaling([], [frame, frame, frame])];
    const motion = motionOf([[1, 0, 0]], 3, flat, (_, frame) => [frame, 0.5, 0]);
    const fit = fitCorrectives(
      motion,
      packWeights(1, 4, () => [[0, 1]]),
      { bound: 1e-4, maxMorphs: 4 },
    );
    expect(fit.error).toBeCloseTo(0.5, 6);
    expect(fit.weights.every(Number.isFinite)).toBe(true);
  });
});

it("turns the normals of a face with the face", () => {
  const points = [
    [1, 1, 0],
    [2, 1, 0],
    [1, 2, 0],
  ];
  const turn = (point) => vec3.rotateX([], point, [0, 0, 0], 1);
  const normals = Float32Array.of(0, 0, 1, 0, 0, 1, 0, 0, 1);
  const surface = { positions: Float32Array.from(points.flat()), normals, triangles: Uint32Array.of(0, 1, 2) };
  const turned = normalOffsetter(surface)(Float32Array.from(points.flatMap((p) => vec3.subtract([], turn(p), p))));
  for (const [axis, value] of turn([0, 0, 1]).entries()) expect(normals[axis] + turned[axis]).toBeCloseTo(value, 6);
});

it("does not let a sliver turn the normals of the face beside it", () => {
  // Vertex 3 lies all but on the edge from 0 to 1. The push is a thousandth of that edge, and leaves vertex 2 alone.
  const turn = normalOffsetter({
    positions: Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, 0.5, -1e-9, 0),
    normals: Float32Array.of(0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1),
    triangles: Uint32Array.of(0, 1, 2, 0, 3, 1),
  });
  const turned = turn(Float32Array.of(0, 0, 1e-3, 0, 0, 1e-3, 0, 0, 0, 0, 0, 2e-3)).map(Math.abs);
  expect(largest(turned.subarray(0, 9))).toBeLessThan(2e-3);
  expect(largest(turned)).toBeLessThan(0.1);
});
