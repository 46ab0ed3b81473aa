// From an animation stack to a clip.
import type { DocumentTrack } from "../../../../../schemas/motion.js";
import { figure, quote } from "../../../../core/issues/wording.js";
import { putWFirst } from "../../../../core/math/transform.js";
import type { FbxContext } from "./context.js";
import type { Hierarchy } from "./hierarchy.js";
import type { FbxMesh } from "./meshes.js";
import { difference, reachOf, type SampledKeys, sample } from "./sampling.js";
import type { Signal } from "./signal.js";
import type { Stack } from "./stack.js";
import type { NodeSignals } from "./transform.js";

/** What a track moves. Bones and meshes get their names only once it is known which nodes move. */
interface TrackTarget {
  readonly node: number;
  readonly path: NonNullable<DocumentTrack["path"]>;
  readonly shapeKey?: string;
  readonly signal: Signal;
  /** Its value where no clip plays. */
  readonly still: Float64Array;
}

export interface NodeTrack
  extends Pick<TrackTarget, "node" | "path" | "shapeKey">,
    Pick<DocumentTrack, "times" | "values"> {}

export interface Scene {
  readonly hierarchy: Hierarchy;
  readonly meshes: readonly FbxMesh[];
  /** The file's own pose, and every node's transform in it. */
  readonly still: Stack;
  readonly stillNodes: ReadonlyMap<number, NodeSignals>;
}

const PATHS = [
  ["location", "location"],
  ["rotation", "rotation_quaternion"],
  ["scale", "scale"],
] as const;

function channelsOf(
  stack: Stack,
  { hierarchy, meshes, still, stillNodes }: Scene,
  { work }: FbxContext,
): TrackTarget[] {
  work.spend(meshes.reduce((sum, { shapes }) => sum + shapes.length, hierarchy.nodes.length));
  const ofNodes = [...hierarchy.signalsIn(stack)].flatMap(([node, signals]) =>
    PATHS.map(([part, path]) => ({
      node,
      path,
      signal: signals[part],
      still: (stillNodes.get(node) as NodeSignals)[part].at(0),
    })),
  );
  const ofShapes = meshes.flatMap(({ model, shapes }) =>
    shapes
      .filter(({ owner }) => stack.touches(owner))
      .map(
        ({ name, valueIn }): TrackTarget => ({
          node: hierarchy.nodeOf.get(model) as number,
          path: "value",
          shapeKey: name,
          signal: valueIn(stack),
          still: valueIn(still).at(0),
        }),
      ),
  );
  work.spend(100 * (ofNodes.length + ofShapes.length));
  return [...ofNodes, ...ofShapes];
}

/**
 * Engines cut a clip to the time that its stack states, and an exact reading also keeps the keys beyond that.
 * Undefined if the stack has no keys.
 */
function spanOf(stack: Stack, channels: readonly TrackTarget[], { isExact }: FbxContext): [number, number] | undefined {
  let [first, last] = [Infinity, -Infinity];
  for (const { seconds } of channels.flatMap(({ signal }) => signal.curves)) {
    first = Math.min(first, seconds[0]);
    last = Math.max(last, seconds[seconds.length - 1]);
  }
  if (first > last) return undefined;
  const [start, stop] = stack.span ?? [first, last];
  return isExact ? [Math.min(start, first), Math.max(stop, last)] : [start, stop];
}

/** Keys are float32, and a property's own value is not. */
const ROUNDING = 3e-7;

const UNITS = { location: "units", rotation_quaternion: "radians", scale: "in scale", value: "in a shape's weight" };

function reportError(sampled: readonly (TrackTarget & SampledKeys)[], action: string, { issues }: FbxContext): void {
  const errors = new Map<TrackTarget["path"], number>();
  for (const { path, error } of sampled) if (error > 1e-7) errors.set(path, Math.max(errors.get(path) ?? 0, error));
  if (errors.size === 0) return;
  const isClose = sampled.every(({ error, tolerance }) => error <= 10 * tolerance);
  const amounts = [...errors].map(([path, error]) => `${figure(error)} ${UNITS[path]}`).join(", ");
  const message = `The curves of ${quote(action)} were sampled. The clip is exact on whole frames; between them, a channel is off by at most ${amounts}.`;
  issues.add("MOTION_SAMPLED", message, {
    action,
    error: Math.max(...errors.values()),
    severity: isClose ? "info" : "warning",
  });
}

function trackOf({ node, path, shapeKey, times, values }: TrackTarget & SampledKeys): NodeTrack {
  const stored = new Float32Array(values);
  return { node, path, shapeKey, times, values: path === "rotation_quaternion" ? putWFirst(stored) : stored };
}

/** A clip lasts as long as its keys, so one track holds its first and last value until the stack's ends. */
function lasting<Sampled extends SampledKeys>(keys: Sampled, [start, stop]: readonly [number, number]): Sampled {
  const { times, values } = keys;
  const size = values.length / times.length;
  const [isLate, isEarly] = [times[0] > start + 1e-6, times[times.length - 1] < stop - 1e-6];
  return {
    ...keys,
    times: Float64Array.from([...(isLate ? [start] : []), ...times, ...(isEarly ? [stop] : [])]),
    values: Float64Array.from([
      ...(isLate ? values.subarray(0, size) : []),
      ...values,
      ...(isEarly ? values.subarray(-size) : []),
    ]),
  };
}

/** Writers key every channel, so those that only hold the node's own value are left out. */
export function tracksOf(stack: Stack, action: string, scene: Scene, context: FbxContext): NodeTrack[] {
  const channels = channelsOf(stack, scene, context);
  const span = spanOf(stack, channels, context);
  const sampled = channels.map((channel) => ({
    ...channel,
    ...sample(channel.signal, span ?? stack.span ?? [0, 0], context),
  }));
  stack.release();
  reportError(sampled, action, context);
  const moving = sampled.flatMap((keys) => {
    const { still, times, values } = keys;
    const slack = ROUNDING * Math.hypot(...still);
    if (reachOf(values, still.length) > slack) return keys;
    const held = values.subarray(0, still.length);
    return difference(held, still) > 2 * slack ? { ...keys, times: times.subarray(0, 1), values: held } : [];
  });
  if (!span) return moving.map(trackOf);
  const [first = sampled.find(({ signal }) => signal.curves.length > 0) as TrackTarget & SampledKeys, ...others] =
    moving;
  return [lasting(first, span), ...others].map(trackOf);
}
