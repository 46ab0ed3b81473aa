// What `export` and `simplify` share: a bake, and the measuring of each scene that is made from it.

import type { Limits } from "../../../schemas/limits.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import { totalVertices } from "../../core/model/mesh.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import type { Rig } from "../../core/model/rig.js";
import { type Cost, type Edited, measureCost, worstOf } from "../../runtime/compare/meter.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import { ShownEvaluator } from "../../runtime/evaluate/player.js";
import type { LoadedRig } from "../document/load.js";
import { type BakeResult, bake } from "./bake.js";
import { completeClips } from "./complete-clips.js";
import { type Losses, reportBakeLosses, reportLoss } from "./losses.js";
import { momentsOfPlans, spread } from "./plans.js";
import { playScene } from "./play-scene.js";
import type { BakedScene } from "./scene.js";
import type { BakeSettings, ClipPlan } from "./settings.js";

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
