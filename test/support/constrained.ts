import { reconstruct } from "../../src/index.js";

/** A root of length 1 whose rest is the identity, moved to `location`. */
export const bone = (name, location = [0, 0, 0], rest = {}) => ({ name, rest: {}, length: 1, location, ...rest });

export const copyLocation = (subtarget, settings = {}) => ({ type: "COPY_LOCATION", subtarget, ...settings });

/** The bones' heads by name, and what was reported. */
export async function posed(document, options = {}) {
  const { bones, verification } = await reconstruct(document, { ...options, outputs: ["matrix"] });
  const round = (value) => Math.round(value * 1e4) / 1e4 + 0;
  const heads = Object.fromEntries(bones.map(({ name, matrix }) => [name, matrix.slice(0, 3).map((r) => round(r[3]))]));
  return { heads, ok: verification.ok, issues: verification.issues.filter(({ severity }) => severity !== "info") };
}

export const keyed = (data_path, ...keys) => ({
  name: "Act",
  fcurves: [{ data_path, keyframe_points: keys.map((co) => ({ co, interpolation: "LINEAR" })) }],
});
