import type { Limits } from "../../../schemas/limits.js";
import { boundsOf } from "../../core/math/bounds.js";
import { inverseOf, transformPoints } from "../../core/math/matrix.js";
import type { Moment } from "../../core/model/motion.js";
import { objectNode, type Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { type Edited, editedInPlace } from "../../runtime/compare/meter.js";
import type { Counterpart } from "../../runtime/compare/node-meter.js";
import { recompile } from "../document/load.js";
import { sceneDocument } from "./document.js";
import { boxesOf } from "./node-boxes.js";
import type { BakedScene } from "./scene.js";
import type { ClipPlan } from "./settings.js";

/** The limits are on what a user sends. A bake adds joints to that. */
export const withRoomForJoints = (limits: Limits): Limits => ({ ...limits, bones: Infinity });

/** Each node's box, in its source's space. The neutral joint has no source, but shares the armature's matrix and box. */
function sourceBoxes(scene: BakedScene): Float64Array[] {
  const boxes = boxesOf(scene);
  for (const [node, { sourceToNode }] of scene.nodes.entries())
    transformPoints(boxes[node], boxes[node], inverseOf(sourceToNode));
  for (const [node, { source, parent }] of scene.nodes.entries()) {
    if (source !== NONE || parent === NONE || parent !== scene.armature) continue;
    const { min, max } = boundsOf([...boxes[node], ...boxes[parent]]);
    boxes[parent].set([...min, ...max]);
  }
  return boxes;
}

/** A scene, compiled from its document as any rig is, and so played by nothing that had a part in making it. */
export function playScene(source: Rig, scene: BakedScene, plans: readonly ClipPlan[], limits: Limits): Edited {
  const document = { ...sceneDocument(scene), blender_version: source.document.blender_version };
  const result = recompile(document, withRoomForJoints(limits));
  const objects = new Map(result.objects.map(({ name }, object) => [name, objectNode(result.skeleton, object)]));
  let joints = 0;
  const sameSkins = scene.meshes.map(({ skinsAsSource }) => skinsAsSource);
  const boxes = sameSkins.includes(true) ? sourceBoxes(scene) : [];
  const nodes = scene.nodes.flatMap(({ name, isJoint, source, sourceToNode }, index): Counterpart[] => {
    const node = isJoint ? result.skeleton.inDocumentOrder[joints++] : (objects.get(name) as number);
    return source === NONE ? [] : [{ source, result: node, sourceToResult: sourceToNode, box: boxes[index] }];
  });
  const edited = editedInPlace(result, scene.sourceToScene, nodes);
  const shifts = new Map(plans.map(({ motion, shift }) => [motion, shift]));
  const momentFor = ({ motion, frame = 0 }: Moment): Moment =>
    motion ? edited.momentFor({ motion, frame: frame + (shifts.get(motion) ?? 0) }) : {};
  return { ...edited, momentFor, sameSkins };
}
