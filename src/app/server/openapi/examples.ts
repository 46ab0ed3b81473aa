// Requests that work as they stand. The contract tests send each one.
import { exportRig } from "../../library/edit.js";
import type { Operation } from "../../operations/operation.js";
import { readPackageFile, readPackageJson } from "../package-files.js";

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

export function exampleOption(operation: string, option: string): { examples?: unknown[] } {
  const value = QUERIES[operation]?.[option];
  return value === undefined ? {} : { examples: [value] };
}

export const exampleRig = (): object => readPackageJson("examples/arm.json");

/** For the operations that need more than the arm. */
const BODIES: Record<string, (() => object) | undefined> = {
  basis: () => ({ ...exampleRig(), expected: [{ bones: [{ name: "Upper", matrix: QUARTER_TURN }] }] }),
  import: () => ({ file: { name: "two-bones.smd", base64: btoa(SMD) } }),
  merge: () => ({ rig: exampleRig(), part: GLOVE }),
};

async function exportedArm(): Promise<object> {
  const { bytes } = await exportRig(readPackageFile("examples/arm.json"));
  return { name: "arm.glb", base64: Buffer.from(bytes).toString("base64") };
}

/** Any other operation gets the arm as its rig, and the arm's GLB as each file that it requires. */
async function exampleBody({ name, parts }: Operation): Promise<object> {
  const written = BODIES[name]?.();
  if (written) return { value: written };
  const required = parts.filter((part) => !part.optional);
  if (required.length === 1 && required[0].holds === "rig") return { $ref: "#/components/examples/arm" };
  const value: Record<string, object> = {};
  for (const part of required) value[part.name] = part.holds === "rig" ? exampleRig() : await exportedArm();
  return { value };
}

export async function exampleBodies(operations: readonly Operation[]): Promise<Map<string, object>> {
  const bodies = new Map<string, object>();
  for (const operation of operations) bodies.set(operation.name, await exampleBody(operation));
  return bodies;
}
