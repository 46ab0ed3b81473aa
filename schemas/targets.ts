// What the engines that `target` names can hold.

export const TARGETS = ["gltf", "source2013", "gmod", "l4d", "sfm", "csgo", "goldsrc"] as const;
type TargetName = (typeof TARGETS)[number];

export interface EngineProfile {
  /** The bones that a model may define. */
  readonly maxBones: number;
  /** Whether the engine adds a root of its own, which `maxBones` has already left room for. */
  readonly addsRoot: boolean;
  readonly maxInfluences: number;
  /** True where more influences are valid, though few readers use them. */
  readonly influencesByCustom: boolean;
  readonly holdsScale: boolean;
}

const source = (maxBones: number): EngineProfile => ({
  maxBones,
  addsRoot: true,
  maxInfluences: 3,
  influencesByCustom: false,
  holdsScale: false,
});

const ENGINE_PROFILES: Record<TargetName, EngineProfile> = {
  gltf: { maxBones: Infinity, addsRoot: false, maxInfluences: 4, influencesByCustom: true, holdsScale: true },
  source2013: source(127),
  l4d: source(127),
  gmod: source(255),
  sfm: source(255),
  csgo: source(255),
  goldsrc: { maxBones: 128, addsRoot: false, maxInfluences: 1, influencesByCustom: false, holdsScale: false },
};

export interface TargetOptions {
  readonly target?: TargetName;
  readonly max_bones?: number;
  readonly max_influences?: number;
}

/** The target's profile under `max_bones` and `max_influences`. A limit that nothing sets is infinite. */
export function profileOf({ target, max_bones, max_influences }: TargetOptions): EngineProfile {
  const engine = target && ENGINE_PROFILES[target];
  return {
    maxBones: max_bones ?? engine?.maxBones ?? Infinity,
    addsRoot: max_bones === undefined && engine?.addsRoot === true,
    maxInfluences: max_influences ?? engine?.maxInfluences ?? Infinity,
    influencesByCustom: max_influences === undefined && engine?.influencesByCustom === true,
    holdsScale: engine?.holdsScale ?? true,
  };
}
