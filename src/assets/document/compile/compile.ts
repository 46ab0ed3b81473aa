import type { RigDocument } from "../../../../schemas/document.js";
import type { Limits } from "../../../../schemas/limits.js";
import type { RotationMode } from "../../../../schemas/values.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import { refuse, refuseIfBroken } from "../../../core/issues/refusal.js";
import { quote } from "../../../core/issues/wording.js";
import { CHANNELS_A_NODE } from "../../../core/model/channels.js";
import type { Motion } from "../../../core/model/motion.js";
import type { Rig } from "../../../core/model/rig.js";
import { rulesFor } from "../../../core/model/rules.js";
import { setBy } from "../../formats/budget.js";
import { compileAction } from "./actions.js";
import { compileBaseChannels } from "./base-channels.js";
import { compileClip } from "./clips.js";
import { compileConstraints } from "./constraints.js";
import type { KeyableParts } from "./curve-targets.js";
import { checkSkinSize } from "./mesh-checks.js";
import { compileMeshes } from "./meshes.js";
import { compileObjects } from "./objects.js";
import { compileReferences, standInsOf } from "./references.js";
import { compileBendyBones, compileSkeleton } from "./skeleton.js";

const DEFAULT_FPS = 24;

export function checkSize({ armature, meshes = [], objects = [] }: RigDocument, limits: Limits): void {
  // The copies of a prop in an export share one list.
  const lists = new Set(meshes.map(({ positions }) => positions));
  const vertices = [...lists].reduce((sum, { length }) => sum + length / 3, 0);
  const counts = [
    ["bones", "/armature/bones", armature.bones.length, "bones"],
    // An object costs what a bone does.
    ["meshes and objects", "/objects", meshes.length + objects.length, "bones"],
    ["vertices", "/meshes", vertices, "vertices"],
  ] as const;
  for (const [what, pointer, count, setting] of counts) {
    const message = `There are ${count} ${what}; the limit is ${limits[setting]}.${setBy(setting)}`;
    if (count > limits[setting]) refuse("LIMIT_EXCEEDED", message, { pointer });
  }
}

function byName(motions: readonly Motion[], issues: IssueList): Map<string, Motion> {
  const named = new Map<string, Motion>();
  for (const motion of motions) {
    const { name, pointer } = motion;
    if (named.has(name)) issues.add("DUPLICATE_NAME", `Two actions or clips are named ${quote(name)}.`, { pointer });
    named.set(name, motion);
  }
  return named;
}

/** Checks a canonical document's references and numbers, and packs it. Throws a Refusal if it cannot be evaluated. */
export function compile(document: RigDocument, issues: IssueList, limits: Limits): Rig {
  checkSize(document, limits);
  const { meshes: meshEntries = [], actions = [], clips = [], fps = DEFAULT_FPS } = document;
  const rules = rulesFor(document.blender_version);
  const skeleton = compileSkeleton(document.armature.bones, rules, issues);
  const placed = compileObjects(document, skeleton, issues);
  const firstKeySlot = (skeleton.count + placed.objects.length) * CHANNELS_A_NODE;
  const meshes = compileMeshes(meshEntries, skeleton, firstKeySlot, issues);
  refuseIfBroken(issues);
  checkSkinSize(meshes, skeleton);

  const shapeKeys = meshes.map((mesh) => new Map(mesh.shapeKeys.toReversed().map((key) => [key.name, key])));
  const keyable: KeyableParts = { skeleton, objects: placed.byName, meshes, shapeKeys };
  const keyedModes = new Map<number, RotationMode>();
  const motions = byName(
    [
      ...actions.map((action, index) => compileAction(action, `/actions/${index}`, keyable, keyedModes)),
      ...clips.map((clip, index) => compileClip(clip, `/clips/${index}`, keyable, fps)),
    ],
    issues,
  );
  const shapeKeyValues = meshEntries.flatMap((mesh) => mesh.shape_keys?.map((key) => key.value ?? 0) ?? []);
  const baseChannels = compileBaseChannels(skeleton, placed, shapeKeyValues, keyedModes, issues);
  const references = compileReferences(document.expected ?? [], keyable, motions, issues);
  refuseIfBroken(issues);

  const bare = {
    document,
    rules,
    fps,
    skeleton,
    bendyBones: compileBendyBones(skeleton, issues),
    objects: placed.objects,
    objectOrder: placed.order,
    meshes,
    motions,
    ...baseChannels,
  };
  const constrained = compileConstraints(bare, issues);
  refuseIfBroken(issues);
  return { ...bare, ...constrained, references, standIns: standInsOf(references, constrained.unmodelled, skeleton) };
}
