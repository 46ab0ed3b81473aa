// Small documents whose results can be worked by hand.
import { expect } from "vitest";
import { Refusal } from "../../src/index.js";

export const translation = (x: number, y: number, z: number) => [
  [1, 0, 0, x],
  [0, 1, 0, y],
  [0, 0, 1, z],
  [0, 0, 0, 1],
];

/** A bone of length 1 along Y, with its head at `y`. */
export const boneAt = (name: string, y: number, more: object = {}): any => ({
  name,
  matrix_local: translation(0, y, 0),
  length: 1,
  ...more,
});

/** "Root", "Mid" and "Tip", end to end along Y. */
export const threeBones = (root: object = {}, mid: object = {}, tip: object = {}) => [
  boneAt("Root", 0, root),
  boneAt("Mid", 1, { parent: "Root", ...mid }),
  boneAt("Tip", 2, { parent: "Mid", ...tip }),
];

export const rigOf = (bones: unknown, more: object = {}): any => ({ armature: { bones }, ...more });

/** An F-curve through `[frame, value]` keys, joined by straight lines. */
export const lineCurve = (data_path: string, array_index: number, keys: number[][], more: object = {}) => ({
  data_path,
  array_index,
  keyframe_points: keys.map((co) => ({ co, interpolation: "LINEAR" })),
  ...more,
});

export const flat = (value: unknown): number[] =>
  ArrayBuffer.isView(value) ? Array.from(value as Float32Array) : ([value].flat(3) as number[]);

export function expectClose(actual: unknown, wanted: unknown, within = 1e-6) {
  const [ours, theirs] = [flat(actual), flat(wanted)];
  expect(ours.map((value, i) => (Math.abs(value - theirs[i]) <= within ? theirs[i] : value))).toEqual(theirs);
}

/** What `work` is refused with. It fails the test if it is not refused. */
export function refusalOf(work: () => unknown): Refusal {
  try {
    work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
  return expect.unreachable("it was not refused");
}

export const codesOf = ({ issues }: { issues: readonly { code: string }[] }) => issues.map((issue) => issue.code);
