import { afterEach, expect, it, vi } from "vitest";
import { Workspace } from "../../src/runtime/skin/workspace.js";

const ofVertices = (vertices: number) =>
  new Workspace("linear", { vertices, normals: 0, influences: vertices, palette: 32 });

afterEach(() => vi.unstubAllGlobals());

it("shares a few memories among thousands of small meshes, without overlap", () => {
  const all = Array.from({ length: 20_000 }, () => ofVertices(8));
  for (const [index, work] of all.entries()) work.weights.fill(index);
  for (const work of all) work.points.given.fill(-1);
  expect(all.every((work, index) => work.weights.every((value) => value === index))).toBe(true);
  expect(new Set(all.map((work) => work.points.given.buffer)).size).toBeLessThan(8);
});

it("gives back the memory of meshes that are gone", () => {
  const before = process.memoryUsage.rss();
  // A gigabyte in all, with no turn of the event loop.
  for (let round = 0; round < 250; round++) {
    const work = ofVertices(100_000);
    new Uint8Array(work.points.given.buffer).fill(1);
  }
  expect(process.memoryUsage.rss() - before).toBeLessThan(300 << 20);
});

it("says what is missing where there is no WebAssembly", () => {
  vi.stubGlobal("WebAssembly", undefined);
  expect(() => ofVertices(200_000)).toThrow("needs WebAssembly");
});
