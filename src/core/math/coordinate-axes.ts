// The 48 ways to swap and flip three axes.
import type { Mat4 } from "./matrix.js";

/** Where Blender's +X, +Y and +Z lie in each preset. `source` has the axes of an SMD file, before studiomdl turns it. */
export const AXES_PRESETS: ReadonlyMap<string, string> = new Map([
  ["blender", "x,y,z"],
  ["gltf", "x,-z,y"],
  ["godot", "x,-z,y"],
  ["source", "x,y,z"],
  ["unity", "-x,-z,y"],
  ["unreal", "x,-y,z"],
]);

/** The matrix from Blender's axes to those that a preset or three signed axes describe, if the text is either. */
export function parseAxes(text: string): Mat4 | undefined {
  const plain = text.toLowerCase().replace(/[\s+]/g, "");
  const found = /^(-?)([xyz]),?(-?)([xyz]),?(-?)([xyz])$/.exec(AXES_PRESETS.get(plain) ?? plain);
  if (!found || new Set([found[2], found[4], found[6]]).size < 3) return undefined;
  const blenderToAxes = new Float64Array(16);
  for (let axis = 0; axis < 3; axis++) {
    blenderToAxes[4 * axis + "xyz".indexOf(found[2 * axis + 2])] = found[2 * axis + 1] ? -1 : 1;
  }
  blenderToAxes[15] = 1;
  return blenderToAxes;
}

export interface SignedAxes {
  /** Where +X, +Y and +Z go, such as `x,-z,y`. */
  readonly text: string;
  readonly matrix: Mat4;
}

export const SAME_AXES = "x,y,z";

export const signedAxes = (text: string): SignedAxes => ({ text, matrix: parseAxes(text) as Mat4 });

const EVERY_TEXT = ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"].flatMap((order) =>
  Array.from({ length: 8 }, (_, signs) => [...order].map((axis, i) => ((signs >> i) & 1 ? `-${axis}` : axis)).join()),
);

/** The engines' axes come first, then the opposite turn to glTF's, so that they win a tie. */
export const ALL_AXES = [...new Set([...AXES_PRESETS.values(), "x,z,-y", ...EVERY_TEXT])].map(signedAxes);

/** The signed axes whose matrices have the largest product, entry by entry, with `m`, and that product. */
export function nearestAxes(m: Mat4): { nearest: SignedAxes[]; agreement: number } {
  const agreements = ALL_AXES.map(({ matrix }) => {
    let sum = 0;
    for (let i = 0; i < 11; i++) sum += matrix[i] * m[i];
    return sum;
  });
  const agreement = Math.max(...agreements);
  return { nearest: ALL_AXES.filter((_, i) => agreements[i] >= agreement * (1 - 1e-6)), agreement };
}

/** The place that a value stands for: a matrix's origin, or the point itself. */
export const placeOf = (value: ArrayLike<number>): [number, number, number] =>
  value.length === 16 ? [value[12], value[13], value[14]] : [value[0], value[1], value[2]];
