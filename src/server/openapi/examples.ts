// Requests that work as they stand. The contract tests send each one.
import type { Operation } from "../../operations/operation.js";
import { readPackageJson } from "../package-files.js";

const SMD = `version 1
nodes
0 "Root" -1
1 "Tip" 0
end
skeleton
time 0
0 0 0 0 0 0 0
1 0 2 0 0 0 0
end
`;

const QUARTER_TURN = [
  [0, -1, 0, 0],
  [1, 0, 0, 0],
  [0, 0, 1, 0],
  [0, 0, 0, 1],
];

const GLOVE = {
  armature: { bones: [{ name: "Fore", rest: { location: [0, 1, 0] } }] },
  meshes: [{ name: "Glove", positions: [0, 2, 0], weights: [{ Fore: 1 }] }],
};

/** For the options that an operation cannot do without, or that keep its reply short. */
const QUERIES: Record<string, Record<string, unknown> | undefined> = {
  sample: { frames: "1..3" },
  convert: { axes: "gltf" },
  simplify: { max_bones: 1 },
};

export const exampleOption = ({ name }: Operation, option: string): unknown => QUERIES[name]?.[option];

export const exampleRig = (): object => readPackageJson("examples/arm.json");

/** For the operations that need more than the arm. */
const BODIES: Record<string, (() => object) | undefined> = {
  basis: () => ({ ...exampleRig(), expected: [{ bones: [{ name: "Upper", matrix: QUARTER_TURN }] }] }),
  import: () => ({ file: { name: "two-bones.smd", base64: btoa(SMD) } }),
  merge: () => ({ rig: exampleRig(), part: GLOVE }),
};

export function exampleBody({ name }: Operation): object {
  const value = BODIES[name]?.();
  return value ? { value } : { $ref: "#/components/examples/arm" };
}
