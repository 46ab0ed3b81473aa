// What linear skinning misses in one frame, and the offsets in the bind pose that would make up for it.
// Vertices lie in quads, so that SIMD can take four at once. A quad has four of a vertex's first number, then four of its
// second, and so on.
import { floatsInSlab, type Simd } from "../../../runtime/skin/slab.js";
import type { JointWeights } from "../scene.js";
import type { SkinFrame } from "./surface.js";

/** Along an axis that skinning shrinks to less than this share, an offset would be huge, and is damped. */
const LEAST_SCALE = 2e-3;
const REFINEMENTS = 4;

/** The median of the joints' squared scales. */
function usualSquaredScale(palette: Float64Array): number {
  const scales = new Float64Array(palette.length / 16);
  for (let joint = 0; joint < scales.length; joint++) {
    for (let i = 0; i < 11; i++) scales[joint] += palette[16 * joint + i] ** 2 / 3;
  }
  return scales.sort()[scales.length >> 1];
}

/** Where a vertex's first number is, if each vertex has `width`. Its others follow at steps of four. */
export const quadIndex = (vertex: number, width: number): number => width * (vertex & ~3) + (vertex & 3);
export const quadLength = (vertices: number, width: number): number => width * 4 * Math.ceil(vertices / 4);

/** Works out one frame's numbers for some of a mesh's vertices, in the order of `vertices`. */
export class Residuals {
  /** For each vertex, the three axes of its blended skinning matrix, then the way from where it is to where it should be. */
  readonly skinned: Float32Array;
  /** For each vertex, what to add to its bind position. */
  readonly offsets: Float32Array;
  /** The caller's arrays, which the same kernels can reach. */
  readonly extra: readonly Float32Array[];
  readonly simd: Simd;
  /** Copies of a frame's palette, positions and wanted positions. */
  readonly #frame: readonly Float32Array[];
  /** Those of `skinFrame`'s arrays. */
  readonly #addresses: readonly number[];

  constructor(
    weights: JointWeights,
    private readonly vertices: Uint32Array,
    extraLengths: readonly number[] = [],
  ) {
    const given = [vertices, weights.offsets, weights.joints, weights.weights];
    const points = 3 * (weights.offsets.length - 1);
    const palette = 16 * weights.joints.reduce((count, joint) => Math.max(count, joint + 1), 0);
    const results = [12, 3].map((width) => quadLength(vertices.length, width));
    const lengths = [...given.map(({ length }) => length), palette, points, points, ...results, ...extraLengths];
    const { simd, arrays } = floatsInSlab(lengths);
    const [copies, frame] = [arrays.slice(0, 4), arrays.slice(4, 7)];
    // Indices are copied bit for bit.
    for (const [index, { buffer, byteOffset, length }] of given.entries())
      new Uint32Array(copies[index].buffer, copies[index].byteOffset).set(new Uint32Array(buffer, byteOffset, length));
    [this.skinned, this.offsets, ...this.extra] = arrays.slice(7);
    this.simd = simd;
    this.#frame = frame;
    this.#addresses = [this.skinned, ...copies, ...frame].map(({ byteOffset }) => byteOffset);
  }

  skin({ palette, positions, wanted }: SkinFrame): void {
    const [ofPalette, ofPositions, ofWanted] = this.#frame;
    ofPalette.set(palette.length > ofPalette.length ? palette.subarray(0, ofPalette.length) : palette);
    ofPositions.set(positions);
    ofWanted.set(wanted);
    this.simd.skinFrame(...this.#addresses, this.vertices.length);
  }

  /** Skins the frame, and solves (AᵀA + λ) offset = Aᵀ error for each vertex's blended matrix A. */
  unskin(frame: SkinFrame): void {
    this.skin(frame);
    const { skinned: s, offsets } = this;
    const damping = LEAST_SCALE ** 2 * usualSquaredScale(frame.palette);
    const dot = (a: number, b: number): number => s[a] * s[b] + s[a + 4] * s[b + 4] + s[a + 8] * s[b + 8];
    for (let index = 0; index < this.vertices.length; index++) {
      const at = quadIndex(index, 12);
      const out = quadIndex(index, 3);
      const xx = dot(at, at) + damping;
      const yy = dot(at + 12, at + 12) + damping;
      const zz = dot(at + 24, at + 24) + damping;
      const xy = dot(at, at + 12);
      const xz = dot(at, at + 24);
      const yz = dot(at + 12, at + 24);
      // The cofactors of the damped matrix, which is symmetric.
      const cxx = yy * zz - yz * yz;
      const cyy = xx * zz - xz * xz;
      const czz = xx * yy - xy * xy;
      const cxy = xz * yz - xy * zz;
      const cxz = xy * yz - xz * yy;
      const cyz = xy * xz - xx * yz;
      const determinant = xx * cxx + xy * cxy + xz * cxz;
      const factor = determinant > 0 ? 1 / determinant : 0;
      const ex = dot(at, at + 36);
      const ey = dot(at + 12, at + 36);
      const ez = dot(at + 24, at + 36);
      let x = 0;
      let y = 0;
      let z = 0;
      // Damping shortens the offset by about λ / σ². Where that matters, each further round takes that share off again.
      const rounds = damping * (cxx + cyy + czz) * factor > 1e-4 ? REFINEMENTS : 1;
      for (let round = 0; round < rounds; round++) {
        const bx = ex + damping * x;
        const by = ey + damping * y;
        const bz = ez + damping * z;
        x = factor * (cxx * bx + cxy * by + cxz * bz);
        y = factor * (cxy * bx + cyy * by + cyz * bz);
        z = factor * (cxz * bx + cyz * by + czz * bz);
      }
      // `|| 0` keeps a frame that is not finite from spoiling every other.
      offsets[out] = x || 0;
      offsets[out + 4] = y || 0;
      offsets[out + 8] = z || 0;
    }
  }
}
