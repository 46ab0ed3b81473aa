// Finds the partners of vertices that one side has moved, by the faces around them. It works inwards from the vertices
// that paired by position, and takes the surest step first, since the two sides may split their polygons differently.
import { vec3 } from "gl-matrix";
import { DisjointSets } from "../../../core/math/disjoint-sets.js";
import { listAt } from "../../../core/math/lists.js";
import { createVector } from "../../../core/math/matrix.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { VertexPool } from "./vertex-pool.js";

/** A connected set of points that have no partner. */
interface Patch {
  readonly points: number[];
  /** How many triangles touch it. */
  triangles: number;
}

/** The part of one side's surface that has no partner. A point is the vertices at one place. */
class OpenSurface {
  /** Only the edges that have an open end. */
  readonly neighbours = new Map<number, number[]>();
  readonly vertices = new Map<number, number[]>();
  readonly uvs = new Map<number, [u: number, v: number][]>();
  readonly patches: Patch[];

  constructor(
    readonly pool: VertexPool,
    welds: DisjointSets,
    isOpen: (point: number) => boolean,
  ) {
    const connected = new DisjointSets(pool.meshOf.length);
    const touched: number[] = [];
    for (const [index, { mesh }] of pool.meshes.entries()) {
      const { triangles = [], uvs } = mesh.surface;
      for (let at = 0; at < triangles.length; at += 3) {
        const points = [0, 1, 2].map((corner) => welds.find(pool.starts[index] + triangles[at + corner]));
        const open = points.filter(isOpen);
        if (open.length === 0 || new Set(points).size < 3) continue;
        touched.push(open[0]);
        for (const [corner, point] of points.entries()) {
          const around = listAt(this.neighbours, point);
          around.push(...(isOpen(point) ? points : open).filter((each) => each !== point && !around.includes(each)));
          if (isOpen(point)) connected.join(point, open[0]);
          if (uvs) listAt(this.uvs, point).push([uvs[2 * (at + corner)], uvs[2 * (at + corner) + 1]]);
        }
      }
    }
    const patches = new Map<number, Patch>(
      touched.map((point) => [connected.find(point), { points: [], triangles: 0 }]),
    );
    for (const point of touched) (patches.get(connected.find(point)) as Patch).triangles++;
    for (let vertex = 0; vertex < pool.meshOf.length; vertex++) {
      const point = welds.find(vertex);
      const patch = patches.get(connected.find(point));
      if (patch && listAt(this.vertices, point).push(vertex) === 1) patch.points.push(point);
    }
    this.patches = [...patches.values()];
  }

  around(point: number): readonly number[] {
    return this.neighbours.get(point) ?? [];
  }

  centreOf(points: readonly number[]): vec3 {
    const sum = createVector();
    for (const point of points) vec3.scaleAndAdd(sum, sum, this.pool.placeOf(point), 1 / points.length);
    return sum;
  }
}

/** Texture coordinates that are nearer than this are the same. */
const SAME_UV = 1e-3;
/** Each of these counts as much as this many neighbours that the two points do not share. */
const [OTHER_UV_COST, OTHER_WEIGHTS_COST] = [3, 2];
/** Steps are sorted into this many levels of certainty, each half a neighbour wide. */
const LEVELS = 6;
/** Bounds the work at a point with a great many edges. */
const MOST_CANDIDATES = 64;
/** With every quad split the other way, two thirds of the edges are still the same. */
const LEAST_SHARED_EDGES = 0.6;

class Matcher {
  readonly #taken = new Set<number>();

  /** `partners` has the source's point for each of the export's, or NONE. It is filled in. */
  constructor(
    private readonly source: OpenSurface,
    private readonly exported: OpenSurface,
    private readonly partners: Int32Array,
  ) {}

  #isFree(point: number): boolean {
    return this.source.vertices.has(point) && !this.#taken.has(point);
  }

  /** The candidates with their costs, the best first. The partner is expected at the point's place plus `shift`. */
  #ranked(point: number, candidates: readonly number[], shift: vec3): [candidate: number, cost: number][] {
    const { source, exported, partners } = this;
    const [around, uvs] = [exported.around(point), exported.uvs.get(point)];
    const expected = vec3.add(createVector(), exported.pool.placeOf(point), shift);
    const edge = vec3.distance(exported.pool.placeOf(point), exported.pool.placeOf(around[0]));
    const costOf = (candidate: number): number => {
      const theirs = source.around(candidate);
      const unshared = around.filter((each) => partners[each] !== NONE && !theirs.includes(partners[each])).length;
      const [u, v] = source.uvs.get(candidate)?.[0] ?? [0, 0];
      const hasOtherUv = uvs?.every((uv) => Math.hypot(uv[0] - u, uv[1] - v) > SAME_UV) ?? false;
      const apart = vec3.distance(expected, source.pool.placeOf(candidate));
      return (
        unshared +
        Math.abs(theirs.length - around.length) / 4 +
        OTHER_UV_COST * Number(hasOtherUv) +
        OTHER_WEIGHTS_COST * source.pool.differenceFrom(candidate, ...exported.pool.vertexAt(point)) +
        apart / (apart + edge)
      );
    };
    return candidates.map((each): [number, number] => [each, costOf(each)]).sort((a, b) => a[1] - b[1]);
  }

  /** The best partner that the point's paired neighbours suggest, and its level of certainty. */
  #step(point: number): [partner: number, level: number] | undefined {
    const { source, exported, partners } = this;
    const known = partners[point] === NONE ? exported.around(point).filter((each) => partners[each] !== NONE) : [];
    const theirs = known.map((each) => partners[each]);
    const candidates = [...new Set(theirs.flatMap((each) => source.around(each)))].filter((each) => this.#isFree(each));
    if (candidates.length === 0) return undefined;
    const shift = vec3.subtract(createVector(), source.centreOf(theirs), exported.centreOf(known));
    const [[partner, cost], second] = this.#ranked(point, candidates.slice(0, MOST_CANDIDATES), shift);
    const lead = Math.min(second ? second[1] - cost : Infinity, known.length);
    return [partner, Math.min(LEVELS - 1, Math.floor(2 * lead))];
  }

  #pair(point: number, partner: number): void {
    this.partners[point] = partner;
    this.#taken.add(partner);
  }

  /** A patch that touches no paired vertex starts from the nearest of the source's that has as many triangles. */
  #seed({ points, triangles }: Patch): void {
    const { source, exported } = this;
    const centre = exported.centreOf(points);
    const [alike] = source.patches
      .filter((each) => each.triangles === triangles && this.#isFree(each.points[0]))
      .map((each) => ({ ...each, shift: vec3.subtract(createVector(), source.centreOf(each.points), centre) }))
      .sort((a, b) => vec3.length(a.shift) - vec3.length(b.shift));
    if (alike) this.#pair(points[0], this.#ranked(points[0], alike.points, alike.shift)[0][0]);
  }

  /** Pairs the patch's points, and says whether that makes it a whole patch of the source. */
  match(patch: Patch): boolean {
    const { source, exported, partners } = this;
    const { points } = patch;
    const levels = Array.from({ length: LEVELS }, (): number[] => []);
    const offer = (point: number): void => {
      const step = this.#step(point);
      if (step) levels[step[1]].push(point);
    };
    if (points.every((point) => exported.around(point).every((each) => partners[each] === NONE))) this.#seed(patch);
    for (const point of points) offer(point);
    for (let level = LEVELS - 1; level >= 0; ) {
      const point = levels[level].pop();
      if (point === undefined) level--;
      else {
        // Other points may have been paired since this one was offered.
        const step = this.#step(point);
        if (step && step[1] < level) levels[step[1]].push(point);
        else if (step) {
          this.#pair(point, step[0]);
          for (const each of exported.around(point)) offer(each);
          level = LEVELS - 1;
        }
      }
    }
    const edges = points.flatMap((point) =>
      exported.around(point).map((each) => source.around(partners[point]).includes(partners[each])),
    );
    const isWhole = (partner: number): boolean =>
      partner !== NONE && !source.around(partner).some((each) => this.#isFree(each));
    return (
      points.every((point) => isWhole(partners[point])) &&
      edges.filter(Boolean).length >= LEAST_SHARED_EDGES * edges.length
    );
  }
}

/**
 * `partners` has, for each exported vertex, the source's that it surely is, or NONE. Gives each moved point as the
 * exported vertices and the source's that are at it.
 */
export function pairMovedVertices(
  [source, exported]: readonly [VertexPool, VertexPool],
  partners: Int32Array,
  slack: number,
): [exported: number[], source: number[]][] {
  const [sourceWelds, exportWelds] = [source, exported].map((pool) => {
    const welds = new DisjointSets(pool.meshOf.length);
    pool.weld(welds, slack);
    return welds;
  });
  const ofPoints = new Int32Array(partners.length).fill(NONE);
  for (const [vertex, partner] of partners.entries())
    if (partner !== NONE) ofPoints[exportWelds.find(vertex)] = sourceWelds.find(partner);
  const paired = new Set(ofPoints);
  const ours = new OpenSurface(source, sourceWelds, (point) => !paired.has(point));
  const theirs = new OpenSurface(exported, exportWelds, (point) => ofPoints[point] === NONE);
  const matcher = new Matcher(ours, theirs, ofPoints);
  return theirs.patches
    .filter((patch) => matcher.match(patch))
    .flatMap(({ points }) => points)
    .map((point) => [theirs.vertices.get(point) as number[], ours.vertices.get(ofPoints[point]) as number[]]);
}
