// The step that `export`, `repair` and `simplify` share: weights within an engine's limits, then correctives for the rest.

import type { EngineProfile } from "../../../../schemas/targets.js";
import { reserveMemory } from "../../../core/model/memory.js";
import type { Progress } from "../../../core/model/progress.js";
import type { JointWeights } from "../scene.js";
import { editWeights, type Influence, influencesOf, packWeights } from "../weights.js";
import { type Correctives, fitCorrectives } from "./correctives.js";
import { fitWeights } from "./fit-weights.js";
import { bySeam, largest, SkinSurface, type SkinToFit } from "./surface.js";
import { skinErrors } from "./target-table.js";
import type { CorrectiveTarget } from "./unit-weights.js";

export interface SkinSettings extends Pick<EngineProfile, "maxInfluences" | "leastWeight"> {
  /** The distance to stay within, and the rig's size. */
  readonly bound: number;
  readonly size: number;
  readonly maxMorphs: number;
  readonly frameCount: number;
  readonly progress: Progress | undefined;
}

export interface FittedSkin {
  readonly weights: JointWeights;
  /** The mesh's largest error with the weights that it had, and with the new ones. */
  readonly errorBefore: number;
  readonly error: number;
  /** The correctives that move this mesh, each with its weight on every frame. */
  readonly targets: readonly (CorrectiveTarget & { readonly weights: Float32Array })[];
}

export interface FittedSurface<Skin> {
  readonly skins: ReadonlyMap<Skin, FittedSkin>;
  /** The largest error with no correctives, with a few, and so on. The last is the error that is left. */
  readonly curve: Correctives["curve"];
}

/** A fit aims at this share of the bound. The rest is for float32, in the file and in the engine. */
export const FIT_SHARE = 0.9;
/** A corrective's offsets and normals are held as fitted, as scaled, as written and as read again. */
const BYTES_A_CORRECTED_VERTEX = 150;

/** Fits one surface after another, so that the caller can write each and let it go. */
export function* fitSkins<Skin extends SkinToFit>(
  skins: readonly Skin[],
  settings: SkinSettings,
): Generator<FittedSurface<Skin>> {
  const { bound, maxMorphs, frameCount, leastWeight } = settings;
  for (const group of bySeam(skins, settings.size)) {
    const surface = new SkinSurface(group, frameCount);
    const hasCurrent = group.some(({ current }) => current);
    const current = hasCurrent ? surface.joined((skin) => skin.current ?? skin.painted) : undefined;
    const painted = surface.joined((skin) => skin.painted);
    let { weights, errors, errorsBefore } = fitWeights(surface, painted, { ...settings, current });
    if (leastWeight > 0) {
      weights = editWeights(weights, (list) => list.filter(([, weight], rank) => rank === 0 || weight >= leastWeight));
      errors = skinErrors(surface, weights);
    }
    const needsSome = maxMorphs > 0 && largest(errors) > bound;
    const bytes = BYTES_A_CORRECTED_VERTEX * surface.vertexCount * Math.min(maxMorphs, frameCount + 1);
    if (needsSome) reserveMemory("Fitting correctives", bytes);
    const shaded = needsSome && group.some(({ normals }) => normals) ? surface.shaded() : undefined;
    const correctives = fitCorrectives(surface, weights, { ...settings, errors, surface: shaded });

    const fitted = surface.members.map(({ skin, first, count, joints }): [Skin, FittedSkin] => {
      const own = new Map(Array.from(joints, ([joint, place]) => [place, joint]));
      const ownOf = (vertex: number): Influence[] =>
        influencesOf(weights, first + vertex).map(([place, weight]) => [own.get(place) as number, weight]);
      const partOf = (all: Float32Array): Float32Array => all.subarray(3 * first, 3 * (first + count));
      const targets = correctives.targets.map(({ offsets, normalOffsets }, index, { length }) => ({
        offsets: partOf(offsets),
        normalOffsets: skin.normals && normalOffsets && partOf(normalOffsets),
        weights: new Float32Array(frameCount).map((_, frame) => correctives.weights[frame * length + index]),
      }));
      const [errorBefore, error] = [errorsBefore, errors].map((all) => largest(all.subarray(first, first + count)));
      const used = targets.filter(({ offsets }) => offsets.some(Boolean));
      return [skin as Skin, { weights: packWeights(count, Infinity, ownOf), errorBefore, error, targets: used }];
    });
    yield { skins: new Map(fitted), curve: correctives.curve };
  }
}

/** For each number of correctives, the largest error that any surface has with at most so many. */
export function worstCurve(curves: readonly Correctives["curve"][]): Correctives["curve"] {
  const counts = [...new Set(curves.flat().map(({ morphs }) => morphs))].sort((a, b) => a - b);
  return counts.map((most) => ({
    morphs: most,
    error: Math.max(...curves.map((curve) => curve.findLast(({ morphs }) => morphs <= most)?.error ?? 0)),
  }));
}
