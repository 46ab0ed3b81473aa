import type { Bone } from "../../../schemas/bone.js";
import type { Limits } from "../../../schemas/limits.js";
import { refuse } from "../../core/issues/refusal.js";
import { IDENTITY, inverseOf, type Mat4, product } from "../../core/math/matrix.js";
import { systemOf } from "../../core/model/coordinate-system.js";
import type { Pose } from "../../core/model/frame.js";
import type { Progress } from "../../core/model/progress.js";
import { ARMATURE, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { fromOriginOf, restPose } from "../../runtime/pose/rest.js";
import { bendingBones, bindMesh, bindPose } from "./binding.js";
import { copyOf, Fitter } from "./fit.js";
import { flatten } from "./flatten.js";
import { layOut, madeRigid, withOneRoot } from "./layout.js";
import type { LayoutNode } from "./layout-node.js";
import { bakeMeshes } from "./meshes.js";
import { withMeshJoints } from "./moving-meshes.js";
import { momentsOfPlans } from "./plans.js";
import type { BakedNode, BakedScene } from "./scene.js";
import { type BakeSettings, type ClipPlan, negligibleStrain } from "./settings.js";
import { clipBaker } from "./tracks.js";

export interface BakeResult {
  readonly scene: BakedScene;
  /** What each of the scene's nodes is for. */
  readonly layout: readonly LayoutNode[];
  /** The names of the nodes that could not reach every pose: they shear, or in a rigid scene, they scale. */
  readonly missed: readonly string[];
}

/** Ten float32 numbers for a node on each frame, and one for a shape key. */
function checkKeys(nodes: number, rig: Rig, plans: readonly ClipPlan[], limits: Limits): void {
  const frames = plans.reduce((sum, plan) => sum + plan.moments.length, 0);
  const bytes = 4 * frames * rig.meshes.reduce((sum, mesh) => sum + mesh.shapeKeys.length, 10 * nodes);
  if (bytes <= limits.reply_bytes) return;
  refuse(
    "LIMIT_EXCEEDED",
    `Baking ${frames} frames of ${nodes} nodes makes ${bytes} bytes of keys; the limit is ${limits.reply_bytes}. ` +
      "Choose less with `action` and `frames`.",
  );
}

/** Bind positions are float32, so those of a rig this many times its size from the origin are taken from its armature. */
const FAR = 8;

function worldToBindOf(rest: Pose, { isRigid, size }: BakeSettings): Mat4 {
  const toArmatureOrigin = fromOriginOf(rest);
  return !isRigid && Math.hypot(...toArmatureOrigin.subarray(12, 15)) > FAR * size ? toArmatureOrigin : IDENTITY;
}

function nodesOf(
  layout: readonly LayoutNode[],
  fitter: Fitter,
  { skeleton }: Rig,
  worldToBind: Mat4,
  keepsPose: boolean,
) {
  return layout.map(({ name, parent, isJoint, role, follows, restToWorld, nodeToSource }, index): BakedNode => {
    const source = role === "own" ? follows : NONE;
    const { id, length }: Partial<Bone> = skeleton.bones[source] ?? {};
    const inverseBind = inverseOf(product(worldToBind, restToWorld));
    inverseBind[15] = 1;
    const posed = keepsPose ? copyOf(fitter.locals[index]) : fitter.rests[index];
    // An object has no basis to hold a pose apart from its rest.
    const rest = isJoint ? fitter.rests[index] : posed;
    const sourceToNode = nodeToSource ? inverseOf(nodeToSource) : IDENTITY;
    return { name, parent, isJoint, source, id, length, rest, posed, inverseBind, sourceToNode };
  });
}

/** Plays the planned clips, and returns the rig as plain nodes, skins and keys, in the rig's own axes and units. */
export function bake(
  rig: Rig,
  plans: readonly ClipPlan[],
  settings: BakeSettings,
  limits: Limits,
  progress?: Progress,
): BakeResult {
  const { isRigid, keepsPose } = settings;
  const evaluator = new Evaluator(rig);
  const rest = isRigid ? bindPose(rig) : restPose(rig);
  const worldToBind = worldToBindOf(rest, settings);
  const moments = momentsOfPlans(plans, keepsPose);
  const segmented = settings.segments ? bendingBones(evaluator, moments, negligibleStrain(settings)) : new Map();
  // An action may have left a B-Bone with another rest shape than the document's.
  evaluator.evaluate({});
  for (const bendy of rig.bendyBones.values()) bendy.bend(rig, evaluator.state, evaluator.pose);
  const bound = rig.meshes.map((mesh) => bindMesh(rig, mesh, rest, settings, segmented));

  /** With `stopsAtMiss`, the scene's clips are incomplete if any node is missed. */
  const bakeOnto = (given: readonly LayoutNode[], stopsAtMiss: boolean): BakeResult => {
    const rooted = settings.hasOneRoot ? withOneRoot(rig, rest, given) : given;
    const layout = isRigid ? rooted.map(madeRigid) : rooted;
    checkKeys(layout.length, rig, plans, limits);
    const fitter = new Fitter(rig, layout, settings);
    if (keepsPose) fitter.fit(evaluator, {});
    const nodes = nodesOf(layout, fitter, rig, worldToBind, keepsPose);
    const meshes = bakeMeshes(rig, bound, rest, layout, settings, worldToBind);
    const bakeClip = clipBaker(evaluator, fitter, { nodes, meshes }, settings.size);
    let done = Number(keepsPose);
    const onFrame = (): void => progress?.("Baking", ++done, moments.length);
    const scene: BakedScene = {
      name: rig.objects[ARMATURE].name,
      fps: rig.fps,
      system: systemOf(rig.document),
      sourceToScene: IDENTITY,
      nodes,
      armature: nodes.findIndex(({ source }) => source === objectNode(rig.skeleton, ARMATURE)),
      meshes,
      clips: plans.flatMap((plan) => (stopsAtMiss && fitter.missed.size > 0 ? [] : bakeClip(plan, onFrame))),
      hasQuantizedWeights: false,
    };
    return { scene, layout, missed: Array.from(fitter.missed, (node) => layout[node].name) };
  };

  const plain = layOut(rig, rest, bound, settings);
  checkKeys(plain.length, rig, plans, limits);
  const mayFlatten = !isRigid && (settings.flatten || plain.some(({ segment }) => segment));
  const layout = mayFlatten && settings.flatten ? withMeshJoints(evaluator, rest, plain, bound, moments) : plain;
  // Looking for shear takes a pass over all frames, and most rigs have none.
  const first = bakeOnto(layout, mayFlatten);
  return mayFlatten && first.missed.length > 0 ? bakeOnto(flatten(evaluator, layout, moments, settings), false) : first;
}
