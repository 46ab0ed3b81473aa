import { afterEach, expect, it, vi } from "vitest";
import { PLAIN_KERNELS } from "../../src/skin/kernels.js";
import { Workspace } from "../../src/skin/workspace.js";

const ofVertices = (vertices: number) => new Workspace({ vertices, normals: 0, influences: vertices, palette: 32 });

afterEach(() => vi.unstubAllGlobals());

it("shares a few memories among thousands of small meshes, without overlap", () => {
  const all = Array.from({ length: 20_000 }, () => ofVertices(8));
  for (const [index, work] of all.entries()) work.weights.fill(index);
  for (const work of all) work.points.fill(-1);
  expect(all.every((work, index) => work.weights.every((value) => value === index))).toBe(true);
  expect(new Set(all.map((work) => work.points.buffer)).size).toBeLessThan(6);
});

it("gives back the memory of meshes that are gone", () => {
  const before = process.memoryUsage.rss();
  // 900 MB in all, with no turn of the event loop.
  for (let round = 0; round < 250; round++) {
    const work = ofVertices(100_000);
    new Uint8Array(work.points.buffer).fill(1);
    expect(work.kernels).not.toBe(PLAIN_KERNELS);
  }
  expect(process.memoryUsage.rss() - before).toBeLessThan(300 << 20);
});

it("falls back on the plain kernels where there is no WebAssembly", () => {
  vi.stubGlobal("WebAssembly", undefined);
  const work = ofVertices(200_000);
  expect(work.kernels).toBe(PLAIN_KERNELS);
  expect(work.points).toHaveLength(600_000);
});
