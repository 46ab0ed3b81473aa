// A value over time: a property, or something that is worked out from several.
import type { FbxCurve } from "./curve.js";

export interface Signal {
  /** The curves that it depends on. Without any it is constant. */
  readonly curves: readonly FbxCurve[];
  /** Whether it is a straight line wherever all its curves are. */
  readonly isLinear: boolean;
  /** The result is overwritten by the next call. */
  at(seconds: number): Float64Array;
}

export function constant(values: ArrayLike<number>): Signal {
  const value = Float64Array.from(values);
  return { curves: [], isLinear: true, at: () => value };
}

export const isAlways = (signal: Signal, value: number): boolean =>
  signal.curves.length === 0 && signal.at(0).every((each) => each === value);

/** A signal of `size` numbers that `compute` makes from the inputs' values. */
export function derived(
  size: number,
  inputs: readonly Signal[],
  compute: (out: Float64Array, values: readonly Float64Array[]) => void,
  isLinear = false,
): Signal {
  const out = new Float64Array(size);
  const values: Float64Array[] = [];
  const at = (seconds: number): Float64Array => {
    for (let i = 0; i < inputs.length; i++) values[i] = inputs[i].at(seconds);
    compute(out, values);
    return out;
  };
  const curves = [...new Set(inputs.flatMap((input) => input.curves))];
  if (curves.length === 0) return constant(at(0));
  return { curves, isLinear: isLinear && inputs.every((input) => input.isLinear), at };
}

/** The product of two vectors, axis by axis. */
export function scaledBy(signal: Signal, factors: Signal): Signal {
  if (isAlways(factors, 1)) return signal;
  const multiply = (out: Float64Array, [a, b]: readonly Float64Array[]): void => {
    for (let axis = 0; axis < 3; axis++) out[axis] = a[axis] * b[axis];
  };
  return derived(3, [signal, factors], multiply, signal.curves.length === 0 || factors.curves.length === 0);
}
