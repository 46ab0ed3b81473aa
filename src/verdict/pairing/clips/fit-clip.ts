// Of the ways in which an action may rightly become a clip, finds the one that the exporter took.

import { groupBy, sumOf } from "../../../core/math/lists.js";
import { nodeOfSlot } from "../../../core/model/channels.js";
import type { Action, Motion } from "../../../core/model/motion.js";
import { combineActions } from "../../../runtime/animation/combine.js";
import { spreadFrames } from "../spread.js";
import { largestDistance, type MarkerPair, markerDistance } from "./markers.js";
import type { ChannelValues, SourceActions } from "./source-actions.js";

/** One way to read a clip. */
export interface ClipFit {
  /** The motion that the clip is of, then any that were merged into it. */
  readonly motions: readonly Motion[];
  readonly unkeyed?: ChannelValues;
  /** Whether drivers and constrained objects too saw the unkeyed channels at rest. */
  readonly fromRest?: boolean;
  /** The clip's frame is the action's times the rate, plus this. */
  readonly offset: number;
}

export interface ScoredFit extends ClipFit {
  /** For each marker, the sum of its distances over the frames that were tried. */
  readonly errors: Float64Array;
  readonly worst: number;
}

export interface FitSettings {
  readonly actions: SourceActions;
  readonly markers: MarkerPair;
  readonly tolerance: number;
  /** The export's frames to each of the source's. */
  readonly rate: number;
  /** Set where the user gave the time offset. */
  readonly offset: number | undefined;
}

export const totalOf = ({ errors }: ScoredFit): number => errors.reduce((sum, error) => sum + error, 0);

/** What the source plays for a fit. */
export function playedMotion({ motions, unkeyed, fromRest }: ClipFit): Motion {
  const withRest = (motion: Motion): Motion[] =>
    fromRest && motion.kind === "action" && motion.fromRest ? [motion.fromRest, motion] : [motion];
  const parts = motions.flatMap(withRest);
  const whole = parts.length > 1 ? combineActions(parts as Action[]) : parts[0];
  if (!unkeyed?.size) return whole;
  const keyed = new Set(whole.kind === "action" ? whole.slots : []);
  return { ...whole, unkeyed: new Map([...unkeyed].filter(([slot]) => !keyed.has(slot))) };
}

const FRAMES_TRIED = 7;
const FRAMES_SEARCHED = 600;
const MOST_NODES_TRIED = 64;

export class ClipFitter {
  /** The export's markers, by the clip's frame. */
  readonly #probes = new Map<number, Float64Array>();

  /** Without a clip, it fits the export's default pose. */
  constructor(
    private readonly clip: Motion | undefined,
    private readonly settings: FitSettings,
  ) {
    const { firstFrame = 0, lastFrame = 0 } = clip ?? {};
    for (const frame of spreadFrames(firstFrame, lastFrame, FRAMES_TRIED, settings.rate)) this.#probe(frame);
  }

  #markersAt(frame: number): Float64Array {
    const { clip, settings } = this;
    return this.#probes.get(frame) ?? settings.markers.exported.at(clip ? { motion: clip, frame } : {});
  }

  #probe(frame: number): void {
    this.#probes.set(frame, this.#markersAt(frame));
  }

  score(fit: ClipFit): ScoredFit {
    const { markers, rate } = this.settings;
    const motion = playedMotion(fit);
    let errors: Float64Array | undefined;
    let worst = 0;
    for (const [frame, theirs] of this.#probes) {
      const ours = markers.source.at({ motion, frame: (frame - fit.offset) / rate });
      errors ??= new Float64Array(ours.length / 3);
      for (let marker = 0; marker < errors.length; marker++) {
        const distance = markerDistance(ours, theirs, marker);
        errors[marker] += distance;
        worst = Math.max(worst, distance);
      }
    }
    return { ...fit, errors: errors as Float64Array, worst };
  }

  /** The trial, if it halves the error of the markers it changes. A smaller gain may be chance, and would hide a fault. */
  #better(best: ScoredFit, trial: ClipFit): ScoredFit {
    const { tolerance } = this.settings;
    if (best.worst <= tolerance / 100) return best;
    const scored = this.score(trial);
    let [before, after] = [0, 0];
    for (const [marker, error] of scored.errors.entries()) {
      if (Math.abs(error - best.errors[marker]) <= tolerance / 100) continue;
      before += best.errors[marker];
      after += error;
    }
    return after < before / 2 ? scored : best;
  }

  /** Where the motions may lie in the clip, the likeliest first. */
  #offsetsFor(motions: readonly Motion[]): number[] {
    const { actions, rate, offset } = this.settings;
    if (offset !== undefined || !this.clip) return [offset ?? 0];
    const ranges = motions.map((motion) => actions.rangeOf(motion));
    const [first, last] = [Math.min(...ranges.map(([start]) => start)), Math.max(...ranges.map(([, end]) => end))];
    const { firstFrame, lastFrame } = this.clip;
    const atStart = [Math.trunc(first), first, Math.floor(first)].map((frame) => firstFrame - frame * rate);
    const isAsLong = Math.abs((lastFrame - firstFrame) / rate - (last - first)) < 1;
    const offsets = [...(isAsLong ? [atStart[0], 0] : [0]), ...atStart, lastFrame - last * rate];
    return [...new Set(offsets.map((each) => (Math.abs(each) < 1e-3 ? 0 : each)))];
  }

  #withTime(fit: ScoredFit): ScoredFit {
    const others = this.#offsetsFor(fit.motions).filter((offset) => offset !== fit.offset);
    return others.reduce((best, offset) => this.#better(best, { ...fit, offset }), fit);
  }

  #withUnkeyed(fit: ScoredFit): ScoredFit {
    const { actions, tolerance } = this.settings;
    if (fit.motions[0].kind === "clip" && this.clip) return fit;
    const choices = actions.unkeyedChoices.filter(({ size }) => size > 0);
    let whole = fit;
    for (const unkeyed of [...choices, undefined]) {
      if (unkeyed === whole.unkeyed || whole.worst <= tolerance / 100) continue;
      // Each of these is right, so the nearest is taken even where other faults are larger.
      const trial = this.score({ ...whole, unkeyed });
      if (totalOf(trial) < totalOf(whole) - tolerance / 100) whole = trial;
    }
    if (fit.motions.some((motion) => motion.kind === "action" && motion.fromRest)) {
      for (const unkeyed of choices) whole = this.#better(whole, { ...whole, unkeyed, fromRest: true });
    }
    if (whole.worst <= tolerance) return whole;

    // Some bones may have been reset and others not. That is believed only if it explains the clip.
    const played = playedMotion({ ...fit, unkeyed: choices[0] }).unkeyed ?? new Map<number, number>();
    const byNode = groupBy(played, ([slot]) => nodeOfSlot(slot));
    if (byNode.size < 2 || byNode.size > MOST_NODES_TRIED) return whole;
    let mixed = whole;
    for (const [, entries] of [...byNode].sort(([a], [b]) => a - b)) {
      const unkeyed = new Map(mixed.unkeyed);
      for (const [slot, value] of entries) if (!unkeyed.delete(slot)) unkeyed.set(slot, value);
      const trial = this.score({ ...mixed, unkeyed });
      if (totalOf(trial) < totalOf(mixed)) mixed = trial;
    }
    return mixed.worst <= tolerance ? mixed : whole;
  }

  /** A merged action may show for only a few frames, so the frames that differ most are added to those tried. */
  #withWorstFrames(fit: ScoredFit): ScoredFit {
    const { clip } = this;
    const { markers, rate } = this.settings;
    if (!clip) return fit;
    const motion = playedMotion(fit);
    const worst = new Map<number, { frame: number; distance: number }>();
    for (const frame of spreadFrames(clip.firstFrame, clip.lastFrame, FRAMES_SEARCHED, rate)) {
      const ours = markers.source.at({ motion, frame: (frame - fit.offset) / rate });
      const theirs = this.#markersAt(frame);
      for (let marker = 0; 3 * marker < ours.length; marker++) {
        const distance = markerDistance(ours, theirs, marker);
        if (distance > (worst.get(marker)?.distance ?? this.settings.tolerance)) worst.set(marker, { frame, distance });
      }
    }
    const frames = new Set([...worst.values()].sort((a, b) => b.distance - a.distance).map(({ frame }) => frame));
    for (const frame of [...frames].slice(0, 2 * FRAMES_TRIED)) this.#probe(frame);
    return this.score(fit);
  }

  #withMerged(fit: ScoredFit, named: readonly Motion[]): ScoredFit {
    const { actions } = this.settings;
    const rank = (motion: Motion): number => (named.includes(motion) ? 0 : actions.isActive(motion) ? 1 : 2);
    const companions = this.clip ? actions.companionsOf(fit.motions).sort((a, b) => rank(a) - rank(b)) : [];
    const scene = actions.all.find((motion) => actions.entryOf(motion)?.kind === "SCENE");
    const mayBeScene = this.clip && scene && actions.isActive(fit.motions[0]);
    if (companions.length === 0 && !mayBeScene) return fit;
    let best = this.#withWorstFrames(fit);
    for (const added of companions) {
      // It takes the place of any action that was added for the same owner.
      const others = best.motions.slice(1).filter((motion) => actions.companionsOf([motion]).includes(added));
      const motions = [fit.motions[0], ...others, added];
      for (const offset of new Set([best.offset, this.#offsetsFor(motions)[0]]))
        best = this.#better(best, { ...best, motions, offset });
    }
    return mayBeScene ? this.#better(best, { ...best, motions: [fit.motions[0], scene].toReversed() }) : best;
  }

  /** The best reading of the clip as one of the candidates. The earlier wins unless a later one is clearly better. */
  fit(candidates: readonly Motion[]): ScoredFit {
    const { actions, rate } = this.settings;
    // A clip may be much longer than its action, so the action's own frames are tried too.
    for (const offset of this.clip ? this.#offsetsFor([candidates[0]]).slice(0, 2) : []) {
      const { firstFrame, lastFrame } = this.clip as Motion;
      const [first, last] = actions.rangeOf(candidates[0]).map((frame) => Math.round(frame) * rate + offset);
      for (const frame of spreadFrames(Math.max(first, firstFrame), Math.min(last, lastFrame), FRAMES_TRIED, rate)) {
        if (frame <= lastFrame) this.#probe(frame);
      }
    }
    const fitOne = (motion: Motion): ClipFit => {
      const timed = this.#withTime(this.score({ motions: [motion], offset: this.#offsetsFor([motion])[0] }));
      const merged = this.#withMerged(this.#withTime(this.#withUnkeyed(timed)), candidates);
      return merged.motions.length > 1 ? this.#withUnkeyed(this.#withTime(merged)) : merged;
    };
    let best = this.score(fitOne(candidates[0]));
    for (const motion of candidates.slice(1)) {
      if (best.worst <= this.settings.tolerance) break;
      const trial = fitOne(motion);
      best = this.#better(this.score(best), trial);
    }
    return best;
  }

  /** How far the clip's first frames are from the motion's, roughly. It only ranks motions. */
  roughDistance(starts: readonly (readonly [frames: number, markers: Float64Array])[]): number {
    const [first, { rate }] = [this.clip?.firstFrame ?? 0, this.settings];
    return sumOf(starts, ([frames, ours]) => largestDistance(ours, this.#markersAt(first + frames * rate)));
  }
}
