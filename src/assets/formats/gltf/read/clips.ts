import type { DocumentTrack } from "../../../../../schemas/motion.js";
import type { DocumentMesh } from "../../../../../schemas/objects.js";
import { putWFirst } from "../../../../core/math/transform.js";
import { BYTES_PER_TRACK } from "../../budget.js";
import type { GltfContext } from "./context.js";
import type { PlannedChannel } from "./plan.js";
import { invalid } from "./schema.js";

/** A channel's times, and its values: `size` numbers for each key, or three times that for a spline. */
function keysOf(channel: PlannedChannel, size: number, context: GltfContext): Pick<DocumentTrack, "times" | "values"> {
  const { input, output, path, interpolation, pointer } = channel;
  const times = context.accessors.floats(input, "SCALAR", "key times");
  const shape = path === "weights" ? "SCALAR" : path === "rotation" ? "VEC4" : "VEC3";
  const values = context.accessors.floats(output, shape, `${path} keys`);
  const wanted = times.length * size * (interpolation === "CUBICSPLINE" ? 3 : 1);
  if (values.length !== wanted) {
    invalid(pointer, `its ${times.length} times need ${wanted} numbers, and its output has ${values.length}`);
  }
  const tracks = path === "weights" ? size : 1;
  // Compiled, they are float64.
  context.bytes.spend(8 * values.length + tracks * (8 * times.length + BYTES_PER_TRACK));
  const early = times.findIndex((time, key) => key > 0 && time < times[key - 1]);
  if (early >= 0) invalid(`${pointer}/input`, `times must rise, but ${times[early]} follows ${times[early - 1]}`);
  // Channels can share an accessor, and a track that uses a pointer is known by its own array.
  return { times, values: channel.usesAnimationPointer ? values.slice() : values };
}

function morphTracks(channel: PlannedChannel, mesh: DocumentMesh | undefined, context: GltfContext): DocumentTrack[] {
  const { morphTarget } = channel;
  const all = mesh?.shape_keys?.slice(1) ?? [];
  const keys = morphTarget === undefined ? all : all.slice(morphTarget, morphTarget + 1);
  if (!mesh || keys.length === 0) {
    context.issues.add("CURVE_IGNORED", "Weights are keyed for morph targets that the node does not have.", {
      pointer: channel.pointer,
    });
    return [];
  }
  const { times, values } = keysOf(channel, keys.length, context);
  return keys.map(({ name }, target) => ({
    mesh: mesh.name,
    shape_key: name,
    path: "value",
    times,
    values: new Float32Array(values.length / keys.length).map((_, at) => values[at * keys.length + target]),
    interpolation: channel.interpolation,
  }));
}

function boneTrack(channel: PlannedChannel, context: GltfContext): DocumentTrack {
  const { node, path, interpolation } = channel;
  const { times, values } = keysOf(channel, path === "rotation" ? 4 : 3, context);
  return {
    bone: context.tree.boneNames.get(node),
    path: path === "rotation" ? "rotation_quaternion" : path === "scale" ? "scale" : "location",
    times,
    values: path === "rotation" ? putWFirst(values.slice()) : values,
    interpolation,
  };
}

/** `meshesOf` gives a node's meshes. `pointerValues` gets the values of the tracks that use KHR_animation_pointer. */
export function tracksOf(
  channels: readonly PlannedChannel[],
  meshesOf: (node: number) => readonly DocumentMesh[] | undefined,
  pointerValues: Set<ArrayLike<number>>,
  context: GltfContext,
): DocumentTrack[] {
  return channels.flatMap((channel) => {
    if (channel.path === "visible") return [];
    const own =
      channel.path === "weights"
        ? (meshesOf(channel.node) ?? [undefined]).flatMap((mesh) => morphTracks(channel, mesh, context))
        : [boneTrack(channel, context)];
    if (channel.usesAnimationPointer) for (const { values } of own) pointerValues.add(values);
    return own;
  });
}
