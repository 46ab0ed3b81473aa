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
