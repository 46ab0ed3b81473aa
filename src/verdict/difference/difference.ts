// From a pairing to what the export has, and what it should have, layer by layer. Each layer is worked out on demand.
import { vec3 } from "gl-matrix";
import { longestAxis } from "../../core/math/axes.js";
import { createVector } from "../../core/math/matrix.js";
import { createPose } from "../../core/model/frame.js";
import type { Moment } from "../../core/model/motion.js";
import { oncePer } from "../../core/model/once-per.js";
import { objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { clipFrameOf, type PairedClip } from "../pairing/clips/clip-frames.js";
import type { Pairing } from "../pairing/pairing.js";
import { spread, spreadFrames } from "../pairing/spread.js";
import { type Probe, Rests } from "./counterparts.js";
import type { ClipFrame, Keyable } from "./keys.js";
import { MeshDifference } from "./meshes.js";
import { NodeTree } from "./nodes.js";
import { holdsFrame, retimingOf } from "./time.js";

const MOST_PROBES = 16;
/** A clip is also read on the frames that were not compared, unless it has more than this many. */
const MOST_FRAMES_ADDED = 2000;

export class Difference {
  readonly tree: NodeTree;
  /** One for each exported mesh that has vertices of the source. */
  readonly meshes: readonly MeshDifference[];
  /** A few moments from all over the clips. */
  readonly probes: readonly Probe[];
  readonly rests: Rests;
  readonly source: Evaluator;
  /** Undefined for a clip whose timing is right. */
  readonly retimingOf = oncePer((clip: PairedClip) => retimingOf(this.pairing, clip));
  #keyables: Keyable[] | undefined;

  /** `worst` are moments at which a comparison found errors, and `rig` the source as that comparison played it. */
  constructor(
    readonly pairing: Pairing,
    worst: readonly Moment[] = [],
    rig: Rig = pairing.source.rig,
  ) {
    this.source = new Evaluator(rig);
    this.tree = new NodeTree(pairing);
    this.meshes = pairing.meshes
      .filter(({ pairs }) => pairs.length > 0)
      .map((paired) => new MeshDifference(pairing, this.tree, paired));
    const moments = [...spread(worst, MOST_PROBES), ...spread(pairing.moments, MOST_PROBES / 2).map(([each]) => each)];
    this.probes = moments.flatMap((moment) => {
      const { exported } = this.frameAt(moment);
      const [pose, played] = [createPose(rig), this.source.evaluate(moment)];
      pose.boneToArmature.data.set(played.boneToArmature.data);
      pose.objectToWorld.data.set(played.objectToWorld.data);
      return exported ? { pose, found: this.tree.play(exported).map((local) => local.slice()) } : [];
    });
    this.rests = new Rests(pairing, this.tree, this.meshes, this.probes);
  }

  /** The clip that a moment of the source is played by. Without one, it is the file's default pose. */
  clipAt({ motion }: Moment): PairedClip | undefined {
    return this.pairing.clips.find((clip) => clip.motion === motion);
  }

  /** A moment of the source, with the one at which the export really has it. */
  frameAt(source: Moment): ClipFrame {
    const paired = this.clipAt(source);
    if (!paired) return { source, exported: {} };
    const retiming = this.retimingOf(paired);
    const frame = clipFrameOf(retiming ?? paired, source.frame ?? 0);
    return { source, exported: retiming && !holdsFrame(paired, frame) ? undefined : { motion: paired.clip, frame } };
  }

  /** The compared frames of a clip. A few of them could not show how a track differs, so the others are added. */
  framesOf({ motion, frames, lost }: PairedClip): ClipFrame[] {
    const { firstFrame, lastFrame } = motion;
    const adds = !lost && lastFrame - firstFrame < MOST_FRAMES_ADDED && this.source.rig.unmodelled.length === 0;
    const first = frames.length > 1 && !frames.some(Number.isInteger) ? firstFrame : Math.ceil(firstFrame);
    const all = new Set([...frames, ...(adds && first <= lastFrame ? spreadFrames(first, lastFrame, Infinity) : [])]);
    return [...all].sort((a, b) => a - b).map((frame) => this.frameAt({ motion, frame }));
  }

  /** For each node, how far in the world the vertices that it or its children move lie from it. 0 if nothing shows it. */
  #reaches(): Float64Array {
    const { tree, rests, pairing } = this;
    const { exported, roles, tolerances } = pairing;
    const reaches = Float64Array.from(tree.parents, (_, node) => {
      const counterpart = tree.counterparts[node];
      return counterpart && (counterpart.kind === "object" || roles[counterpart.index] !== "control")
        ? tolerances.rotationRadius
        : 0;
    });
    const origins = rests.wanted.map((matrix) => matrix.subarray(12, 15));
    const point = createVector();
    const extend = (node: number, beyond: number, from: vec3): void => {
      if (node !== NONE) reaches[node] = Math.max(reaches[node], beyond + vec3.distance(from, origins[node]));
    };
    for (const { mesh, toWorld } of this.meshes.map(({ paired }) => paired)) {
      const { positions, weights, groupBones } = mesh;
      for (const vertex of spreadFrames(0, mesh.vertexCount - 1, 2000)) {
        vec3.transformMat4(point, positions.subarray(3 * vertex, 3 * vertex + 3), toWorld);
        if (!mesh.modifier) extend(objectNode(exported.rig.skeleton, mesh.object), 0, point);
        for (let i = weights.offsets[vertex]; mesh.modifier && i < weights.offsets[vertex + 1]; i++)
          if (weights.values[i] > 0.05) extend(groupBones[weights.groups[i]], 0, point);
      }
    }
    for (const node of tree.order.toReversed())
      if (reaches[node] > 0) extend(tree.parents[node], reaches[node], origins[node]);
    return reaches.map((reach) => Math.min(reach, Math.max(tolerances.size, tolerances.rotationRadius)));
  }

  /** The nodes that stand for something that shows, parents first, then the morph weights. */
  get keyables(): readonly Keyable[] {
    if (this.#keyables) return this.#keyables;
    const { skeleton, objects } = this.pairing.source.rig;
    const reaches = this.#reaches();
    const nodes = this.tree.order.flatMap((node): Keyable[] => {
      const counterpart = this.tree.counterparts[node];
      if (!counterpart || reaches[node] === 0) return [];
      const { kind, index } = counterpart;
      const { name } = (kind === "bone" ? skeleton.bones : objects)[index];
      return [{ kind, name, node, reach: reaches[node] / (longestAxis(this.rests.wanted[node]) || 1) }];
    });
    const weights = this.pairing.shapeKeys.flatMap(({ key, target, reach }): Keyable[] =>
      target ? [{ kind: "shape_key", name: key.name, node: NONE, reach, shapeKey: { key, target } }] : [],
    );
    this.#keyables = [...nodes, ...weights];
    return this.#keyables;
  }
}
