// Rewrites the tracks of the nodes that are not where the source has them, parents first, so that a fault is mended
// where it starts and the nodes below keep their tracks.
import { quat, vec3 } from "gl-matrix";
import { copyOf } from "../../assets/bake/fit.js";
import { counted, quote, quoteAll } from "../../core/issues/wording.js";
import { longestAxis } from "../../core/math/axes.js";
import { createMatrix, IDENTITY, inverseOf, isSameMatrix, multiplyAffine, product } from "../../core/math/matrix.js";
import { nearestTransform } from "../../core/math/nearest-transform.js";
import { compose, createTransform, fromWxyz, type Transform } from "../../core/math/transform.js";
import { slotOf } from "../../core/model/channels.js";
import { reserveMemory } from "../../core/model/memory.js";
import type { Track } from "../../core/model/motion.js";
import { NONE } from "../../core/model/skeleton.js";
import { sampleTrack } from "../../runtime/animation/track.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { Draft } from "./draft.js";
import { TrackWriter } from "./gltf/animations.js";
import { insertParent, parentsOf, restOf, setRest } from "./gltf/nodes.js";
import type { ClipGoal, Goals, NodeGoal } from "./goals.js";
import { reachOfNodes } from "./node-distance.js";
import { CHANNELS, type Channel, type MatrixTrack, matrixAt, NodeFit } from "./node-fit.js";

const PATHS = { location: "translation", rotation: "rotation", scale: "scale" } as const;
/** Where shear leaves an error anyway, a track is rewritten only for one that is at most this share of its own. */
const CLEAR_GAIN = 0.8;
/** A turn that moves no axis of a node by more than 1 moves no other direction by more than √1.5. */
const ATTACHMENT_MARGIN = Math.sqrt(1.5);
const MOST_LISTED = 100;

interface Rewrite {
  readonly node: number;
  readonly channel: Channel;
  readonly locals: readonly Transform[];
}

/** A clip while its nodes are fitted. */
interface ClipState {
  readonly goal: ClipGoal;
  /** By node: where it should be, and once it has had its turn, where it is played. NONE is the file's world. */
  readonly worlds: Map<number, MatrixTrack>;
  readonly rewrites: { node: number; channel: Channel; values: Float32Array }[];
  errorBefore: number;
  errorAfter: number;
}

const matrix = createMatrix();
const sampled = new Float64Array(4);

function sampleInto(out: Float64Array, track: Track, seconds: number): Float64Array {
  sampleTrack(sampled, track, seconds);
  if (track.size === 4) quat.normalize(out, fromWxyz(out, sampled));
  else out.set(sampled.subarray(0, 3));
  return out;
}

class TrackMender {
  readonly #clips: ClipState[];
  readonly #parents: Int32Array;
  readonly #goals: ReadonlyMap<number, NodeGoal>;
  readonly #reaches: ReadonlyMap<number, number>;
  readonly #joints: ReadonlySet<number>;
  /** By joint, the rigid meshes that hang from it. */
  readonly #attachments = new Map<number, number[]>();

  constructor(
    private readonly draft: Draft,
    private readonly goals: Goals,
  ) {
    const { nodes, skins } = draft.file.json;
    this.#parents = parentsOf(nodes);
    this.#goals = new Map(goals.nodes.map((goal) => [goal.node, goal]));
    this.#reaches = reachOfNodes(draft.model, goals, (skin) => skins[skin].joints);
    this.#joints = new Set(skins.flatMap(({ joints }) => joints));
    for (const { node } of goals.meshes.filter((mesh) => this.#goals.has(mesh.node))) {
      let joint = this.#parents[node];
      while (joint !== NONE && !this.#joints.has(joint)) joint = this.#parents[joint];
      this.#attachments.set(joint, [...(this.#attachments.get(joint) ?? []), node]);
    }
    const frames = goals.clips.reduce((sum, { moments }) => sum + moments.length, 0);
    reserveMemory("Repairing tracks", 200 * frames * this.#order().length);
    const source = new Evaluator(goals.source);
    this.#clips = goals.clips.map((goal, index) => {
      const { moments } = goal;
      const nodesAndWorld = [NONE, ...this.#goals.keys()];
      const worlds = new Map(nodesAndWorld.map((node) => [node, new Float64Array(16 * moments.length)]));
      for (const [frame, moment] of moments.entries()) {
        source.evaluate(moment);
        for (const [node, track] of worlds) {
          if (node === NONE) track.set(goals.exportToWorld, 16 * frame);
          else this.#goals.get(node)?.place(matrixAt(track, frame), source, moment);
        }
      }
      draft.settings.progress?.("Checking tracks", index + 1, goals.clips.length);
      return { goal, worlds, rewrites: [], errorBefore: 0, errorAfter: 0 };
    });
  }

  /** The nodes that have a goal, and their ancestors, parents first. */
  #order(): number[] {
    const order = new Set<number>();
    for (const node of this.#goals.keys()) {
      const chain: number[] = [];
      for (let at = node; at !== NONE && !order.has(at); at = this.#parents[at]) chain.push(at);
      for (const each of chain.reverse()) order.add(each);
    }
    return [...order];
  }

  #nameOf(node: number): string {
    return this.draft.file.json.nodes[node].name ?? `node_${node}`;
  }

  /** The track as the file had it, made to write from channel 0. */
  #trackOf(animation: number | undefined, node: number, channel: Channel): Track | undefined {
    const { model } = this.draft;
    const bone = model.boneOf(node);
    const name = channel === "rotation" ? "rotation_quaternion" : channel;
    const track = bone === undefined ? undefined : model.trackOf(animation, slotOf(bone, name));
    return track && { ...track, slot: 0 };
  }

  #isKeyed(node: number, channel: Channel): boolean {
    return this.goals.clips.some(({ animation }) => this.#trackOf(animation, node, channel));
  }

  #played({ animation, seconds }: ClipGoal, node: number): Transform[] {
    const rest = restOf(this.draft.file.json.nodes[node]);
    const locals = Array.from(seconds, () => copyOf(rest));
    for (const channel of CHANNELS) {
      const track = this.#trackOf(animation, node, channel);
      for (let frame = 0; track && frame < seconds.length; frame++)
        sampleInto(locals[frame][channel], track, seconds[frame]);
    }
    return locals;
  }

  run(): void {
    const order = this.#order();
    for (const [done, node] of order.entries()) {
      const goal = this.#goals.get(node);
      if (goal) this.#mend(goal);
      else for (const clip of this.#clips) this.#settle(clip, node, [this.#played(clip.goal, node)]);
      this.draft.settings.progress?.("Mending tracks", done + 1, order.length);
    }
    for (const clip of this.#clips) this.#write(clip);
  }

  /** Notes where a node is played, from the transforms that lead down to it from its parent. */
  #settle({ worlds }: ClipState, node: number, chain: readonly (readonly Transform[])[]): MatrixTrack {
    const world = (worlds.get(this.#parents[node]) as MatrixTrack).slice();
    for (const locals of chain) {
      for (const [frame, local] of locals.entries()) {
        multiplyAffine(matrixAt(world, frame), matrixAt(world, frame), compose(matrix, local));
      }
    }
    worlds.set(node, world);
    return world;
  }

  /** How far from its origin a node's error counts, in its own units. The node must not have had its turn. */
  #reachOf(node: number): { reach: number; scale: number } {
    let scale = 0;
    for (const { worlds } of this.#clips) {
      const track = worlds.get(node) as MatrixTrack;
      for (let frame = 0; 16 * frame < track.length; frame++)
        scale = Math.max(scale, longestAxis(matrixAt(track, frame)));
    }
    const originOf = (each: number): vec3 => (this.#clips[0].worlds.get(each) as MatrixTrack).subarray(12, 15);
    // An attachment magnifies its joint's error. That is mended in the joint, so that the attachment needs no tracks.
    const carried = (this.#attachments.get(node) ?? []).map((attachment) => {
      const own = this.#reachOf(attachment);
      return ATTACHMENT_MARGIN * (vec3.distance(originOf(node), originOf(attachment)) + own.reach * own.scale);
    });
    const inWorld = Math.max(this.goals.rotationRadius, ...carried);
    return { reach: Math.max(this.#reaches.get(node) ?? 0, inWorld / (scale || 1)), scale };
  }

  #fitsOf(node: number): NodeFit[] {
    const { reach } = this.#reachOf(node);
    return this.#clips.map(
      ({ worlds }) =>
        new NodeFit(worlds.get(this.#parents[node]) as MatrixTrack, worlds.get(node) as MatrixTrack, reach),
    );
  }

  #mend({ node, isSegment }: NodeGoal): void {
    const { bound, flatten } = this.draft.settings;
    const fits = this.#fitsOf(node);
    this.#mendPlacement(node, fits);
    let helpers: [stretch: number, unturn: number] | undefined;
    for (const [index, clip] of this.#clips.entries()) {
      const fit = fits[index];
      const current = this.#played(clip.goal, node);
      const before = fit.errorOf(current);
      const nearest = before > bound ? fit.nearest(current) : current;
      const after = before > bound ? fit.errorOf(nearest) : before;
      const add = (rewrite: Rewrite): void => this.#add(clip, rewrite);
      if (after > bound && (flatten || isSegment)) {
        helpers ??= this.#addHelpers(node);
        const split = fit.withShear(nearest);
        const [stretch, unturn, own] = (["stretch", "unturn", "own"] as const).map((part) =>
          split.map((each) => each[part]),
        );
        for (const channel of ["rotation", "scale"] as const) add({ node: helpers[0], channel, locals: stretch });
        add({ node: helpers[1], channel: "rotation", locals: unturn });
        for (const channel of CHANNELS) add({ node, channel, locals: own });
        clip.errorBefore = Math.max(clip.errorBefore, before);
        clip.errorAfter = Math.max(clip.errorAfter, fit.errorAt(this.#settle(clip, node, [stretch, unturn, own])));
        continue;
      }
      const helps =
        before > bound && (after <= Math.max(bound, CLEAR_GAIN * before) || fit.errorOf(current, 0) > bound);
      const { locals, changed } = helps
        ? fit.withFewestChanges(nearest, current, bound)
        : { locals: current, changed: [] as Channel[] };
      // Some engines leave a channel as the last clip left it, so a new clip keys whatever the others do.
      const keysAll = !this.draft.model.clipOf(clip.goal.animation) && clip.goal.moments[0].motion?.nodes.length;
      for (const channel of CHANNELS) {
        if (changed.includes(channel) || (keysAll && this.#isKeyed(node, channel))) add({ node, channel, locals });
      }
      if (changed.length > 0) {
        clip.errorBefore = Math.max(clip.errorBefore, before);
        clip.errorAfter = Math.max(clip.errorAfter, fit.errorOf(locals));
      }
      this.#settle(clip, node, [locals]);
    }
  }

  /**
   * A node that is off by the same matrix on every frame was put in the wrong place, axes or unit. Its own transform is
   * mended, so that it is also right while no clip plays. That is not done for a joint that is merely posed wrongly.
   */
  #mendPlacement(node: number, fits: readonly NodeFit[]): void {
    const { draft } = this;
    const { bound } = draft.settings;
    const isJoint = this.#joints.has(node);
    if (isJoint && this.#joints.has(this.#parents[node])) return;
    const played = this.#clips.map(({ goal }) => this.#played(goal, node));
    const errors = fits.map((fit, clip) => fit.errorOf(played[clip]));
    const exact = fits[0].localAt(0)?.slice();
    if (!exact || errors.some((error) => error <= bound)) return;

    const isAnimated = CHANNELS.some((channel) => this.#isKeyed(node, channel));
    const correction = product(exact, inverseOf(compose(matrix, played[0][0])));
    const onlyMoves = isSameMatrix(correction.slice().fill(0, 12, 15), IDENTITY, 1e-4);
    if (isJoint && (onlyMoves || !isAnimated)) return;
    const corrected = (local: Transform): Transform =>
      nearestTransform(createTransform(), isAnimated ? product(correction, compose(matrix, local)) : exact);
    const after = Math.max(...fits.map((fit, clip) => fit.errorOf(played[clip].map(corrected))));
    if (!(after <= bound)) return;
    setRest(draft.file.json.nodes[node], corrected(restOf(draft.file.json.nodes[node])));
    const name = this.#nameOf(node);
    const message = `Corrected the transform of the node ${quote(name)}.`;
    draft.record({ kind: "node", message, nodes: [name], error_before: Math.max(...errors), error_after: after });
  }

  #addHelpers(node: number): [stretch: number, unturn: number] {
    const { json } = this.draft.file;
    const name = this.#nameOf(node);
    return [insertParent(json, node, `${name}.stretch`), insertParent(json, node, `${name}.unturn`)];
  }

  #add({ rewrites }: ClipState, { node, channel, locals }: Rewrite): void {
    rewrites.push({ node, channel, values: Float32Array.from(locals.flatMap((local) => [...local[channel]])) });
  }

  /** The new keys, with those of the old track that lie before or after the action. */
  #keysOf({ animation, seconds }: ClipGoal, { node, channel, values }: ClipState["rewrites"][number]) {
    const track = this.#trackOf(animation, node, channel);
    if (!track) return { seconds, values };
    const earlier = [...track.seconds].filter((time) => time < seconds[0] - 1e-4);
    const later = [...track.seconds].filter((time) => time > seconds[seconds.length - 1] + 1e-4);
    const valueAt = (time: number): number[] => [...sampleInto(new Float64Array(track.size), track, time)];
    return {
      seconds: [...earlier, ...seconds, ...later],
      values: Float32Array.from([...earlier.flatMap(valueAt), ...values, ...later.flatMap(valueAt)]),
    };
  }

  #write({ goal, rewrites, errorBefore, errorAfter }: ClipState): void {
    if (rewrites.length === 0) return;
    const { file, model } = this.draft;
    const { animation, action } = goal;
    const names = [...new Set(rewrites.map(({ node }) => this.#nameOf(node)))];
    const change = { action, nodes: names.slice(0, MOST_LISTED), error_before: errorBefore, error_after: errorAfter };
    if (animation === undefined) {
      for (const { node, channel, values } of rewrites) {
        setRest(file.json.nodes[node], { ...restOf(file.json.nodes[node]), [channel]: Float64Array.from(values) });
      }
      this.draft.record({ kind: "node", message: `Corrected the pose of ${quoteAll(names, 3)}.`, ...change });
      return;
    }
    const writer = new TrackWriter(file, animation);
    for (const rewrite of rewrites) writer.set(rewrite.node, PATHS[rewrite.channel], this.#keysOf(goal, rewrite));
    const [clip, tracks] = [model.clipOf(animation), counted(rewrites.length, "track")];
    const message = clip
      ? `Wrote ${tracks} in ${quote(clip.name)}, for ${quoteAll(names, 3)}.`
      : `Added the clip ${quote(action ?? "")}, with ${tracks}.`;
    this.draft.record({ kind: clip ? "tracks" : "clip", message, ...change });
  }
}

export function mendNodeTracks(draft: Draft, goals: Goals): void {
  if (goals.clips.length > 0) new TrackMender(draft, goals).run();
}
