import { quat } from "gl-matrix";
import { createMatrixList, type MatrixList, multiplyAffine } from "../../core/math/matrix.js";
import { compose, type Transform } from "../../core/math/transform.js";
import type { Track } from "../../core/model/motion.js";
import { NONE } from "../../core/model/skeleton.js";
import { sampleTrack } from "../../runtime/animation/track.js";
import { type BakedNode, type BakedTrack, TRANSFORM_PATHS } from "./scene.js";

const OFFSETS = { location: 0, rotation: 3, scale: 7, weights: NONE };
const NUMBERS_A_NODE = 10;

/** Where a track's numbers are in a player's channels. */
export const channelSlot = ({ path, target }: BakedTrack): number => NUMBERS_A_NODE * target + OFFSETS[path];

/** Plays tracks on a scene's nodes, without compiling a rig. It ignores morph weights. */
export class NodePlayer {
  readonly channels: Float64Array;
  /** Views of the channels. */
  readonly locals: readonly Transform[];
  readonly nodeToWorld: MatrixList;
  #tracks: readonly (Track & { readonly target: number })[] = [];

  constructor(private readonly nodes: readonly BakedNode[]) {
    this.channels = new Float64Array(NUMBERS_A_NODE * nodes.length);
    this.nodeToWorld = createMatrixList(nodes.length);
    this.locals = nodes.map((_, node) => {
      const run = this.channels.subarray(NUMBERS_A_NODE * node);
      return { location: run.subarray(0, 3), rotation: run.subarray(3, 7), scale: run.subarray(7, 10) };
    });
  }

  load(tracks: readonly BakedTrack[]): this {
    for (const [node, { rest }] of this.nodes.entries()) {
      for (const path of TRANSFORM_PATHS) this.locals[node][path].set(rest[path]);
    }
    this.#tracks = tracks
      .filter(({ path }) => path !== "weights")
      .map((track) => {
        const { target, size, seconds, values, interpolation } = track;
        return { target, slot: channelSlot(track), size, seconds, values, interpolation };
      });
    return this;
  }

  /**
   * With `base`, the channels that have no track take those values in place of their rest.
   * With `only`, just the nodes that it marks are played. It must mark their ancestors too.
   */
  play(time: number, base?: Float64Array, only?: Uint8Array): void {
    const { nodes, locals, nodeToWorld } = this;
    if (base) this.channels.set(base);
    for (const track of this.#tracks) if (!only || only[track.target]) sampleTrack(this.channels, track, time);
    for (let node = 0; node < nodes.length; node++) {
      if (only && !only[node]) continue;
      const { parent } = nodes[node];
      quat.normalize(locals[node].rotation, locals[node].rotation);
      const out = compose(nodeToWorld.at[node], locals[node]);
      if (parent !== NONE) multiplyAffine(out, nodeToWorld.at[parent], out);
    }
  }
}
