// EXT_mesh_gpu_instancing: a node's mesh stands once for each of a list of transforms below the node.
import type { Channels } from "../../../../../schemas/values.js";
import { toWxyz, triple } from "../../../../core/math/transform.js";
import type { Accessors } from "./accessors.js";
import { type GltfJson, invalid } from "./schema.js";

export interface Instancing {
  readonly count: number;
  readonly pointer: string;
  readonly TRANSLATION?: number;
  readonly ROTATION?: number;
  readonly SCALE?: number;
}

/** Undefined for a node that is not instanced. */
export function instancingOf(json: GltfJson, node: number): Instancing | undefined {
  const { mesh, extensions } = json.get("nodes", node);
  const attributes = extensions?.EXT_mesh_gpu_instancing?.attributes;
  if (mesh === undefined || !attributes) return undefined;
  const pointer = `/nodes/${node}/extensions/EXT_mesh_gpu_instancing/attributes`;
  const counts = new Set(Object.values(attributes).map((index = 0) => json.get("accessors", index, pointer).count));
  const [count] = counts;
  if (counts.size !== 1 || count === 0) invalid(pointer, "it needs accessors that all have one count, of at least 1");
  const { TRANSLATION, ROTATION, SCALE } = attributes;
  return { count, pointer, TRANSLATION, ROTATION, SCALE };
}

export function instanceChannels(instancing: Instancing, instance: number, accessors: Accessors): Channels {
  const { TRANSLATION, ROTATION, SCALE } = instancing;
  const vector = (index: number) => triple(accessors.floats(index, "VEC3", "instances").subarray(3 * instance));
  const rotations = ROTATION === undefined ? undefined : accessors.floats(ROTATION, "VEC4", "instances");
  return {
    ...(TRANSLATION !== undefined && { location: vector(TRANSLATION) }),
    ...(rotations && { rotation_quaternion: toWxyz(rotations.subarray(4 * instance, 4 * instance + 4)) }),
    ...(SCALE !== undefined && { scale: vector(SCALE) }),
  };
}
