// A skin deformer. Each of its clusters gives one joint's weights and the matrix from the mesh's node to that joint.
import type { DocumentMesh } from "../../../../../schemas/objects.js";
import type { PackedWeights } from "../../../../../schemas/values.js";
import { quote } from "../../../../core/issues/wording.js";
import { isSingular } from "../../../../core/math/axes.js";
import { inverseOf, type Mat4, product, type Rows, toRows } from "../../../../core/math/matrix.js";
import { oncePer } from "../../../../core/model/once-per.js";
import { BYTES_PER_GROUP } from "../../budget.js";
import { Fields, type Numbers } from "../container/record.js";
import type { FbxContext } from "./context.js";
import type { FbxObject, FbxObjects } from "./objects.js";
import type { FbxSurface } from "./surface.js";

export interface Skin {
  /** One for each vertex group. */
  readonly joints: readonly FbxObject[];
  /** Whether some vertex has no weight, and so stays with the mesh's own node. */
  readonly hasUnweighted: boolean;
  /** Where the mesh's node was when it was bound, for each cluster that says so. */
  readonly boundAt: readonly Mat4[];
  readonly mesh: Pick<DocumentMesh, "weights" | "inverse_bind_matrices" | "modifier">;
}

interface Cluster {
  readonly joint: FbxObject;
  readonly points: Numbers;
  readonly weights: Numbers;
  readonly inverseBind: Rows;
  readonly boundAt: Mat4 | undefined;
  readonly mode: string;
}

type NotPlayed = (what: string) => void;

/** Each node's world matrix at the time of binding. Where several poses have a node, the first counts. */
const bindPoseOf = oncePer(({ ofKind, byId }: FbxObjects): ReadonlyMap<FbxObject, Mat4> => {
  const matrices = new Map<FbxObject, Mat4>();
  for (const pose of ofKind("Pose").filter(({ subtype }) => subtype === "BindPose")) {
    for (const entry of pose.fields.named("PoseNode").map((record) => new Fields(record))) {
      const [node, matrix] = [byId.get(entry.value("Node")), pose.finiteNumbers(entry, "Matrix", 16)];
      if (node && matrix.length === 16 && !matrices.has(node)) matrices.set(node, Float64Array.from(matrix));
    }
  }
  return matrices;
});

/** Some writers leave the matrix out of the cluster, and then the file's bind pose gives it. */
function meshToJoint(cluster: FbxObject, model: FbxObject, joint: FbxObject, context: FbxContext): Numbers | undefined {
  const stated = cluster.finiteNumbers(cluster.fields, "Transform", 16);
  if (stated.length > 0) return stated;
  const [meshToWorld, jointToWorld] = [model, joint].map((node) => bindPoseOf(context.objects).get(node));
  if (!meshToWorld || !jointToWorld || isSingular(jointToWorld)) return undefined;
  return product(inverseOf(jointToWorld), meshToWorld);
}

function clusterOf(cluster: FbxObject, model: FbxObject, notPlayed: NotPlayed, context: FbxContext): Cluster[] {
  const { fields } = cluster;
  const [points, weights] = ["Indexes", "Weights"].map((name) => cluster.finiteNumbers(fields, name));
  if (points.length !== weights.length)
    cluster.invalid(`it has ${points.length} vertices and ${weights.length} weights`);
  context.bytes.spend(BYTES_PER_GROUP + 8 * points.length);
  const [joint] = cluster.attached("Model");
  const matrix = joint && meshToJoint(cluster, model, joint, context);
  if (!matrix) {
    if (weights.some(Boolean)) notPlayed(`weights for a cluster that has no ${joint ? "bind matrix" : "joint"}`);
    return [];
  }
  const inverseBind = toRows(matrix);
  inverseBind[3] = [0, 0, 0, 1];
  const jointToWorld = cluster.finiteNumbers(fields, "TransformLink", 16);
  const boundAt =
    jointToWorld.length > 0 ? product(Float64Array.from(jointToWorld), Float64Array.from(matrix)) : undefined;
  return [{ joint, points, weights, inverseBind, boundAt, mode: fields.text("Mode") }];
}

/** From weights by cluster to weights by vertex. */
function packWeights(
  clusters: readonly Cluster[],
  { points, pointCount }: FbxSurface,
  context: FbxContext,
): PackedWeights {
  const eachWeight = (take: (point: number, group: number, weight: number) => void): void => {
    for (const [group, cluster] of clusters.entries()) {
      for (let i = 0; i < cluster.points.length; i++) {
        const point = cluster.points[i];
        if (point >= 0 && point < pointCount && cluster.weights[i] > 0) take(point | 0, group, cluster.weights[i]);
      }
    }
  };
  const counts = new Uint32Array(points.length);
  eachWeight((point) => counts[point]++);
  const starts = new Uint32Array(points.length + 1);
  let total = 0;
  for (let vertex = 0; vertex < points.length; vertex++) {
    counts[vertex] = counts[points[vertex]];
    total += counts[vertex];
    starts[vertex + 1] = total;
  }
  context.bytes.spend(8 * (total - starts[pointCount]));
  const [groups, values, ends] = [new Uint32Array(total), new Float32Array(total), starts.slice()];
  eachWeight((point, group, weight) => {
    groups[ends[point]] = group;
    values[ends[point]++] = weight;
  });
  for (let vertex = pointCount; vertex < points.length; vertex++) {
    for (const list of [groups, values]) list.copyWithin(starts[vertex], starts[points[vertex]], ends[points[vertex]]);
  }
  return { counts, groups, values };
}

function sumsToOne({ counts, values }: PackedWeights): boolean {
  let at = 0;
  return counts.every((count) => {
    let sum = 0;
    for (const end = at + count; at < end; at++) sum += values[at];
    return count === 0 || Math.abs(sum - 1) < 1e-3;
  });
}

/** A skin of the type Blend gives some control points a share of dual quaternions, and the others have none. */
function modifierOf(skin: FbxObject, { points, pointCount }: FbxSurface): DocumentMesh["modifier"] {
  const { fields } = skin;
  const type = fields.text("SkinningType");
  const dualQuaternions = { use_deform_preserve_volume: true, scales_in_mesh_space: true };
  if (type === "DualQuaternion") return dualQuaternions;
  const given = type === "Blend" ? skin.finiteNumbers(fields, "BlendWeights") : [];
  if (!given.some((share) => share > 0)) return undefined;
  const listed = skin.finiteNumbers(fields, "Indexes");
  if (listed.length !== given.length) skin.invalid(`it has ${listed.length} vertices and ${given.length} BlendWeights`);
  const shares = new Float32Array(pointCount);
  for (const [at, point] of listed.entries()) shares[point] = Math.min(1, Math.max(0, given[at]));
  return { ...dualQuaternions, volume_shares: Float32Array.from(points, (point) => shares[point]) };
}

/** Undefined for a rigid mesh. */
export function skinOf(
  model: FbxObject,
  geometry: FbxObject,
  surface: FbxSurface,
  context: FbxContext,
): Skin | undefined {
  const mesh = model.name;
  const notPlayed: NotPlayed = (what) =>
    context.issues.add("NOT_PLAYED", `The skin of ${quote(mesh)} has ${what}, which is not played.`, { mesh });
  const [skin, second] = geometry.attached("Deformer", "Skin").filter((each) => each.attached("Deformer").length > 0);
  if (!skin) return undefined;
  if (second) notPlayed("a second skin deformer after it");
  const clusters = skin
    .attached("Deformer", "Cluster")
    .flatMap((cluster) => clusterOf(cluster, model, notPlayed, context));
  if (clusters.length === 0) return undefined;
  const isMissing = (point: number): boolean => point < 0 || point >= surface.pointCount;
  if (clusters.some(({ points }) => points.some(isMissing))) notPlayed("weights for vertices that are not there");
  if (clusters.some(({ weights }) => weights.some((weight) => weight < -1e-5))) notPlayed("negative weights");
  const weights = packWeights(clusters, surface, context);
  if (clusters.some(({ mode }) => mode === "Additive")) notPlayed("the link mode Additive");
  if (clusters.some(({ mode }) => mode.startsWith("Total")) && !sumsToOne(weights)) {
    notPlayed("weights that do not sum to 1 under the link mode Total One");
  }
  const modifier = modifierOf(skin, surface);
  return {
    joints: clusters.map(({ joint }) => joint),
    hasUnweighted: weights.counts.includes(0),
    boundAt: clusters.flatMap(({ boundAt }) => (boundAt ? [boundAt] : [])),
    mesh: {
      weights,
      inverse_bind_matrices: clusters.map(({ inverseBind }) => inverseBind),
      ...(modifier && { modifier }),
    },
  };
}
