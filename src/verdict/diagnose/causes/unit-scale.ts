import { figure } from "../../../core/issues/wording.js";
import { determinant, type Mat4, scaling } from "../../../core/math/matrix.js";
import { placeOf } from "../../../core/math/signed-axes.js";
import type { CauseDetector } from "../detector.js";
import { type Mistake, saying } from "../mistakes/mistake.js";
import { NO_KINDS, undoSystemChange, type ValueKind } from "../mistakes/reference-edits.js";
import type { HypothesisResult } from "../search/hypothesis-result.js";

const RATIOS: [factor: number, small: string, large: string][] = [
  [100, "centimetres", "metres"],
  [1000, "millimetres", "metres"],
  [10, "millimetres", "centimetres"],
  [1 / 0.0254, "inches", "metres"],
  [1 / 0.3048, "feet", "metres"],
  [1 / 0.01905, "Source units", "metres"],
  [2.54, "centimetres", "inches"],
];

const KNOWN = new Map(
  RATIOS.flatMap(([factor, small, large]): [number, string][] => [
    [factor, `${small} for ${large}`],
    [1 / factor, `${large} for ${small}`],
  ]),
);

export const KNOWN_UNIT_RATIOS = [...KNOWN.keys()];

function scaledBy(factor: number, conjugates: boolean, unchanged: ReadonlySet<ValueKind>): Mistake {
  const change = scaling(factor);
  const units = KNOWN.has(factor) ? `, as with ${KNOWN.get(factor)}` : "";
  return {
    undo: undoSystemChange({ change, conjugates, turnsNormals: false }, unchanged),
    describe: saying(`Lengths are ${figure(factor)} times the rig's${units}.`, {
      factor: Number(factor.toPrecision(6)),
    }),
  };
}

/** Distances from the origin do not depend on the axes. An unknown factor needs several places to agree on it. */
function factorOf({ wrongValues, samples }: HypothesisResult): number | undefined {
  const lengths = wrongValues
    .map(({ ours, theirs }) => [Math.hypot(...placeOf(ours)), Math.hypot(...placeOf(theirs))])
    .filter(([ours]) => ours > 10 * samples.tolerance);
  const total = (side: number): number => lengths.reduce((sum, pair) => sum + pair[side], 0);
  const mean = total(1) / total(0);
  const isNear = (factor: number, share: number): boolean => Math.abs(Math.log(factor / mean)) < share;
  const places = new Set(lengths.map(([ours]) => ours.toPrecision(3))).size;
  const isAgreed = places >= 3 && lengths.every(([ours, theirs]) => isNear(theirs / ours, 1e-3));
  const known = KNOWN_UNIT_RATIOS.find((factor) => isNear(factor, isAgreed ? 5e-6 : 0.12));
  return known ?? (isAgreed && !isNear(1, 2e-3) ? mean : undefined);
}

/** Whether only the translations are scaled, or the axes too. The misfit cannot tell while the axes are also turned. */
function formsFor({ wrongValues }: HypothesisResult, factor: number): boolean[] {
  const wrong = wrongValues.find(({ kind }) => kind === "matrix" || kind === "matrix_world" || kind === "object");
  const growth = wrong ? Math.cbrt(Math.abs(determinant(wrong.theirs as Mat4) / determinant(wrong.ours as Mat4))) : 0;
  if (!(growth > 0 && growth < Infinity)) return [true, false];
  return [Math.abs(Math.log(growth)) < Math.abs(Math.log(growth / factor))];
}

export const unitScale: CauseDetector = {
  code: "UNIT_SCALE",
  // Bounds alone give nothing to fit.
  propose: ({ result }) =>
    result.wrongValues.length > 0
      ? []
      : KNOWN_UNIT_RATIOS.map((factor) => ({ ...scaledBy(factor, true, NO_KINDS), rare: true })),
  infer(result) {
    const factor = factorOf(result);
    if (factor === undefined) return [];
    const unchanged = result.rightKinds;
    return formsFor(result, factor).map((conjugates) => scaledBy(factor, conjugates, unchanged));
  },
};
