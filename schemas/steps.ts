// The options of the steps that `export`, `repair` and `simplify` share, and the one table of their defaults.
import { z } from "zod";
import { flagOption, lengthOption, numberOption, reportShape } from "./options.js";
import { type EngineProfile, profileOf, type TargetOptions } from "./targets.js";

const DEFAULTS = {
  export: { flatten: true, segments: true, max_morphs: 32 },
  // A repair leaves the user's skeleton as it is.
  repair: { flatten: false, segments: false, max_morphs: 32 },
  // Added joints would come on top of `max_bones`, and correctives would make the rig no simpler.
  simplify: { flatten: false, segments: false, max_morphs: 0 },
};

/** Most engines play only the first four weights of a glTF's vertex. */
export const GLTF_INFLUENCES = 4;

/** The limits that a glTF is fitted to: the target's, or without one, those of most engines. */
export const gltfProfileOf = (options: TargetOptions): EngineProfile =>
  profileOf({ ...options, max_influences: options.max_influences ?? (options.target ? undefined : GLTF_INFLUENCES) });

export function stepShape(operation: keyof typeof DEFAULTS) {
  const { flatten, segments, max_morphs } = DEFAULTS[operation];
  return {
    max_error: lengthOption(z.number().positive())
      .optional()
      .describe("How far the result may be from the rig, such as `1mm`. Default: the tolerance."),
    max_morphs: numberOption(z.int().min(0).max(256))
      .default(max_morphs)
      .describe("The most corrective morph targets that one mesh may get."),
    flatten: flagOption.default(flatten).describe("Make a joint that would shear exact, with helper joints."),
    segments: flagOption.default(segments).describe("Give a B-Bone that bends a joint at each end of each segment."),
    target: reportShape.target.describe("An engine whose limits the result is fitted to and checked against."),
    max_influences: reportShape.max_influences.describe(
      "The most weights on a vertex. Default: the target's limit, or else 4 in a glTF and all in other formats.",
    ),
  };
}
