import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { afterAll, expect, it } from "vitest";
import { IDENTITY } from "../../src/core/math/matrix.js";
import { sample } from "../../src/index.js";
import { pointsDifference } from "../../src/runtime/compare/differences.js";
import { allowSkinThreads, slabOfResult } from "../../src/runtime/skin/threads.js";

const [BONES, VERTICES, INFLUENCES, POSES] = [300, 63_001, 4, 37];
const workers = [];
allowSkinThreads(3, (workerData) => workers.push(new Worker("./dist/src/app/cli/skin-thread.js", { workerData })));
afterAll(() => Promise.all(workers.map((worker) => worker.terminate())));

/** Most vertices share their bones with many others, and every tenth with few or none. */
const boneOf = (vertex, slot) => (vertex + slot * (vertex % 10 === 0 ? 1 + (vertex % 67) : 1)) % BONES;

function meshOf(name, preservesVolume) {
  const groups = Uint32Array.from({ length: INFLUENCES * VERTICES }, (_, at) => boneOf(at >> 2, at & 3));
  return {
    name,
    positions: Float32Array.from({ length: 3 * VERTICES }, (_, at) => (at % 1000) / 100),
    weights: { counts: INFLUENCES, groups, values: new Float32Array(groups.length).fill(0.25) },
    modifier: { use_deform_preserve_volume: preservesVolume },
  };
}

// Six meshes are more than the arena holds at once.
it.each([2, 6])("skins every vertex of %i large meshes on three threads", { timeout: 120_000 }, async (count) => {
  const bones = Array.from({ length: BONES }, (_, bone) => ({ name: `B${bone}`, rest: {} }));
  const meshes = Array.from({ length: count }, (_, index) => meshOf(`M${index}`, index % 2 === 1));
  const lift = (bone, pose) => (bone * pose) / 1000;
  const poses = Array.from({ length: POSES }, (_, pose) => ({
    bones: bones.map(({ name }, bone) => ({ name, location: [0, 0, lift(bone, pose)] })),
  }));
  let [pose, worst, hasWaited] = [0, 0, workers.length > 0];
  for (const reply of sample({ bones, meshes }, { poses, outputs: ["positions"] }, { reuseArrays: true })) {
    // The first poses are skinned by this thread alone.
    for (let vertex = 0; pose > 30 && vertex < VERTICES; vertex++) {
      let z = meshes[0].positions[3 * vertex + 2];
      for (let slot = 0; slot < INFLUENCES; slot++) z += lift(boneOf(vertex, slot), pose) / INFLUENCES;
      for (const { positions } of reply.meshes) worst = Math.max(worst, Math.abs(positions[3 * vertex + 2] - z));
    }
    pose++;
    if (hasWaited || workers.length === 0) continue;
    await Promise.all(workers.map((worker) => once(worker, "online")));
    hasWaited = true;
  }
  expect([pose, workers.length]).toEqual([POSES, 2]);
  expect(worst).toBeLessThan(1e-4);
});

it("compares the threads' results where they lie, with each other and with other lists", () => {
  const bones = Array.from({ length: BONES }, (_, bone) => ({ name: `B${bone}`, rest: {} }));
  const meshes = [meshOf("Plain", false), meshOf("Dented", false)];
  // The last vertex is alone in its quad.
  const last = VERTICES - 1;
  meshes[1].positions[3 * last] += 0.5;
  const poses = Array.from({ length: POSES }, () => ({}));
  const replies = [...sample({ bones, meshes }, { poses, outputs: ["positions"] }, { reuseArrays: true })];
  const [plain, dented] = replies[POSES - 1].meshes.map(({ positions }) => positions);
  expect([slabOfResult(plain), slabOfResult(dented)]).not.toContain(undefined);

  const wanted = { distance: expect.closeTo(0.5, 5), worst: last, count: 1 };
  const inOrder = Uint32Array.from({ length: VERTICES }, (_, vertex) => vertex);
  expect(pointsDifference(plain, dented, IDENTITY, 0.1)).toEqual(wanted);
  expect(pointsDifference(plain, dented.slice(), IDENTITY, 0.1)).toEqual(wanted);
  expect(pointsDifference(plain.slice(), dented, IDENTITY, 0.1)).toEqual(wanted);
  expect(pointsDifference(plain, dented, IDENTITY, 0.1, inOrder)).toEqual(wanted);
  // Filling the last quad of a shorter comparison must not write over the vertices that follow.
  expect(pointsDifference(dented, plain.subarray(0, 3 * (last - 1)), IDENTITY, 0.1).count).toBe(0);
  expect(pointsDifference(plain, dented, IDENTITY, 0.1)).toEqual(wanted);
});
