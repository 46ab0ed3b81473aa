// Blend shapes. A channel has one percentage, and one or more shapes that are each reached at a percentage of their own.

import { quote } from "../../../../core/issues/wording.js";
import { type Mat4, transformPoints } from "../../../../core/math/matrix.js";
import { type SparseKey, SparseKeyBuilder } from "../../sparse-key.js";
import { uniqueNames } from "../../unique-names.js";
import { Fields, type Numbers } from "../container/record.js";
import type { FbxContext } from "./context.js";
import type { FbxObject } from "./objects.js";
import { derived, type Signal } from "./signal.js";
import type { Stack } from "./stack.js";
import type { FbxSurface } from "./surface.js";

export interface BlendShape {
  readonly name: string;
  readonly key: SparseKey;
  /** The object whose property drives it. */
  readonly owner: FbxObject;
  valueIn(stack: Stack): Signal;
}

interface ShapeChannel {
  readonly name: string;
  readonly owner: FbxObject;
  readonly property: string;
  readonly percent: number;
  readonly shapes: readonly Fields[];
  readonly fullWeights: Numbers;
}

const NO_WEIGHTS = new Float64Array();

function channelsOf(geometry: FbxObject): ShapeChannel[] {
  const channels = geometry
    .attached("Deformer", "BlendShape")
    .flatMap((deformer) => deformer.attached("Deformer", "BlendShapeChannel"))
    .map((owner): ShapeChannel => {
      const { fields } = owner;
      const [percent = 0] = owner.finiteNumbers(fields, "DeformPercent");
      const shapes = owner.attached("Geometry", "Shape").map((shape) => shape.fields);
      const fullWeights = owner.finiteNumbers(fields, "FullWeights");
      return { name: owner.name, owner, property: "DeformPercent", percent, shapes, fullWeights };
    });
  // FBX 7.1 has the shapes inside the geometry, each driven by the geometry's property of the same name.
  const inner = geometry.fields.named("Shape").map((record): ShapeChannel => {
    const name = String(record.values[0]);
    return { name, owner: geometry, property: name, percent: 0, shapes: [new Fields(record)], fullWeights: NO_WEIGHTS };
  });
  return channels.length > 0 ? channels : inner;
}

/**
 * The weight of the shape that is reached at `stops[own]`. The stops rise, and one of them is the 0 of the base shape.
 * The two shapes around the percentage share it, and past either end the last two go on.
 */
function weightAt(percent: number, stops: readonly number[], own: number): number {
  let upper = 1;
  while (upper < stops.length - 1 && stops[upper] <= percent) upper++;
  const share = (percent - stops[upper - 1]) / (stops[upper] - stops[upper - 1]);
  return own === upper ? share : own === upper - 1 ? 1 - share : 0;
}

/** Blender writes a shape key's vertex group in place of the percentages. Engines do not read it as one. */
function maskOf(
  { name, fullWeights }: ShapeChannel,
  mesh: string,
  { isExact, issues }: FbxContext,
): Numbers | undefined {
  if (fullWeights.every((percent) => percent === 100)) return undefined;
  const message = `The shape key ${quote(name)} of ${quote(mesh)} is limited by a vertex group, which Blender writes in a way that is not standard FBX, so that engines may move all its vertices fully. Make a key without a group by New Shape from Mix.`;
  issues.add("FIELD_IGNORED", message, { mesh, shape_key: name });
  return isExact ? fullWeights : undefined;
}

function verticesByPoint(points: Uint32Array): number[][] {
  const lists: number[][] = [];
  for (const [vertex, point] of points.entries()) {
    lists[point] ??= [];
    lists[point].push(vertex);
  }
  return lists;
}

export function blendShapesOf(
  geometry: FbxObject,
  surface: FbxSurface,
  toNode: Mat4,
  mesh: string,
  context: FbxContext,
): BlendShape[] {
  const { points, pointCount } = surface;
  const base = surface.mesh.positions;
  const toNodeAxes = toNode.slice().fill(0, 12, 15);
  let verticesAt: number[][] | undefined;
  const keyOf = ({ owner, name }: ShapeChannel, shape: Fields, mask: Numbers | undefined): SparseKey => {
    const [moved, given] = [owner.finiteNumbers(shape, "Indexes"), owner.finiteNumbers(shape, "Vertices", 3)];
    if (given.length !== 3 * moved.length)
      owner.invalid(`a shape has ${moved.length} vertices and ${given.length / 3} offsets`);
    if (moved.some((point) => point < 0 || point >= pointCount)) {
      const message = `The blend shape ${quote(name)} of ${quote(mesh)} moves vertices that are not there.`;
      context.issues.add("NOT_PLAYED", message, { mesh, shape_key: name });
    }
    // A point that is listed twice gets both offsets.
    const places = new Map<number, number>();
    const offsets = new Float64Array(given.length);
    for (let i = 0; i < moved.length; i++) {
      const at = places.get(moved[i]) ?? i;
      places.set(moved[i], at);
      for (let axis = 0; axis < 3; axis++) offsets[3 * at + axis] += (given[3 * i + axis] * (mask?.[i] ?? 100)) / 100;
    }
    transformPoints(offsets, offsets, toNodeAxes);
    verticesAt ??= verticesByPoint(points);
    const vertices = Uint32Array.from([...places.keys()].flatMap((point) => verticesAt?.[point] ?? [])).sort();
    context.bytes.spend(256 + 16 * Math.max(vertices.length, moved.length));
    const builder = new SparseKeyBuilder(base);
    for (const vertex of vertices) builder.add(vertex, offsets, places.get(points[vertex]) as number);
    return builder.build();
  };

  const { isFromBlender } = context.header;
  const shapes = channelsOf(geometry).flatMap((channel) => {
    const { name, owner, property, percent, fullWeights } = channel;
    const mask = isFromBlender ? maskOf(channel, mesh, context) : undefined;
    const reachedAt = channel.shapes.map((_, at) => (!isFromBlender && fullWeights[at]) || 100);
    context.work.spend(reachedAt.length ** 2);
    const stops = [...new Set([0, ...reachedAt])].sort((a, b) => a - b);
    return channel.shapes.flatMap((shape, at): BlendShape | [] => {
      if (reachedAt.lastIndexOf(reachedAt[at]) !== at) {
        const message = `The blend shape ${quote(name)} of ${quote(mesh)} has several shapes at one percentage. Only the last is played.`;
        context.issues.add("NOT_PLAYED", message, { mesh, shape_key: name });
        return [];
      }
      const own = stops.indexOf(reachedAt[at]);
      const isMain = own === stops.length - 1 || stops.length === 2;
      const weigh = (out: Float64Array, [given]: readonly Float64Array[]): void => {
        out[0] = weightAt(given[0], stops, own);
      };
      return {
        name: isMain ? name : `${name}_${Number(reachedAt[at].toFixed(2))}`,
        key: keyOf(channel, shape, mask),
        owner,
        valueIn: (stack) => derived(1, [stack.signal(owner, property, [percent])], weigh, stops.length === 2),
      };
    });
  });
  const wanted = shapes.map(({ name }) => name);
  return uniqueNames(wanted, "blend shapes", context.issues).map((name, at) => ({ ...shapes[at], name }));
}
