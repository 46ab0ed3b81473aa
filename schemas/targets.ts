// What the engines that `target` names can hold, with their default settings.

export const TARGETS = [
  "gltf",
  "unity",
  "unreal",
  "godot",
  "threejs",
  "babylon",
  "bevy",
  "source2013",
  "gmod",
  "l4d",
  "sfm",
  "csgo",
  "goldsrc",
] as const;
export type TargetName = (typeof TARGETS)[number];

/** Which studiomdl turns the SMD files into a model. */
export type Compiler = "source" | "goldsrc";

export interface EngineProfile {
  /** The bones that a model may define. */
  readonly maxBones: number;
  /** True where `maxBones` holds for each skin by itself. */
  readonly limitsEachSkin?: boolean;
  readonly maxInfluences: number;
  /** True where more influences are valid, though few readers use them. */
  readonly allowsMoreInfluences: boolean;
  /** A lighter weight is dropped, unless it is its vertex's heaviest. */
  readonly leastWeight: number;
  readonly holdsScale: boolean;
  /** The morph targets that one mesh may have. */
  readonly maxMorphs: number;
  /** Matches the glTF extensions that the engine does not read. */
  readonly lacksExtension?: RegExp;
  readonly compiler?: Compiler;
}

const UNLIMITED: EngineProfile = {
  maxBones: Infinity,
  maxInfluences: Infinity,
  allowsMoreInfluences: false,
  leastWeight: 0,
  holdsScale: true,
  maxMorphs: Infinity,
};

/** Both compilers stop when the number of bones reaches their MAXSTUDIOBONES, so 128 allows 127. */
const SOURCE: EngineProfile = {
  ...UNLIMITED,
  maxBones: 127,
  maxInfluences: 3,
  leastWeight: 0.05,
  holdsScale: false,
  compiler: "source",
};

const ENGINE_PROFILES: Record<TargetName, EngineProfile> = {
  gltf: { ...UNLIMITED, maxInfluences: 4, allowsMoreInfluences: true },
  // https://docs.unity3d.com/6000.6/Documentation/ScriptReference/ModelImporterSkinWeights.Standard.html
  unity: { ...UNLIMITED, maxInfluences: 4 },
  // 4 or 8, by platform: https://dev.epicgames.com/documentation/en-us/unreal-engine/skeletal-mesh-rendering-paths-in-unreal-engine
  unreal: { ...UNLIMITED, maxInfluences: 8, lacksExtension: /meshopt|animation_pointer|gpu_instancing/ },
  // https://docs.godotengine.org/en/4.5/classes/class_surfacetool.html
  godot: {
    ...UNLIMITED,
    maxInfluences: 8,
    lacksExtension: /draco|meshopt|_mesh_|xmp|avif|_materials_(?!emissive_strength|pbrSpecularGlossiness|unlit)/,
  },
  // https://threejs.org/docs/api/en/objects/SkinnedMesh.html
  threejs: { ...UNLIMITED, maxInfluences: 4, lacksExtension: /animation_pointer/ },
  babylon: { ...UNLIMITED, maxInfluences: 8 },
  bevy: {
    ...UNLIMITED,
    maxBones: 256,
    limitsEachSkin: true,
    maxInfluences: 4,
    maxMorphs: 256,
    lacksExtension: /draco|meshopt|_mesh_|animation_pointer|xmp|basisu|webp|dispersion|iridescence|sheen|variants/,
  },
  source2013: SOURCE,
  l4d: SOURCE,
  gmod: { ...SOURCE, maxBones: 255 },
  sfm: { ...SOURCE, maxBones: 255 },
  csgo: { ...SOURCE, maxBones: 255 },
  goldsrc: { ...SOURCE, maxInfluences: 1, leastWeight: 0, compiler: "goldsrc" },
};

export interface TargetOptions {
  readonly target?: TargetName;
  readonly max_bones?: number;
  readonly max_influences?: number;
}

/** The target's profile under `max_bones` and `max_influences`. A limit that nothing sets is infinite. */
export function profileOf({ target, max_bones, max_influences }: TargetOptions): EngineProfile {
  const engine = target ? ENGINE_PROFILES[target] : UNLIMITED;
  return {
    ...engine,
    maxBones: max_bones ?? engine.maxBones,
    maxInfluences: max_influences ?? engine.maxInfluences,
    allowsMoreInfluences: max_influences === undefined && engine.allowsMoreInfluences,
  };
}
