import type { BakedScene, JointWeights } from "./scene.js";
import { mostInfluences } from "./weights.js";

export const exceedsInfluences = ({ meshes }: BakedScene, most: number): boolean =>
  meshes.some(({ skin }) => skin && mostInfluences(skin) > most);

/** Gives each mesh that has more than `most` weights on a vertex the skin that `refit` makes from its own. */
export function limitInfluences(
  scene: BakedScene,
  most: number,
  refit: (skin: JointWeights, mesh: number) => JointWeights,
): BakedScene {
  const meshes = scene.meshes.map((mesh, index) =>
    mesh.skin && mostInfluences(mesh.skin) > most
      ? { ...mesh, skinsAsSource: false, skin: refit(mesh.skin, index) }
      : mesh,
  );
  return { ...scene, meshes };
}
