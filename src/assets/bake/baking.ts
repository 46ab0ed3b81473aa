// What `export` and `simplify` share: a bake, and the measuring of each scene that is made from it.

import type { Limits } from "../../../schemas/limits.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import { boundsOf } from "../../core/math/bounds.js";
import { inverseOf, transformPoints } from "../../core/math/matrix.js";
import { totalVertices } from "../../core/model/mesh.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import { objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { type Cost, type Edited, editedInPlace, measureCost, worstOf } from "../../runtime/compare/meter.js";
import type { Counterpart } from "../../runtime/compare/node-meter.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import { ShownEvaluator } from "../../runtime/evaluate/player.js";
import { type LoadedRig, recompile } from "../document/load.js";
import { type BakeResult, bake } from "./bake.js";
import { completeClips } from "./complete-clips.js";
import { sceneDocument } from "./document.js";
import { type Losses, reportBakeLosses, reportLoss } from "./losses.js";
import { boxesOf } from "./node-boxes.js";
import { momentsOfPlans, spread } from "./plans.js";
import type { BakedScene } from "./scene.js";
import type { BakeSettings, ClipPlan } from "./settings.js";

/** The limits are on what a user sends. A bake adds joints to that. */
export const withRoomForJoints = (limits: Limits): Limits => ({ ...limits, bones: Infinity });

/** Each node's box, in its source's space. The neutral joint has no source, but shares the armature's matrix and box. */
function sourceBoxes(scene: BakedScene): Float64Array[] {
  const boxes = boxesOf(scene);
  for (const [node, { sourceToNode }] of scene.nodes.entries())
    transformPoints(boxes[node], boxes[node], inverseOf(sourceToNode));
  for (const [node, { source, parent }] of scene.nodes.entries()) {
    if (source !== NONE || parent === NONE || parent !== scene.armature) continue;
    const { min, max } = boundsOf([...boxes[node], ...boxes[parent]]);
    boxes[parent].set([...min, ...max]);
  }
  return boxes;
}

/** A scene, compiled from its document as any rig is, and so played by nothing that had a part in making it. */
export function playScene(source: Rig, scene: BakedScene, plans: readonly ClipPlan[], limits: Limits): Edited {
  const document = { ...sceneDocument(scene), blender_version: source.document.blender_version };
  const result = recompile(document, withRoomForJoints(limits));
  const objects = new Map(result.objects.map(({ name }, object) => [name, objectNode(result.skeleton, object)]));
  let joints = 0;
  const sameSkins = scene.meshes.map(({ skinsAsSource }) => skinsAsSource);
  const boxes = sameSkins.includes(true) ? sourceBoxes(scene) : [];
  const nodes = scene.nodes.flatMap(({ name, isJoint, source, sourceToNode }, index): Counterpart[] => {
    const node = isJoint ? result.skeleton.inDocumentOrder[joints++] : (objects.get(name) as number);
    return source === NONE ? [] : [{ source, result: node, sourceToResult: sourceToNode, box: boxes[index] }];
  });
  const edited = editedInPlace(result, scene.sourceToScene, nodes);
  const shifts = new Map(plans.map(({ motion, shift }) => [motion, shift]));
  const momentFor = ({ motion, frame = 0 }: Moment): Moment =>
    motion ? edited.momentFor({ motion, frame: frame + (shifts.get(motion) ?? 0) }) : {};
  return { ...edited, momentFor, sameSkins };
}

export interface Measured {
  readonly scene: BakedScene;
  readonly edited: Edited;
  readonly cost: Cost;
  /** The largest error of any vertex, bone or object. */
  readonly error: number;
}

type Style = Omit<BakeSettings, "size" | "tolerance">;

/** Work that only describes or estimates plays this many vertices at most, counting a bone as 30, over all its poses. */
const SAMPLE_WORK = 2e7;
const LEAST_SAMPLE = 32;

export class Baking {
  readonly rig: Rig;
  readonly issues: IssueList;
  /** The document's own pose if it counts, then every frame of every clip. */
  readonly moments: readonly Moment[];
  /** How many poses a sample of the moments has. */
  readonly sampleSize: number;
  readonly #source: ShownEvaluator;
  readonly #settings: BakeSettings;

  constructor(
    readonly loaded: LoadedRig,
    readonly plans: readonly ClipPlan[],
    style: Style,
    readonly tolerances: Tolerances,
    readonly limits: Limits,
    readonly progress?: Progress,
  ) {
    const { rig } = loaded;
    this.rig = rig;
    this.issues = loaded.issues;
    this.moments = momentsOfPlans(plans, style.keepsPose);
    this.sampleSize = Math.max(
      LEAST_SAMPLE,
      Math.ceil(SAMPLE_WORK / (1 + totalVertices(rig.meshes) + 30 * rig.skeleton.count)),
    );
    this.#source = new ShownEvaluator(rig);
    this.#settings = { ...style, size: tolerances.size, tolerance: tolerances.tolerance };
  }

  bake(change: Partial<Style> = {}): BakeResult {
    return bake(this.rig, this.plans, { ...this.#settings, ...change }, this.limits, this.progress);
  }

  /** Plays the scene beside the rig, at every moment. */
  measure(scene: BakedScene, provenWithin?: number): Measured {
    const edited = this.#play(scene);
    const cost = measureCost(this.#source, edited, this.moments, this.tolerances, {
      provenWithin,
      progress: this.progress,
    });
    return { scene, edited, cost, error: cost.errors.reduce((a, b) => Math.max(a, b), 0) };
  }

  /** Each clip's part of a list that has a number for each moment. */
  byClip<List extends Float32Array | Float64Array>(values: List): List[] {
    let end = Number(this.#settings.keepsPose);
    return this.plans.map(({ moments }) => {
      end += moments.length;
      return values.subarray(end - moments.length, end) as List;
    });
  }

  /** Where to look for the causes of an error: at every moment, or in a large rig, at the worst and at some others. */
  lossesAt({ cost: { errors } }: Measured): Losses {
    const { rig, tolerances, issues, sampleSize } = this;
    const all = [...errors.keys()];
    const worst = all.toSorted((a, b) => errors[b] - errors[a]).slice(0, sampleSize / 2);
    const chosen = new Set([...worst, ...spread(all, sampleSize / 2)]);
    const moments = all.length <= sampleSize ? this.moments : this.moments.filter((_, index) => chosen.has(index));
    return { rig, moments, tolerances, issues };
  }

  /** Says why a bake, as it came, differs from the rig. */
  explain(baked: BakeResult, losses: Losses): void {
    reportBakeLosses(losses, baked, this.#play(baked.scene), this.#settings);
  }

  /** Says what one step cost, between two scenes in the rig's own coordinate system. */
  explainStep(before: BakedScene, after: BakedScene, losses: Losses, what: string, remedy: string): void {
    const { player, momentFor } = this.#play(before);
    const asBefore = {
      rig: player.rig,
      state: player.state,
      pose: player.pose,
      evaluate: (moment: Moment) => player.evaluate(momentFor(moment)),
      skin: player.skin.bind(player),
    };
    const edited = { ...this.#play(after), nodes: [], sameSkins: undefined };
    reportLoss(losses, worstOf(measureCost(asBefore, edited, losses.moments, this.tolerances).ofMeshes), what, remedy);
  }

  #play(scene: BakedScene): Edited {
    return playScene(this.rig, completeClips(scene), this.plans, this.limits);
  }
}
