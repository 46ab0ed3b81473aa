import type { Bone } from "../../../schemas/bone.js";
import type { Limits } from "../../../schemas/limits.js";
import { refuse } from "../../core/issues/refusal.js";
import { IDENTITY, inverseOf, type Mat4, product } from "../../core/math/matrix.js";
import { systemOf } from "../../core/model/coordinate-change.js";
import type { Pose } from "../../core/model/frame.js";
import type { Moment } from "../../core/model/motion.js";
import type { Progress } from "../../core/model/progress.js";
import { ARMATURE, objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import { fromOriginOf, restPose } from "../../runtime/pose/rest.js";
import { bendingBones } from "./bending-bones.js";
import { bindPose } from "./bind-pose.js";
import { type BoundMesh, bindMesh } from "./binding.js";
import { copyOf, Fitter } from "./fit.js";
import { flatten } from "./flatten.js";
import { layOut, madeRigid } from "./layout.js";
import type { LayoutNode } from "./layout-node.js";
import { MeshBaker } from "./meshes.js";
import { withMeshJoints } from "./moving-meshes.js";
import { withOneRoot } from "./one-root.js";
import { momentsOfPlans } from "./plans.js";
import type { BakedNode, BakedScene } from "./scene.js";
import { type BakeSettings, type ClipPlan, negligibleStrain } from "./settings.js";
import { TrackBaker } from "./tracks.js";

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

class Baker {
  readonly #evaluator: Evaluator;
  readonly #rest: Pose;
  readonly #worldToBind: Mat4;
  readonly #moments: readonly Moment[];
  readonly #bound: readonly BoundMesh[];

  constructor(
    private readonly rig: Rig,
    private readonly plans: readonly ClipPlan[],
    private readonly settings: BakeSettings,
    private readonly limits: Limits,
    private readonly progress: Progress | undefined,
  ) {
    const evaluator = new Evaluator(rig);
    this.#evaluator = evaluator;
    this.#rest = settings.isRigid ? bindPose(rig) : restPose(rig);
    this.#worldToBind = worldToBindOf(this.#rest, settings);
    this.#moments = momentsOfPlans(plans, settings.keepsPose);
    const segmented = settings.segments
      ? bendingBones(evaluator, this.#moments, negligibleStrain(settings))
      : new Map();
    // An action may have left a B-Bone with another rest shape than the document's.
    evaluator.evaluate({});
    for (const bendy of rig.bendyBones.values()) bendy.bend(rig, evaluator.state, evaluator.pose);
    this.#bound = rig.meshes.map((mesh) => bindMesh(rig, mesh, this.#rest, settings, segmented));
  }

  bake(): BakeResult {
    const { rig, settings } = this;
    const plain = layOut(rig, this.#rest, this.#bound, settings);
    checkKeys(plain.length, rig, this.plans, this.limits);
    const mayFlatten = !settings.isRigid && (settings.flatten || plain.some(({ segment }) => segment));
    const layout =
      mayFlatten && settings.flatten
        ? withMeshJoints(this.#evaluator, this.#rest, plain, this.#bound, this.#moments)
        : plain;
    // Looking for shear takes a pass over all frames, and most rigs have none.
    const first = this.#bakeOnto(layout, mayFlatten);
    if (!mayFlatten || first.missed.length === 0) return first;
    return this.#bakeOnto(flatten(this.#evaluator, layout, this.#moments, settings), false);
  }

  /** With `stopsAtMiss`, the scene's clips are incomplete if any node is missed. */
  #bakeOnto(given: readonly LayoutNode[], stopsAtMiss: boolean): BakeResult {
    const { rig, settings } = this;
    const rooted = settings.hasOneRoot ? withOneRoot(rig, this.#rest, given) : given;
    const layout = settings.isRigid ? rooted.map(madeRigid) : rooted;
    checkKeys(layout.length, rig, this.plans, this.limits);
    const fitter = new Fitter(rig, layout, settings);
    const nodes = this.#nodesOf(layout, fitter);
    const meshBaker = new MeshBaker(rig, this.#rest, layout, settings, this.#worldToBind);
    const meshes = this.#bound.map((mesh) => meshBaker.bake(mesh));
    const trackBaker = new TrackBaker(this.#evaluator, fitter, layout, { nodes, meshes }, settings.size);
    let done = Number(settings.keepsPose);
    const onFrame = (): void => this.progress?.("Baking", ++done, this.#moments.length);
    const scene: BakedScene = {
      name: rig.objects[ARMATURE].name,
      fps: rig.fps,
      system: systemOf(rig.document),
      sourceToScene: IDENTITY,
      nodes,
      armature: nodes.findIndex(({ source }) => source === objectNode(rig.skeleton, ARMATURE)),
      meshes,
      clips: this.plans.flatMap((plan) =>
        stopsAtMiss && fitter.missed.size > 0 ? [] : trackBaker.bake(plan, onFrame),
      ),
      hasQuantizedWeights: false,
    };
    return { scene, layout, missed: Array.from(fitter.missed, (node) => layout[node].name) };
  }

  #nodesOf(layout: readonly LayoutNode[], fitter: Fitter): BakedNode[] {
    const { keepsPose } = this.settings;
    if (keepsPose) {
      this.#evaluator.evaluate({});
      fitter.fit(this.#evaluator);
    }
    return layout.map(({ name, parent, isJoint, role, follows, restToWorld, nodeToSource }, index) => {
      const source = role === "own" ? follows : NONE;
      const { id, length }: Partial<Bone> = this.rig.skeleton.bones[source] ?? {};
      const inverseBind = inverseOf(product(this.#worldToBind, restToWorld));
      inverseBind[15] = 1;
      const posed = keepsPose ? copyOf(fitter.locals[index]) : fitter.rests[index];
      // An object has no basis to hold a pose apart from its rest.
      const rest = isJoint ? fitter.rests[index] : posed;
      const sourceToNode = nodeToSource ? inverseOf(nodeToSource) : IDENTITY;
      return { name, parent, isJoint, source, id, length, rest, posed, inverseBind, sourceToNode };
    });
  }
}

/** Plays the planned clips, and returns the rig as plain nodes, skins and keys, in the rig's own axes and units. */
export function bake(
  rig: Rig,
  plans: readonly ClipPlan[],
  settings: BakeSettings,
  limits: Limits,
  progress?: Progress,
): BakeResult {
  return new Baker(rig, plans, settings, limits, progress).bake();
}
