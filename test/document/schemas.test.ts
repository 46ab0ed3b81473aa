import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { MODELLED_TYPES } from "../../schemas/constraints.js";
import { documentSchema } from "../../schemas/document.js";
import { reconstruct } from "../../src/index.js";
import { CHAIN_TYPES, OWNER_TYPES } from "../../src/runtime/constraints/types.js";
import { repositoryPath } from "../support/blender.js";
import { boneAt, lineCurve, refusalOf, rigOf, translation } from "../support/rigs.js";

const withBone = (more: object) => rigOf([boneAt("A", 0, more)]);
const withMesh = (more: object) => rigOf([boneAt("A", 0)], { meshes: [{ name: "M", positions: [0, 0, 0], ...more }] });
const withModifier = (modifier: object) =>
  rigOf([boneAt("A", 0)], {
    actions: [{ name: "Go", fcurves: [lineCurve("scale", 0, [[1, 1]], { modifiers: [modifier] })] }],
  });

it.each([
  withMesh({ positions: [[0, 0, 0]], weights: [{ A: 1 }], triangles: [[0, 0, 0]], uvs: [0, 0, 0, 0, 0, 0] }),
  withMesh({ positions: new Float32Array(3), weights: [[[0, 1]]], triangles: new Uint32Array(3) }),
  withMesh({ weights: { counts: 1, groups: [0], values: [1] } }),
  withMesh({ weights: { counts: [1], groups: [0], values: [1] } }),
  withBone({ matrix_basis: translation(1, 0, 0).flat() }),
  withBone({ matrix_basis: translation(1, 0, 0).slice(0, 3) }),
  withBone({ constraints: [{ type: "IK", chain_count: 2 }] }),
  withModifier({ type: "CYCLES", cycles_after: 2 }),
])("the schema and the reader both accept spelling %#", (rig) => {
  expect(documentSchema.safeParse(rig).error).toBeUndefined();
  expect(reconstruct(rig).bones).toHaveLength(1);
});

it.each([
  withMesh({ positions: "banana" }),
  withMesh({ positions: undefined }),
  withMesh({ positions: [0, 0] }),
  withMesh({ positions: [0, 0, "0"] }),
  withMesh({ positions: [[0, 0]] }),
  withMesh({ positions: new Float32Array([0, 0, Number.NaN]) }),
  withMesh({ triangles: [0, 0, -1] }),
  withMesh({ triangles: [0, 0, 0.5] }),
  withMesh({ uvs: [0] }),
  withMesh({ weights: 1 }),
  withMesh({ weights: [[[0, -1]]] }),
  withMesh({ weights: [{ A: "1" }] }),
  withMesh({ weights: { counts: [2], groups: [0], values: [1] } }),
  withMesh({ weights: { counts: 1, groups: [0], values: [] } }),
  withMesh({ stack: { modifiers: [], applied: { positions: "banana" } } }),
  withBone({ matrix_basis: [1, 0, 0] }),
  withBone({ matrix_basis: translation(1, 0, 0).slice(0, 2) }),
  withBone({ constraints: [{ type: "IK", chain_count: "banana" }] }),
  withModifier({ type: "CYCLES", cycles_after: "banana" }),
  rigOf([boneAt("A", 0)], { clips: [{ name: "Go", tracks: [{ bone: "A", path: "scale", times: {}, values: [] }] }] }),
])("the schema and the reader both reject fault %#", (rig) => {
  expect(documentSchema.safeParse(rig).success).toBe(false);
  expect(refusalOf(() => reconstruct(rig)).status).toBe(422);
});

it.each([
  ["corner_normals", { triangles: [0, 0, 0], corner_normals: [0, 0, 1] }],
  ["stack/unmodified/triangles", { stack: { modifiers: [], unmodified: { positions: [], triangles: [0, 1, 2] } } }],
  ["stack/applied/weights", { stack: { modifiers: [], applied: { positions: [0, 0, 0], weights: [[[1, 1]]] } } }],
  ["stack/final_poses/0/positions", { stack: { modifiers: [], final_poses: [{ positions: [] }] } }],
])("%s must fit the rest of its mesh", (field, mesh) => {
  const [issue] = refusalOf(() => reconstruct(withMesh(mesh))).issues;
  expect(issue).toMatchObject({ code: "INVALID_FIELD", pointer: `/meshes/0/${field}` });
});

it("the schemas, the evaluator and the extractor agree on which constraints are modelled", () => {
  const python = readFileSync(repositoryPath("blender/rigproof/unmodelled.py"), "utf8");
  const listed = /^MODELLED = \{([^}]*)\}/m.exec(python)![1].match(/[A-Z_]+/g);
  expect(new Set(listed)).toEqual(MODELLED_TYPES);
  expect(new Set([...OWNER_TYPES.keys(), ...CHAIN_TYPES.keys()])).toEqual(MODELLED_TYPES);
});
