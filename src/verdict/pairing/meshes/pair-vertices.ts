import { vec3 } from "gl-matrix";
import { DisjointSets } from "../../../core/math/disjoint-sets.js";
import { leastBy, maxOf } from "../../../core/math/lists.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import { reserveMemory } from "../../../core/model/memory.js";
import { type Mesh, totalVertices } from "../../../core/model/mesh.js";
import { NONE } from "../../../core/model/skeleton.js";
import { pairingRadius, type Sides } from "../sides.js";
import { spread } from "../spread.js";
import { type AlignedMesh, alignGroup, type Binding, type MeshGroup } from "./group-alignment.js";
import { pairMovedVertices } from "./moved-vertices.js";
import { type PlacedMesh, VertexPool } from "./vertex-pool.js";

/**
 * Vertices of an exported mesh, and for each its partner in one of the source's. A source vertex repeats where the
 * exporter split it, and an exported one where it welded several.
 */
export interface VertexPairs {
  readonly source: Mesh;
  /** The same mesh in the export's bind pose, if that is not the rest pose. */
  readonly rebound?: Mesh;
  readonly own: Uint32Array;
  readonly partners: Uint32Array;
}

export interface PairedMesh extends Pick<AlignedMesh, "boneToJoint"> {
  readonly mesh: Mesh;
  /** From the exported mesh's space to the source's world at rest. */
  readonly toWorld: Mat4;
  /** Whether `toWorld` had to be searched for, since the file puts the mesh elsewhere. */
  readonly isMisplaced: boolean;
  readonly pairs: readonly VertexPairs[];
  /** The vertices that lie where the source has none. */
  readonly strays: readonly number[];
  /** The paired vertices that lie elsewhere than their partners, and were found by the faces around them. */
  readonly moved: readonly number[];
  /** Set if the mesh is bound in another pose than the rest pose. */
  readonly binding?: Binding;
}

/** A mesh with a number for each vertex. Vertices at one place have the same number, on either side. */
export interface WeldedMesh {
  readonly mesh: Mesh;
  readonly toWorld: Mat4;
  /** NONE for a vertex that the other side lacks. */
  readonly points: Int32Array;
}

export interface PairedVertices {
  readonly meshes: readonly PairedMesh[];
  readonly sources: readonly WeldedMesh[];
  readonly exports: readonly WeldedMesh[];
  /** One more than the largest number of a point. */
  readonly pointCount: number;
  /** How far, in the bind pose, a vertex of either side is at most from the nearest of the other's. */
  readonly distance: number;
}

/** What float32 leaves of "one place", as a share of the rig's size. */
const ROUNDING = 2e-6;
/** About what pairing holds for each exported vertex. Copies of a mesh can have far more vertices than their file. */
const BYTES_A_VERTEX = 100;
/** This many vertices without a partner are enough to say how far apart two shapes are. */
const MOST_MEASURED = 500;

/** Vertices that are nearer to each other than this are at one place. */
function slackOf({ size, bounds }: VertexPool, alignments: readonly AlignedMesh[]): number {
  const noise = maxOf(alignments, (alignment) => alignment.noise);
  return 3 * noise + ROUNDING * Math.max(size, ...[...bounds.min, ...bounds.max].map((end) => Math.abs(end) / 8));
}

/** For each of the pool's vertices, whether a face uses it. Without a list of faces, any may be in one. */
function usedByFaces({ meshes, meshOf, starts }: VertexPool): Uint8Array {
  const used = new Uint8Array(meshOf.length);
  for (const [index, { mesh }] of meshes.entries()) {
    const { triangles } = mesh.surface;
    if (!triangles) used.fill(1, starts[index], starts[index] + mesh.vertexCount);
    else for (let corner = 0; corner < triangles.length; corner++) used[starts[index] + triangles[corner]] = 1;
  }
  return used;
}

/** `own` and `partners` are in step, and `partners` counts through the whole pool. */
function bySource(own: readonly number[], partners: readonly number[], pool: VertexPool): VertexPairs[] {
  const lists = new Map<number, { own: number[]; partners: number[] }>();
  for (let i = 0; i < own.length; i++) {
    const source = pool.meshOf[partners[i]];
    const list = lists.get(source) ?? { own: [], partners: [] };
    if (list.own.length === 0) lists.set(source, list);
    list.own.push(own[i]);
    list.partners.push(partners[i] - pool.starts[source]);
  }
  return [...lists].map(([source, list]) => ({
    source: pool.meshes[source].mesh,
    own: Uint32Array.from(list.own),
    partners: Uint32Array.from(list.partners),
  }));
}

function farthest(pool: VertexPool, vertices: readonly (readonly [PlacedMesh, number])[]): number {
  const gaps = spread(vertices, MOST_MEASURED).map((vertex) => pool.gapTo(...vertex));
  return Math.max(0, ...gaps.filter(Number.isFinite));
}

/** `boneOf` has each joint's bone, or NONE. */
export function pairVertices(group: MeshGroup, boneOf: Int32Array, sides: Sides): PairedVertices {
  reserveMemory("Pairing", BYTES_A_VERTEX * totalVertices(group.exports));
  const [pool, alignments] = alignGroup(group, boneOf, sides);
  const [radius, slack] = [pairingRadius(sides), slackOf(pool, alignments)];
  const placedExports = alignments.map(({ placed }) => placed);
  let exportedPool: VertexPool | undefined;
  const exportedVertices = (): VertexPool => (exportedPool ??= new VertexPool(placedExports, pool.size));
  let distance = 0;
  pool.metTwins = false;

  // These count through all the exported meshes.
  const count = totalVertices(group.exports);
  const [nearest, sure] = [new Int32Array(count), new Int32Array(count)];
  let end = 0;
  const found = placedExports.map((placed) => {
    const start = end;
    for (let vertex = 0; vertex < placed.mesh.vertexCount; vertex++, end++) {
      nearest[end] = pool.partnerOf(placed, vertex, radius, slack);
      sure[end] = pool.distance <= slack ? nearest[end] : NONE;
      if (nearest[end] !== NONE) distance = Math.max(distance, pool.distance);
    }
    const [own, partners, strays, moved]: number[][] = [[], [], [], []];
    return { placed, points: nearest.subarray(start, end), own, partners, strays, moved };
  });

  const isPaired = new Uint8Array(pool.meshOf.length);
  const addPair = ({ own, partners }: (typeof found)[number], vertex: number, partner: number): void => {
    own.push(vertex);
    partners.push(partner);
    isPaired[partner] = 1;
  };
  const follows = group.followsFaces && nearest.includes(NONE);
  const moves = follows ? pairMovedVertices([pool, exportedVertices()], sure, slack) : [];
  const holders = new Map<number, number>();
  for (const [vertices, partners] of moves) {
    const exported = exportedVertices();
    const apart = vec3.distance(exported.placeOf(vertices[0]), pool.placeOf(partners[0]));
    distance = Math.max(distance, apart);
    for (const vertex of vertices) {
      const at = exported.vertexAt(vertex);
      nearest[vertex] = leastBy(partners, (partner) => pool.differenceFrom(partner, ...at));
      if (apart > sides.tolerances.tolerance) found[exported.meshOf[vertex]].moved.push(at[1]);
    }
    for (const partner of partners) holders.set(partner, vertices[0]);
  }
  for (const each of found) {
    const { placed, points, strays } = each;
    for (let vertex = 0; vertex < points.length; vertex++) {
      if (points[vertex] === NONE) strays.push(vertex);
      else addPair(each, vertex, points[vertex]);
    }
    const measured = spread(strays, MOST_MEASURED).map((vertex) => [placed, vertex] as const);
    distance = Math.max(distance, farthest(pool, measured));
  }

  // An exporter may weld vertices that share a place. Each is then compared with the one that was kept.
  const welds = new DisjointSets(isPaired.length);
  const isWhole = !isPaired.includes(0);
  if (!isWhole) {
    const exported = exportedVertices();
    const inFace = usedByFaces(pool);
    const absent: [PlacedMesh, number][] = [];
    for (let point = 0; point < isPaired.length; point++) {
      if (isPaired[point]) continue;
      const [placed, vertex] = pool.vertexAt(point);
      const kept = holders.get(point) ?? exported.partnerOf(placed, vertex, slack, slack);
      const holder = kept === NONE ? undefined : found[exported.meshOf[kept]];
      const own = kept - exported.starts[exported.meshOf[kept]];
      if (!holder || holder.points[own] === NONE) {
        if (inFace[point]) absent.push([placed, vertex]);
        continue;
      }
      isPaired[point] = 1;
      if (!inFace[point]) continue;
      welds.join(point, holder.points[own]);
      addPair(holder, own, point);
    }
    distance = Math.max(distance, farthest(exported, absent));
  }
  if (!isWhole || pool.metTwins || moves.length > 0) pool.weld(welds, slack);

  return {
    meshes: found.map(({ placed, own, partners, strays, moved }, index) => ({
      mesh: placed.mesh,
      toWorld: placed.toWorld,
      isMisplaced: alignments[index].isSearched === true,
      pairs: bySource(own, partners, pool),
      strays,
      moved,
      binding: group.binding,
      boneToJoint: alignments[index].boneToJoint,
    })),
    sources: pool.meshes.map(({ mesh, toWorld }, index) => {
      const start = pool.starts[index];
      const points = new Int32Array(mesh.vertexCount);
      return { mesh, toWorld, points: points.map((_, at) => (isPaired[start + at] ? welds.find(start + at) : NONE)) };
    }),
    exports: found.map(({ placed: { mesh, toWorld }, points }) => ({
      mesh,
      toWorld,
      points: points.map((point) => (point === NONE ? NONE : welds.find(point))),
    })),
    pointCount: isPaired.length,
    distance,
  };
}
