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

/** For the options that an operation cannot do without, or that keep its reply short. */
const QUERIES: Record<string, Record<string, unknown> | undefined> = {
  sample: { frames: "1..3" },
};

export const exampleOption = ({ name }: Operation, option: string): unknown => QUERIES[name]?.[option];

export const exampleRig = (): object => readPackageJson("examples/arm.json");

export function exampleBody({ parts }: Operation): object {
  const required = parts.filter((part) => !part.optional);
  if (required.length === 1 && required[0].holds === "rig") return { $ref: "#/components/examples/arm" };
  const file = { name: "two-bones.smd", base64: btoa(SMD) };
  return {
    value: Object.fromEntries(required.map(({ name, holds }) => [name, holds === "rig" ? exampleRig() : file])),
  };
}
