import type { EngineProfile } from "../../../schemas/targets.js";
import { counted } from "../../core/issues/wording.js";
import type { BakedScene } from "./scene.js";
import { rewriteWeights } from "./weights.js";

/** The scene as an engine holds it that drops each weight under `least`, but for a vertex's heaviest. */
export function withoutLightWeights(scene: BakedScene, least: number): BakedScene {
  const meshes = scene.meshes.map((mesh) => {
    if (!mesh.skin?.weights.some((weight) => weight < least)) return mesh;
    const skin = rewriteWeights(
      mesh.skin,
      scene.nodes.length,
      (joint) => joint,
      (joints, weights) => {
        while (joints.length > 1 && weights[joints[joints.length - 1]] < least) joints.pop();
      },
    );
    return { ...mesh, skin, skinsAsSource: false };
  });
  return meshes.every((mesh, index) => mesh === scene.meshes[index]) ? scene : { ...scene, meshes };
}

/** What was done to the weights for an engine, as the start of a sentence. */
export const describeWeightLimits = ({ maxInfluences, leastWeight }: EngineProfile): string =>
  `Vertices were cut to ${counted(maxInfluences, "weight")}${leastWeight > 0 ? ` of at least ${leastWeight}` : ""}`;
