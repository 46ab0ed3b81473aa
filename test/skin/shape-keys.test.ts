import { describe, expect, it } from "vitest";
import { reconstruct } from "../../src/index.js";
import { rigOf, threeBones } from "../support/rigs.js";

it("mixes any number of keys that move every vertex with one that moves a few", () => {
  const basis = [0, 0, 0, 0, 1, 0, 0, 2, 0];
  const alongX = [1, 2, 4, 8, 16].map((shift) => ({
    name: `By ${shift}`,
    value: 0.5,
    positions: basis.map((value, at) => (at % 3 === 0 ? shift : value)),
  }));
  const shape_keys = [
    { name: "Basis", positions: basis },
    ...alongX,
    { name: "Tip", value: 0.25, positions: basis.with(8, 4) },
  ];
  const rig = rigOf(threeBones(), { meshes: [{ name: "Mesh", positions: basis, shape_keys }] });
  const [{ positions = [] }] = reconstruct(rig, { outputs: ["positions"] }).meshes;
  expect([...positions]).toEqual([15.5, 0, 0, 15.5, 1, 0, 15.5, 2, 1]);
});

describe("a key that lists its vertices", () => {
  const positions = [0, 0, 0, 0, 1, 0, 0, 2, 0];
  const mixed = (...shape_keys: object[]) => {
    const rig = rigOf(threeBones(), { meshes: [{ name: "Mesh", positions, shape_keys }] });
    return [...(reconstruct(rig, { outputs: ["positions"] }).meshes[0].positions ?? [])];
  };

  it("leaves the others where the first key has them, whichever key it is relative to", () => {
    const keys = [
      { name: "Basis", vertices: [0], positions: [7, 0, 0] },
      { name: "Up", vertices: [1], positions: [0, 1, 2] },
      { name: "Out", vertices: [2], positions: [4, 2, 0], relative_key: "Up", value: 0.5 },
    ];
    expect(mixed(...keys)).toEqual([7, 0, 0, 0, 1, -1, 2, 2, 0]);
  });

  it.each([
    [[3], "vertex 3 is out of range"],
    [[1, 1], "expected rising indices"],
    [[0, 1, 2], "expected 3, one a vertex"],
  ])("is refused for the vertices %j", (vertices, message) => {
    const key = { name: "Up", vertices, positions: positions.slice(0, 3 * Math.min(2, vertices.length)) };
    expect(() => mixed({ name: "Basis", positions }, key)).toThrow(message);
  });
});
