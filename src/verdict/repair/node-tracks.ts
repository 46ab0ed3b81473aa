// Rewrites the tracks of the nodes that are not where the source has them, parents first, so that a fault is mended
// where it starts and the nodes below keep their tracks.

import { quat } from "gl-matrix";
import type { Change } from "../../../schemas/repair-report.js";
import { copyOf } from "../../assets/bake/fit.js";
import { type LayoutNode, placeNodes } from "../../assets/bake/layout-node.js";
import { TRANSFORM_PATHS, type TransformPath } from "../../assets/bake/scene.js";
import { counted, quote, quoteAll } from "../../core/issues/wording.js";
import { sumOf } from "../../core/math/lists.js";
import {
  createMatrix,
  createMatrixList,
  IDENTITY,
  inverseOf,
  isSameMatrix,
  type Mat4,
  multiplyAffine,
  product,
} from "../../core/math/matrix.js";
import { nearestTransform } from "../../core/math/nearest-transform.js";
import { compose, createTransform, type Transform } from "../../core/math/transform.js";
import { reserveMemory } from "../../core/model/memory.js";
import { objectNode } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { sampleTrack } from "../../runtime/animation/track.js";
import type { NodeSource } from "../difference/nodes.js";
import type { ClipToMend, Mending } from "./clips.js";
import type { Draft } from "./draft.js";
import { insertParent, parentsOf, restOf, setRest } from "./gltf/nodes.js";
import { type MatrixTrack, matrixAt, NodeFit } from "./node-fit.js";

/** Where a node should be, as a bake would place it. */
export interface NodeGoal
  extends Pick<LayoutNode, "follows" | "segment" | "nodeToSource">,
    Pick<NodeSource, "restOffset"> {
  /** How far what it carries lies from its origin, in its own units. */
  readonly reach: number;
}

/** Where shear leaves an error anyway, a track is rewritten only if that leaves at most this share of its error. */
const MOST_ERROR_LEFT = 0.8;

/** By node, the wanted side of the joints and rigid meshes that show. A control bone's tracks are left alone. */
export function nodeGoals({ draft, difference: { keyables, tree, source } }: Mending): Map<number, NodeGoal> {
  const goals = new Map<number, NodeGoal>();
  for (const { node: rigNode, reach } of keyables) {
    const counterpart = tree.counterparts[rigNode];
    const node = counterpart && draft.nodeOf(rigNode);
    if (!counterpart || node === undefined || goals.has(node)) continue;
    const follows =
      counterpart.kind === "bone" ? counterpart.index : objectNode(source.rig.skeleton, counterpart.index);
    goals.set(node, { ...counterpart, follows, reach });
  }
  return goals;
}

export interface PlayedClip extends ClipToMend {
  /** By node: where it should be, and once its tracks are fitted, where it is played. NONE is the file's world. */
  readonly worlds: Map<number, MatrixTrack>;
}

/** A clip while its nodes are fitted. */
interface ClipState extends PlayedClip {
  readonly rewrites: { node: number; path: TransformPath; values: Float32Array }[];
  errorBefore: number;
  errorAfter: number;
}

const matrix = createMatrix();

export class TrackMender {
  private readonly draft: Draft;
  private readonly clips: ClipState[];
  readonly #parents: Int32Array;
  readonly #joints: ReadonlySet<number>;
  /** The nodes that have a goal or move a mesh, and their ancestors, parents first. */
  readonly #order = new Set<number>();

  constructor(
    { draft, difference: { source, pairing }, clips }: Mending,
    private readonly goals: ReadonlyMap<number, NodeGoal>,
    meshes: readonly { joints: readonly number[] }[],
  ) {
    const { nodes, skins } = draft.json;
    this.draft = draft;
    this.#parents = parentsOf(nodes);
    this.#joints = new Set(skins.flatMap(({ joints }) => joints));
    for (const node of [...goals.keys(), ...meshes.flatMap(({ joints }) => joints)]) {
      const chain: number[] = [];
      for (let at = node; at !== NONE && !this.#order.has(at); at = this.#parents[at]) chain.push(at);
      for (const each of chain.reverse()) this.#order.add(each);
    }
    reserveMemory("Repairing tracks", 200 * sumOf(clips, ({ moments }) => moments.length) * this.#order.size);
    const [layout, wanted] = [[...goals.values()], createMatrixList(goals.size)];
    this.clips = clips.map((clip, index) => {
      const [world, ...tracks] = [NONE, ...goals.keys()].map(() => new Float64Array(16 * clip.moments.length));
      for (const [frame, moment] of clip.moments.entries()) {
        source.evaluate(moment);
        placeNodes(wanted, layout, source);
        world.set(pairing.exportToWorld, 16 * frame);
        for (const [at, track] of tracks.entries()) track.set(wanted.at[at], 16 * frame);
      }
      draft.settings.progress?.("Checking tracks", index + 1, clips.length);
      const worlds = new Map([...goals.keys()].map((node, at) => [node, tracks[at]])).set(NONE, world);
      return { ...clip, worlds, rewrites: [], errorBefore: 0, errorAfter: 0 };
    });
  }

  #isKeyed(node: number, path: TransformPath): boolean {
    return this.clips.some(({ animation }) => animation?.trackOf(node, path));
  }

  #played({ animation, seconds }: ClipToMend, node: number): Transform[] {
    const rest = restOf(this.draft.json.nodes[node]);
    const locals = Array.from(seconds, () => copyOf(rest));
    for (const path of TRANSFORM_PATHS) {
      const track = animation?.trackOf(node, path);
      for (let frame = 0; track && frame < seconds.length; frame++)
        sampleTrack(locals[frame][path], track, seconds[frame]);
    }
    for (const { rotation } of locals) quat.normalize(rotation, rotation);
    return locals;
  }

  /** Gives the clips with where their nodes are now played. The meshes' joints are among those, with a goal or without. */
  run(): PlayedClip[] {
    for (const [done, node] of [...this.#order].entries()) {
      const goal = this.goals.get(node);
      if (goal) this.#mend(node, goal);
      else for (const clip of this.clips) this.#settle(clip, node, [this.#played(clip, node)]);
      this.draft.settings.progress?.("Mending tracks", done + 1, this.#order.size);
    }
    for (const clip of this.clips) this.#write(clip);
    return this.clips.map((clip) => ({ ...clip, rewrites: undefined }));
  }

  /** Notes where a node is played, from the transforms that lead down to it from its parent. */
  #settle({ worlds }: ClipState, node: number, chain: readonly (readonly Transform[])[]): MatrixTrack {
    const world = (worlds.get(this.#parents[node]) as MatrixTrack).slice();
    for (const locals of chain) {
      for (const [frame, local] of locals.entries()) {
        const out = matrixAt(world, frame);
        multiplyAffine(out, out, compose(matrix, local));
      }
    }
    worlds.set(node, world);
    return world;
  }

  #mend(node: number, { reach, segment, restOffset }: NodeGoal): void {
    const { bound, flatten } = this.draft.settings;
    const fits = this.clips.map(
      ({ worlds }) =>
        new NodeFit(worlds.get(this.#parents[node]) as MatrixTrack, worlds.get(node) as MatrixTrack, reach),
    );
    const played = this.#mendDefault(node, fits, restOffset);
    let helpers: [stretch: number, unturn: number] | undefined;
    for (const [index, clip] of this.clips.entries()) {
      const [fit, current] = [fits[index], played[index]];
      const before = fit.errorOf(current);
      const nearest = before > bound ? fit.nearest(current) : current;
      let after = before > bound ? fit.errorOf(nearest) : before;
      const add = (target: number, paths: readonly TransformPath[], locals: readonly Transform[]): void => {
        for (const path of paths) {
          const values = Float32Array.from(locals.flatMap((local) => [...local[path]]));
          clip.rewrites.push({ node: target, path, values });
        }
      };
      if (after > bound && (flatten || segment)) {
        helpers ??= this.#addHelpers(node);
        const chain = fit.withShear(nearest);
        add(helpers[0], ["rotation", "scale"], chain[0]);
        add(helpers[1], ["rotation"], chain[1]);
        add(node, TRANSFORM_PATHS, chain[2]);
        after = fit.errorAt(this.#settle(clip, node, chain));
      } else {
        const helps =
          before > bound && (after <= Math.max(bound, MOST_ERROR_LEFT * before) || fit.errorOf(current, 0) > bound);
        const { locals, changed } = helps
          ? fit.withFewestChanges(nearest, current, bound)
          : { locals: current, changed: [] as TransformPath[] };
        // Some engines leave a channel as the last clip left it, so a new clip keys whatever the others do.
        const keysAll = clip.animation?.isNew && clip.moments[0].motion?.nodes.length;
        const paths = TRANSFORM_PATHS.filter(
          (path) => changed.includes(path) || (keysAll && this.#isKeyed(node, path)),
        );
        add(node, paths, locals);
        this.#settle(clip, node, [locals]);
        if (changed.length === 0) continue;
        after = fit.errorOf(locals);
      }
      clip.errorBefore = Math.max(clip.errorBefore, before);
      clip.errorAfter = Math.max(clip.errorAfter, after);
    }
  }

  /**
   * Mends the node's own transform, so that it is also right while no clip plays, and gives it as each clip plays it.
   * That is done where its rest has moved, or where it is off by the same matrix on every frame, as in the wrong place,
   * axes or unit. It is not done for a joint that is merely posed wrongly.
   */
  #mendDefault(node: number, fits: readonly NodeFit[], restOffset: Mat4 | undefined): Transform[][] {
    const { draft } = this;
    const played = (): Transform[][] => this.clips.map((clip) => this.#played(clip, node));
    const current = played();
    const isJoint = this.#joints.has(node);
    if (!restOffset && isJoint && this.#joints.has(this.#parents[node])) return current;
    const errors = fits.map((fit, clip) => fit.errorOf(current[clip]));
    const exact = fits[0].localAt(0)?.slice();
    if (!exact || errors.some((error) => error <= draft.settings.bound)) return current;

    const isAnimated = TRANSFORM_PATHS.some((path) => this.#isKeyed(node, path));
    const correction = restOffset ? inverseOf(restOffset) : product(exact, inverseOf(compose(matrix, current[0][0])));
    const onlyMoves = isSameMatrix(correction.slice().fill(0, 12, 15), IDENTITY, 1e-4);
    const isRelative = isAnimated || restOffset;
    const corrected = (local: Transform): Transform =>
      nearestTransform(createTransform(), isRelative ? product(correction, compose(matrix, local)) : exact);
    const after = Math.max(...fits.map((fit, clip) => fit.errorOf(current[clip].map(corrected))));
    if (!restOffset && ((isJoint && (onlyMoves || !isAnimated)) || !(after <= draft.settings.bound))) return current;
    this.#setRest(node, corrected(restOf(draft.json.nodes[node])));
    const name = draft.nameOf(node);
    const message = `Corrected the transform of the node ${quote(name)}.`;
    draft.record({ kind: "node", message, nodes: [name], error_before: Math.max(...errors), error_after: after });
    return played();
  }

  #setRest(node: number, rest: Transform): void {
    for (const file of this.draft.files) setRest(file.json.nodes[this.draft.nodeIn(file, node)], rest);
  }

  #addHelpers(node: number): [stretch: number, unturn: number] {
    const { draft } = this;
    const [stretch, unturn] = ["stretch", "unturn"].map((part) =>
      insertParent(draft.json, node, `${draft.nameOf(node)}.${part}`),
    );
    for (const file of draft.files.slice(1)) {
      for (const helper of [stretch, unturn]) insertParent(file.json, draft.nodeIn(file, node), draft.nameOf(helper));
    }
    return [stretch, unturn];
  }

  #write({ animation, action, seconds, rewrites, errorBefore, errorAfter }: ClipState): void {
    const { draft } = this;
    // glTF allows no animation without a channel, so an added clip that only holds the default pose keys one node.
    if (animation?.isNew && rewrites.length === 0) {
      const [node = 0] = this.goals.keys();
      const { location } = restOf(draft.json.nodes[node]);
      const values = new Float32Array(3 * seconds.length).map((_, at) => location[at % 3]);
      rewrites.push({ node, path: "location", values });
    }
    if (rewrites.length === 0) return;
    for (const { node, path, values } of rewrites) {
      if (animation) animation.setTransform(node, draft.nodeIn(animation.file, node), path, seconds, values);
      else this.#setRest(node, { ...restOf(draft.json.nodes[node]), [path]: Float64Array.from(values) });
    }
    const nodes = [...new Set(rewrites.map(({ node }) => draft.nameOf(node)))];
    const [name, tracks] = [quote(animation?.name ?? ""), counted(rewrites.length, "track")];
    const [kind, message]: [Change["kind"], string] = !animation
      ? ["node", `Corrected the pose of ${quoteAll(nodes, 3)}.`]
      : animation.isNew
        ? ["clip", `Added the clip ${name}, with ${tracks}.`]
        : ["tracks", `Wrote ${tracks} in ${name}, for ${quoteAll(nodes, 3)}.`];
    draft.record({ kind, message, action, nodes, error_before: errorBefore, error_after: errorAfter });
  }
}
