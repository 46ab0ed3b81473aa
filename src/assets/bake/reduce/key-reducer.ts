// Drops keys. Each track is first thinned alone; then the clip is played, and wherever the errors have added up to
// too much down the hierarchy, the track that adds the most error gets one of its keys back.
import { vec3 } from "gl-matrix";
import { longestAxis } from "../../../core/math/axes.js";
import { inverseOf } from "../../../core/math/matrix.js";
import { NONE } from "../../../core/model/skeleton.js";
import { keyAtOrBefore } from "../../../runtime/animation/search.js";
import { matrixDistance } from "../../../runtime/compare/differences.js";
import { cornerError } from "../../../runtime/compare/node-meter.js";
import { boxesOf, boxRadius } from "../node-boxes.js";
import { channelSlot, NodePlayer } from "../player.js";
import { type BakedClip, type BakedMesh, type BakedScene, type BakedTrack, restValue } from "../scene.js";
import { ThinnedTrack } from "./thinned-track.js";

/** The morph targets' share of the budget. */
const MORPH_SHARE = 0.25;
const MOST_ROUNDS = 200;

function longestOffsets({ targets }: BakedMesh): number[] {
  return targets.map(({ offsets }) => {
    let most = 0;
    for (let at = 0; at < offsets.length; at += 3) {
      most = Math.max(most, offsets[at] ** 2 + offsets[at + 1] ** 2 + offsets[at + 2] ** 2);
    }
    return Math.sqrt(most);
  });
}

export class KeyReducer {
  readonly #boxes: Float64Array[];
  readonly #restSizes: number[];
  readonly #parents: Int32Array;
  readonly #full: NodePlayer;
  readonly #thin: NodePlayer;
  /** For each node at the current frame: the track at or above it with the largest error, and that error. */
  readonly #worstTracks: (ThinnedTrack | undefined)[];
  readonly #trackErrors: Float64Array;

  /** A node's axes are held to the budget at `rotationRadius` from it, as `verify` holds them. */
  constructor(
    private readonly scene: BakedScene,
    private readonly rotationRadius: number,
    private readonly bytesATimeAccessor: number,
  ) {
    const { nodes } = scene;
    this.#boxes = boxesOf(scene);
    this.#restSizes = nodes.map(({ inverseBind }) => longestAxis(inverseOf(inverseBind)) || 1);
    this.#parents = Int32Array.from(nodes, ({ parent }) => parent);
    this.#full = new NodePlayer(nodes);
    this.#thin = new NodePlayer(nodes);
    this.#worstTracks = nodes.map(() => undefined);
    this.#trackErrors = new Float64Array(nodes.length);
  }

  /** `budgets` has the distance that things may move on each of the clip's frames. */
  reduce(clip: BakedClip, budgets: Float64Array): BakedClip {
    const least = budgets.reduce((a, b) => Math.min(a, b));
    const typical = budgets.toSorted()[budgets.length >> 1];
    const weightsOf = this.#weigh(clip);
    const fixed = clip.tracks.filter(({ interpolation }) => interpolation !== "LINEAR");
    const thinned = clip.tracks.flatMap((track) => {
      const allowed = track.path === "weights" ? MORPH_SHARE * least : typical;
      if (track.interpolation !== "LINEAR") return [];
      return new ThinnedTrack(track, weightsOf(track), restValue(this.scene, track), allowed, this.bytesATimeAccessor);
    });
    const forMorphs = thinned.some((track) => track.full.path === "weights" && !track.isWhole) ? MORPH_SHARE : 0;
    const moving = thinned.filter(({ full }) => full.path !== "weights");

    // For each frame, the nodes whose own tracks have changed there since it was last played.
    const count = this.scene.nodes.length;
    const isDirty = new Uint8Array(budgets.length * count).fill(1);
    for (let round = 0; isDirty.includes(1); round++) {
      if (round === MOST_ROUNDS) return clip;
      const changed = moving.filter(({ isWhole }) => !isWhole);
      this.#thin.load(changed.map(({ playable }) => playable));
      clip.seconds.forEach((time, frame) => {
        const marks = isDirty.subarray(frame * count, (frame + 1) * count);
        if (!marks.includes(1)) return;
        this.#requestKeys(changed, time, budgets[frame] - forMorphs * least, this.#withRelatives(marks));
      });
      isDirty.fill(0);
      for (const track of moving) {
        for (const [from, to] of track.restore()) {
          const last = keyAtOrBefore(clip.seconds, to);
          for (let frame = keyAtOrBefore(clip.seconds, from); frame <= last; frame++) {
            isDirty[frame * count + track.full.target] = 1;
          }
        }
      }
    }
    return {
      ...clip,
      tracks: [...fixed, ...thinned.map(({ track }) => track).filter(({ seconds }) => seconds.length > 0)],
    };
  }

  /** Loads the clip, and finds about how far an error of 1 in each of its tracks moves anything. */
  #weigh(clip: BakedClip): (track: BakedTrack) => number[] {
    const { nodes, meshes } = this.scene;
    const player = this.#full.load(clip.tracks);
    const [offsets, scales, sizes] = [0, 1, 2].map(() => new Float64Array(nodes.length));
    const stride = Math.ceil(clip.seconds.length / 16);
    for (let frame = 0; frame < clip.seconds.length; frame += stride) {
      player.play(clip.seconds[frame]);
      player.locals.forEach(({ location, scale }, node) => {
        offsets[node] = Math.max(offsets[node], vec3.length(location));
        scales[node] = Math.max(scales[node], Math.abs(scale[0]), Math.abs(scale[1]), Math.abs(scale[2]));
        sizes[node] = Math.max(sizes[node], longestAxis(player.nodeToWorld.at[node]), this.#restSizes[node]);
      });
    }
    // How far what a node moves lies from it, in its own space.
    const reaches = nodes.map((_, node) => Math.max(boxRadius(this.#boxes[node]), this.rotationRadius / sizes[node]));
    for (let node = nodes.length - 1; node >= 0; node--) {
      const { parent } = nodes[node];
      if (parent !== NONE) reaches[parent] = Math.max(reaches[parent], offsets[node] + scales[node] * reaches[node]);
    }
    const growth = sizes.reduce((most, size, node) => Math.max(most, size / this.#restSizes[node]), 1);
    return ({ path, target }) => {
      if (path === "weights") {
        return longestOffsets(meshes[target]).map((offset) => offset * (sizes[meshes[target].node] ?? growth));
      }
      const ofParent = sizes[nodes[target].parent] ?? 1;
      return [path === "location" ? ofParent : reaches[target] * (path === "scale" ? ofParent : sizes[target])];
    };
  }

  /** Marks the nodes below the marked ones, which have moved with them, and then those above, which place them. */
  #withRelatives(marks: Uint8Array): Uint8Array {
    const parents = this.#parents;
    for (let node = 0; node < parents.length; node++) if (parents[node] !== NONE) marks[node] |= marks[parents[node]];
    for (let node = parents.length - 1; node >= 0; node--)
      if (parents[node] !== NONE) marks[parents[node]] |= marks[node];
    return marks;
  }

  /** Plays the marked nodes at one frame, and asks for a key for each that is over the budget. */
  #requestKeys(tracks: readonly ThinnedTrack[], time: number, budget: number, marks: Uint8Array): void {
    const worstTracks = this.#worstTracks.fill(undefined);
    const trackErrors = this.#trackErrors.fill(0);
    this.#full.play(time, undefined, marks);
    this.#thin.play(time, this.#full.channels, marks);
    for (const track of tracks) {
      const { target } = track.full;
      if (!marks[target]) continue;
      const slot = channelSlot(track.full);
      const distance = track.distance(this.#full.channels, slot, this.#thin.channels, slot);
      if (distance <= trackErrors[target]) continue;
      worstTracks[target] = track;
      trackErrors[target] = distance;
    }
    for (let node = 0; node < marks.length; node++) {
      if (!marks[node]) continue;
      const parent = this.#parents[node];
      if (parent !== NONE && trackErrors[parent] > trackErrors[node]) {
        worstTracks[node] = worstTracks[parent];
        trackErrors[node] = trackErrors[parent];
      }
      const error = worstTracks[node] ? this.#errorOf(node) : 0;
      if (error > budget) worstTracks[node]?.request(time, error - budget);
    }
  }

  #errorOf(node: number): number {
    const wanted = this.#full.nodeToWorld.at[node];
    const reached = this.#thin.nodeToWorld.at[node];
    const ofAxes = matrixDistance(wanted, reached, this.#restSizes[node], this.rotationRadius);
    return Math.max(ofAxes, cornerError(wanted, reached, this.#boxes[node]));
  }
}
