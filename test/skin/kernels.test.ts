import fc from "fast-check";
import { mat4, quat, quat2, vec3 } from "gl-matrix";
import { describe, expect, it } from "vitest";
import { METHODS, type Method, PALETTE_STRIDES } from "../../src/runtime/skin/kernels.js";
import { Workspace } from "../../src/runtime/skin/workspace.js";

const number = (min: number, max: number) => fc.integer({ min: 1000 * min, max: 1000 * max }).map((n) => n / 1000);
const vector = fc.tuple(number(-2, 2), number(-2, 2), number(-2, 2));
// Turns of under a right angle, given with either sign, so that which sign agrees is never in doubt.
const motion = fc.record({
  rotation: fc.tuple(vector, fc.constantFrom(1, -1)).map(([[x, y, z], sign]) => {
    return quat.normalize([0, 0, 0, 0], [sign * x, sign * y, sign * z, sign * 4]) as number[];
  }),
  translation: vector,
});
// Up to nine scattered vertices share their deformers, so that the SIMD kernels take some alone and some four at a time.
const alike = fc.array(fc.nat(11), { minLength: 1, maxLength: 12 }).chain((indices) => {
  const influences = fc.tuple(...indices.map((index) => fc.tuple(fc.constant(index), number(0.1, 1))));
  return fc.array(fc.record({ point: vector, influences }), { minLength: 1, maxLength: 9 });
});
const scenes = fc.record({
  motions: fc.array(motion, { minLength: 12, maxLength: 12 }),
  vertices: fc
    .array(alike, { maxLength: 4 })
    .chain((groups) => fc.shuffledSubarray(groups.flat(), { minLength: groups.flat().length })),
});
type Scene = typeof scenes extends fc.Arbitrary<infer Value> ? Value : never;

const TO_SPACE = [0, 2, 0, 0, -1, 0, 0, 0, 0, 0, 3, 0, 5, 6, 7, 1];
const matrixOf = ({ rotation, translation }: Scene["motions"][0]) =>
  mat4.fromRotationTranslation([], rotation, translation) as number[];
const times = (v: number[], q: number[]) => quat.multiply([], [v[0], v[1], v[2], 0], q) as number[];

function entryOf(method: Method, motion: Scene["motions"][0]): number[] {
  const { rotation, translation } = motion;
  const matrix = matrixOf(motion);
  if (method === "linear") return mat4.multiply([], TO_SPACE, matrix) as number[];
  if (method === "volumeApart") return [...mat4.create(), ...rotation, ...times(translation, rotation)];
  return [...[0, 4, 8, 12].flatMap((at) => times(matrix.slice(at), rotation)), ...rotation];
}

function normalized(influences: [number, number][]): [number, number][] {
  const total = influences.reduce((sum, [, weight]) => sum + weight, 0);
  return influences.map(([index, weight]) => [index, weight / total]);
}

function load(method: Method, { motions, vertices }: Scene): Workspace {
  const influences = vertices.flatMap((vertex) => normalized(vertex.influences));
  const palette = 16 + PALETTE_STRIDES[method] * motions.length;
  const work = new Workspace(method, { vertices: vertices.length, normals: 0, influences: influences.length, palette });
  work.palette.set([...TO_SPACE, ...motions.flatMap((motion) => entryOf(method, motion))]);
  const offsets = new Uint32Array(vertices.length + 1);
  for (const [i, vertex] of vertices.entries()) offsets[i + 1] = offsets[i] + vertex.influences.length;
  const indices = Uint32Array.from(influences, ([index]) => index);
  work.setInfluences({ offsets, indices, weights: Float32Array.from(influences, ([, weight]) => weight) });
  work.set(
    work.points,
    vertices.flatMap(({ point }) => point),
  );
  return work;
}

/** The textbook formulas, in gl-matrix. */
function expected(method: Method, { motions, vertices }: Scene): number[] {
  return vertices.flatMap(({ point, influences }) => {
    const matrix = new Array(16).fill(0);
    const dual = new Array(8).fill(0);
    for (const [index, weight] of normalized(influences)) {
      const { rotation, translation } = motions[index];
      mat4.multiplyScalarAndAdd(matrix, matrix, matrixOf(motions[index]), weight);
      const one = quat2.fromRotationTranslation([], rotation, translation);
      quat2.add(dual, dual, quat2.scale(one, one, quat2.dot(dual, one) < 0 ? -weight : weight));
    }
    if (method !== "linear") mat4.fromQuat2(matrix, quat2.normalize(dual, dual));
    return vec3.transformMat4([], point, mat4.multiply(matrix, TO_SPACE, matrix)) as number[];
  });
}

describe("the kernel", () => {
  it.each(METHODS)("%s agrees with gl-matrix", (method) => {
    const property = fc.property(scenes, (scene) => {
      const work = load(method, scene);
      const before = [...work.points.given, ...work.palette];
      expect(work.skin(work.points)).toBe(true);
      expect([...work.points.skinned]).toEqual(expected(method, scene).map((value) => expect.closeTo(value, 4)));
      expect([...work.points.given, ...work.palette]).toEqual(before);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it.each(METHODS)("%s notices any one vertex that overflows", (method) => {
    const motions = [{ rotation: [0, 0, 0, 1], translation: [0, 0, 0] }];
    const scene = { motions, vertices: Array(5).fill({ point: [0, 0, 0], influences: [[0, 1]] }) } as Scene;
    for (let vertex = 0; vertex < 5; vertex++) {
      const work = load(method, scene);
      work.set(work.points, work.points.given.with(3 * vertex + 2, 3e38));
      expect(work.skin(work.points)).toBe(false);
    }
  });
});

describe.each(["volume", "volumeApart"] as const)("a batch with %s", (method) => {
  const aboutZ = (degrees: number) => ({
    rotation: quat.fromEuler([], 0, 0, degrees),
    translation: [degrees / 100, 0, 0],
  });

  it.each([
    // The last rotation agrees with the second and opposes the first, so its sign depends on the weights.
    ["rotations that no choice of signs makes agree", [0, 130, 260]],
    ["very many influences", Array.from({ length: 20 }, (_, i) => 3 * i)],
  ])("has %s", (_name, angles) => {
    const vertices = [0.1, 0.3, 3, 9].map((heavy) => ({
      point: [1, heavy, 2],
      influences: angles.map((_, index) => [index, index === 0 ? heavy : 1]),
    }));
    const scene = { motions: angles.map(aboutZ), vertices } as Scene;
    const work = load(method, scene);
    work.skin(work.points);
    expect([...work.points.skinned]).toEqual(expected(method, scene).map((value) => expect.closeTo(value, 4)));
  });
});
