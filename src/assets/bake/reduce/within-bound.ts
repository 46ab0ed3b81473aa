// Makes a scene small, and proves by playing it that it is still within a bound.

import { lengthText } from "../../../core/issues/lengths.js";
import { axisLength } from "../../../core/math/axes.js";
import type { Baking, Measured } from "../baking.js";
import { quantizeRotations, quantizeWeights } from "../rounding.js";
import type { BakedScene } from "../scene.js";
import { KeyReducer } from "./key-reducer.js";

/** The shares of the budget to try. The first leaves room for the float32 arithmetic of a player. */
const ATTEMPTS = [0.99, 0.8, 0.4];
/** A proof from the joints leaves out the rounding of vertices, so it needs that room too. */
const PROVEN_SHARE = 0.995;

const quantized = (scene: BakedScene): BakedScene => ({
  ...quantizeWeights(scene),
  clips: scene.clips.map(quantizeRotations),
});

/** Quantizes as much as the bound allows: everything, or the weights alone, or nothing. */
export function quantizeWithin(baking: Baking, plain: Measured, bound = Infinity): Measured {
  const limit = plain.error > bound ? plain.error + bound : bound;
  const whole = baking.measure(quantized(plain.scene));
  if (whole.error <= limit) return whole;
  const weightsAlone = baking.measure(quantizeWeights(plain.scene));
  const [kept, what] = weightsAlone.error <= limit ? [weightsAlone, "Rotations"] : [plain, "Rotations and weights"];
  const message = `${what} stay in float32: in 16 bits the error would be ${lengthText(whole.error, baking.tolerances.unit)}, which is over max_error.`;
  baking.issues.add("FIELD_IGNORED", message, { error: whole.error, tolerance: bound });
  return kept;
}

/**
 * Drops keys. On each frame they may cost what the bake has left of the bound. A clip that is over the bound with
 * every key cannot be brought within it, and its keys may cost the whole bound.
 */
export function dropKeys(baking: Baking, dense: Measured, bound: number, bytesATimeAccessor: number): Measured {
  const { scene } = dense;
  const unit = axisLength(scene.sourceToScene, 0);
  const reducer = new KeyReducer(scene, unit * baking.tolerances.rotationRadius, bytesATimeAccessor);
  const spent = baking.byClip(dense.cost.errors);
  const limits = spent.map((errors) => {
    const isOver = errors.some((error) => error > bound);
    return errors.map((error) => (isOver ? error + bound : bound));
  });

  let result = dense;
  let open = scene.clips.map(() => true);
  for (let attempt = 0; open.includes(true); attempt++) {
    const clips = scene.clips.map((clip, index) => {
      if (!open[index]) return result.scene.clips[index];
      if (attempt === ATTEMPTS.length) return clip;
      const budgets = limits[index].map((limit, frame) => unit * ATTEMPTS[attempt] * (limit - spent[index][frame]));
      baking.progress?.("Dropping keys", index + 1, scene.clips.length);
      return reducer.reduce(clip, budgets);
    });
    result = baking.measure({ ...scene, clips }, PROVEN_SHARE * bound);
    open = baking
      .byClip(result.cost.errors)
      .map((errors, index) => attempt < ATTEMPTS.length && errors.some((error, frame) => error > limits[index][frame]));
  }
  return result;
}
