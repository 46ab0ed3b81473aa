import { reconstruct } from "../../src/index.js";
import { refusalOf } from "./rigs.js";

/** Bones of length 1, end to end along Y. Each has `settings`; the last has the constraint unless those give one. */
export function boneChain(count: number, constraint: object, settings: object = {}, prefix = "Bone") {
  return Array.from({ length: count }, (_, index) => ({
    name: `${prefix}${index}`,
    parent: index ? `${prefix}${index - 1}` : null,
    rest: { location: [0, index ? 1 : 0, 0] },
    length: 1,
    constraints: index === count - 1 ? [constraint] : [],
    ...settings,
  }));
}

/** Where each bone's tail is. */
export const endsOf = (rig: object): number[][] =>
  (reconstruct(rig, { outputs: ["tail"] }).bones ?? []).map((bone) => Array.from(bone.tail ?? []));

/** The first issue of the refusal that the rig must get. */
export const faultOf = (rig: object) => refusalOf(() => reconstruct(rig)).issues[0];
