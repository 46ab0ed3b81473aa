// Where an exported mesh lies in the rig's bind pose. Exporters store vertices in the world, the armature's space, the
// mesh's own or a quantised cube, so each way is tried on a sample of the vertices.
import { mat4, vec3 } from "gl-matrix";
import { isSingular } from "../../../core/math/axes.js";
import { type Bounds, boundsOf, diagonalOf } from "../../../core/math/bounds.js";
import { ALL_AXES } from "../../../core/math/coordinate-axes.js";
import { leastBy, sumOf } from "../../../core/math/lists.js";
import { createVector, determinant, type Mat4, product, scaling } from "../../../core/math/matrix.js";
import { scaleOf } from "../../../core/model/coordinate-system.js";
import { NONE } from "../../../core/model/skeleton.js";
import { pairingRadius, type Sides } from "../sides.js";
import { spreadFrames } from "../spread.js";
import type { PlacedMesh, VertexPool } from "./vertex-pool.js";

export interface MeshAlignment {
  readonly placed: PlacedMesh;
  /** The mean over the sample: 0 for a vertex that equals its partner, MISS for one without a partner. */
  readonly cost: number;
  /** How far a typical vertex is from its partner, through rounding or compression. */
  readonly noise: number;
  /** Set where none of the usual placements fitted, and the mesh was moved and scaled on to the pool. */
  readonly isSearched?: true;
}

const SAMPLE = 64;
const MISS = 3;
/** A later way must be better by this much, so that a symmetric mesh keeps the likeliest one. */
const MARGIN = 0.02;
/** Above this cost the usual ways have failed, and below it a searched one is believed. */
const POOR = 0.3;
/** Above this cost so few vertices have a partner that they may have met by chance. */
const HOPELESS = 0.75 * MISS;
/** A distance of this share of the rig's size costs 1. */
const FAR = 1e-3;

/** Undefined as soon as the cost is sure to pass `most`. */
function tryAlignment(placed: PlacedMesh, pool: VertexPool, radius: number, most: number): MeshAlignment | undefined {
  const { vertexCount } = placed.mesh;
  const count = Math.min(SAMPLE, vertexCount);
  const distances: number[] = [];
  let cost = 0;
  for (let i = 0; i < count; i++) {
    const vertex = Math.floor(((i + 0.5) * vertexCount) / count);
    const isPaired = pool.partnerOf(placed, vertex, radius, 0.1 * FAR * pool.size) !== NONE;
    if (isPaired) distances.push(pool.distance);
    cost += (isPaired ? Math.min(1, pool.difference) + Math.min(1, pool.distance / (FAR * pool.size)) : MISS) / count;
    if (cost > most) return undefined;
  }
  return { placed, cost, noise: distances.sort((a, b) => a - b)[Math.floor(0.75 * distances.length)] ?? 0 };
}

/** How far some of the mesh's vertices are from the pool's, in the mesh's own unit, so that shrinking gains nothing. */
function gapOf(placed: PlacedMesh, pool: VertexPool): number {
  const vertices = spreadFrames(0, placed.mesh.vertexCount - 1, SAMPLE);
  return sumOf(vertices, (vertex) => pool.gapTo(placed, vertex)) / scaleOf(placed.toWorld);
}

const MIRRORS_LAST = ALL_AXES.map(({ matrix }) => matrix).sort((a, b) => determinant(b) - determinant(a));

const centreOf = ({ min, max }: Bounds): vec3 => vec3.lerp(createVector(), min, max, 0.5);

/** Each way to lay the axes, with the scale and shift that put the mesh's box on the pool's. */
function* boxFits({ mesh }: PlacedMesh, pool: VertexPool, declared: Mat4): Generator<Mat4> {
  const bounds = boundsOf(mesh.positions);
  for (const axes of [declared, ...MIRRORS_LAST]) {
    const unit = Math.hypot(axes[0], axes[1], axes[2]);
    const fit = product(axes, scaling(diagonalOf(pool.bounds) / diagonalOf(bounds) / unit));
    const centre = vec3.transformMat4(createVector(), centreOf(bounds), fit);
    fit.set(vec3.subtract(centre, centreOf(pool.bounds), centre), 12);
    yield fit;
  }
}

/** `given` has the likeliest placement, and `likely` the other usual ones. */
export function alignMesh(given: PlacedMesh, likely: readonly Mat4[], pool: VertexPool, sides: Sides): MeshAlignment {
  const radius = pairingRadius(sides);
  let best = tryAlignment(given, pool, radius, Infinity) as MeshAlignment;
  const tryAll = (placements: Iterable<Mat4>, most: number): void => {
    for (const toWorld of placements) {
      if (best.cost < MARGIN) return;
      if (isSingular(toWorld) || mat4.equals(toWorld, best.placed.toWorld)) continue;
      best = tryAlignment({ ...given, toWorld }, pool, radius, Math.min(most, best.cost - MARGIN)) ?? best;
    }
  };
  tryAll(likely, MISS);
  const usual = best;
  // Any two points can be laid on any other two, and the weights of a few say little.
  if (best.cost > POOR && given.mesh.vertexCount > 2) tryAll(boxFits(given, pool, sides.exportToWorld), POOR);
  if (best !== usual) return { ...best, isSearched: true };
  if (best.cost <= HOPELESS) return best;
  // A mesh of another shape is put where it comes nearest. Its distance then says how the shapes differ.
  const nearest = leastBy([given.toWorld, ...likely], (toWorld) => gapOf({ ...given, toWorld }, pool));
  return tryAlignment({ ...given, toWorld: nearest }, pool, radius, Infinity) as MeshAlignment;
}
