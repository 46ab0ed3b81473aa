import type { DocumentShapeKey } from "../../../../../schemas/objects.js";
import { counted, figure } from "../../../../core/issues/wording.js";
import { SparseKeyBuilder } from "../../sparse-key.js";
import { uniqueNames } from "../../unique-names.js";
import type { GltfContext } from "./context.js";
import type { PlannedPrimitive } from "./plan.js";
import { invalid } from "./schema.js";

/** A primitive's vertices in the joined list. */
export interface Run {
  readonly primitive: PlannedPrimitive;
  readonly first: number;
  readonly count: number;
}

export interface Joined {
  /** One for each primitive. */
  readonly runs: readonly Run[];
  /** Without those that share an earlier one's vertices. */
  readonly distinct: readonly Run[];
  readonly count: number;
}

export function join(primitives: readonly PlannedPrimitive[], { accessors, vertices }: GltfContext): Joined {
  const byKey = new Map<string, Run>();
  let count = 0;
  const runs = primitives.map((primitive) => {
    const { position, attributes, influenceSets, targets } = primitive;
    const key = JSON.stringify([position, attributes.NORMAL, influenceSets, targets.map((target) => target.POSITION)]);
    const earlier = byKey.get(key);
    const run = earlier ?? {
      primitive,
      first: count,
      count: accessors.floats(position, "VEC3", "POSITION").length / 3,
    };
    vertices.spend(earlier ? 1 : run.count || 1);
    byKey.set(key, run);
    count += earlier ? 0 : run.count;
    return { ...run, primitive };
  });
  return { runs, distinct: [...byKey.values()], count };
}

export function oneEach<List extends { length: number }>(values: List, size: number, run: Run, role: string): List {
  if (values.length === size * run.count) return values;
  return invalid(run.primitive.pointer, `it has ${run.count} positions, and ${values.length / size} of ${role}`);
}

/** Zeros where a primitive has no such accessor. */
export function vectorsOf(
  { distinct, count }: Joined,
  role: string,
  accessorOf: (primitive: PlannedPrimitive) => number | undefined,
  { accessors, bytes }: GltfContext,
): Float32Array {
  bytes.spend(12 * count + 256);
  const joined = new Float32Array(3 * count);
  for (const run of distinct) {
    const index = accessorOf(run.primitive);
    if (index !== undefined) joined.set(oneEach(accessors.floats(index, "VEC3", role), 3, run, role), 3 * run.first);
  }
  return joined;
}

/** Weights that are bytes can each be off by half a step. */
const SUM_SLACK = 0.01;

/** With the weights come their sums for each vertex, as the file has them. */
export function weightsOf(joined: Joined, joints: number, mesh: string, context: GltfContext) {
  const { accessors, bytes, issues } = context;
  const room = joined.distinct.reduce((sum, run) => sum + run.count * (4 * run.primitive.influenceSets.length || 1), 0);
  bytes.spend(8 * room);
  const [counts, groups, values] = [new Uint32Array(joined.count), new Uint32Array(room), new Float32Array(room)];
  const sums = new Float32Array(joined.count);
  let end = 0;
  let odd: { vertex: number; sum: number; count: number } | undefined;
  for (const run of joined.distinct) {
    const { influenceSets, pointer } = run.primitive;
    const sets = influenceSets.map(([jointsAt, weightsAt]) => ({
      jointOf: oneEach(accessors.indices(jointsAt, "VEC4", "JOINTS"), 4, run, "JOINTS"),
      weightOf: oneEach(accessors.floats(weightsAt, "VEC4", "WEIGHTS"), 4, run, "WEIGHTS"),
    }));
    for (let vertex = 0; vertex < run.count; vertex++) {
      const start = end;
      let sum = 0;
      for (const { jointOf, weightOf } of sets) {
        for (let i = 4 * vertex; i < 4 * vertex + 4; i++) {
          if (weightOf[i] === 0) continue;
          if (weightOf[i] < 0) invalid(pointer, `vertex ${vertex} has a negative weight`);
          groups[end] = jointOf[i];
          values[end++] = weightOf[i];
          sum += weightOf[i];
        }
      }
      if (end === start) {
        groups[end] = sets[0]?.jointOf[4 * vertex] ?? 0;
        values[end++] = 1;
      }
      for (let i = start; i < end; i++) {
        if (groups[i] >= joints) invalid(pointer, `vertex ${vertex} uses joint ${groups[i]} of a skin with ${joints}`);
      }
      counts[run.first + vertex] = end - start;
      sums[run.first + vertex] = sum;
      if (Math.abs(sum - 1) <= SUM_SLACK) continue;
      odd ??= { vertex: run.first + vertex, sum, count: 0 };
      odd.count++;
    }
  }
  if (odd) {
    const message = `The weights of ${counted(odd.count, "vertex", "vertices")} do not sum to 1, which glTF requires; those of vertex ${odd.vertex} sum to ${figure(odd.sum)}. They are played normalised, and a vertex with none follows its first joint, but engines differ.`;
    issues.add("WEIGHT_SUM", message, { mesh, vertex: odd.vertex, count: odd.count }, mesh);
  }
  return { weights: { counts, groups: groups.slice(0, end), values: values.slice(0, end) }, sums };
}

/** One for each morph target. */
export function shapeKeysOf(
  joined: Joined,
  positions: Float32Array,
  node: number,
  context: GltfContext,
): DocumentShapeKey[] {
  const { json, issues, accessors, bytes } = context;
  const { mesh = 0, weights: ownWeights } = json.get("nodes", node);
  const { weights, extras } = json.get("meshes", mesh);
  const count = joined.distinct.reduce((most, { primitive }) => Math.max(most, primitive.targets.length), 0);
  const wanted = Array.from({ length: count }, (_, target) => extras?.targetNames[target] || `target_${target}`);
  return uniqueNames(wanted, "morph targets", issues).map((name, target) => {
    const builder = new SparseKeyBuilder(positions);
    for (const run of joined.distinct) {
      const index = run.primitive.targets[target]?.POSITION;
      if (index === undefined) continue;
      const { vertices, vectors } = accessors.morphTarget(index);
      oneEach({ length: vertices ? 3 * json.get("accessors", index).count : vectors.length }, 3, run, "a morph target");
      for (let at = 0; 3 * at < vectors.length; at++) builder.add(run.first + (vertices?.[at] ?? at), vectors, at);
    }
    const key = builder.build();
    bytes.spend(256 + 16 * key.vertices.length);
    return { name, ...key, value: (ownWeights ?? weights)?.[target] ?? 0 };
  });
}
