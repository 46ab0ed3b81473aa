// The quantisation of each mesh and each bone's keys.
import type { BoneSteps, Imported, MeshSteps } from "../../imported.js";
import type { Context } from "./context.js";

export function stepsOf({ json, plan, tree, accessors }: Context): Imported["steps"] {
  const coarsest = (indices: readonly (number | undefined)[]): number =>
    indices.reduce((most: number, index) => (index === undefined ? most : Math.max(most, accessors.step(index))), 0);
  const ofKeys = new Map<string, number>();
  for (const { node, path, output } of plan.animations.flatMap(({ channels }) => channels)) {
    ofKeys.set(`${node} ${path}`, Math.max(ofKeys.get(`${node} ${path}`) ?? 0, accessors.step(output)));
  }
  const keyStep = (node: number, path: string): number => ofKeys.get(`${node} ${path}`) ?? 0;

  const meshes = new Map<string, MeshSteps>();
  for (const [node, names] of tree.meshNames) {
    const primitives = plan.primitives.get(json.get("nodes", node).mesh as number) ?? [];
    const steps = {
      position: coarsest(primitives.map(({ position }) => position)),
      shapeKeyOffset: coarsest(primitives.flatMap(({ targets }) => targets.map((target) => target.POSITION))),
      shapeKeyValue: keyStep(node, "weights"),
      weight: coarsest(primitives.flatMap(({ influenceSets }) => influenceSets.map(([, weights]) => weights))),
    };
    if (Object.values(steps).some(Boolean)) for (const name of names) meshes.set(name, steps);
  }
  const bones = new Map<string, BoneSteps>();
  for (const [node, name] of tree.boneNames) {
    const [location, rotation, scale] = ["translation", "rotation", "scale"].map((path) => keyStep(node, path));
    if (location || rotation || scale) bones.set(name, { location, rotation, scale });
  }
  return { meshes, bones };
}
