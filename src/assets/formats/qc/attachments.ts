// `$attachment`, for each object that hangs from a bone.

import { quoteAll } from "../../../core/issues/wording.js";
import { createVector, type Mat4, product } from "../../../core/math/matrix.js";
import { toDegrees } from "../../../core/math/numbers.js";
import { meshAt, objectNode } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { anglesOf } from "../../../runtime/constraints/angles.js";
import { restPose } from "../../../runtime/pose/rest.js";
import { jointsOf } from "../../bake/scene.js";
import { holdingBone } from "../../hitboxes/skin.js";
import { distinctNames, LONGEST_BONE, quotable } from "../smd/write/names.js";
import { decimals } from "../smd/write/write-smd.js";
import { bakedBoneOf, boneWord, type QcModel } from "./model.js";

const MOST_IN_GOLDSRC = 4;

interface Attachment {
  readonly name: string;
  /** The object's own joint if it has one, or else that of its bone. */
  readonly bone: number;
  readonly restToWorld: Mat4;
}

function attachmentsOf(model: QcModel): Attachment[] {
  const { source, scene, baked } = model;
  const rest = restPose(source);
  return source.objects.flatMap(({ name }, object) => {
    const holder = holdingBone(source, object);
    const mesh = meshAt(source, object);
    if (holder === NONE || mesh?.modifier || mesh?.entry.helper) return [];
    const own = bakedBoneOf(model, objectNode(source.skeleton, object));
    if (own !== NONE) return { name, bone: own, restToWorld: baked.skeleton.restToArmature.at[own] };
    const restToWorld = product(scene.sourceToScene, rest.objectToWorld.at[object]);
    return { name, bone: bakedBoneOf(model, holder), restToWorld };
  });
}

function sourceLines(model: QcModel, attachments: readonly Attachment[]): string[] {
  const names = distinctNames(
    attachments.map(({ name }) => quotable(name)),
    LONGEST_BONE.source,
  );
  return attachments.map(({ bone, restToWorld }, index) => {
    const toBone = product(model.baked.skeleton.armatureToRest.at[bone], restToWorld);
    const [roll, pitch, yaw] = anglesOf(createVector(), toBone, "XYZ").map(toDegrees);
    return `$attachment "${names[index]}" ${boneWord(model, bone)} ${decimals(toBone, 12, 3)} rotate ${decimals([pitch, yaw, roll], 0, 3)}`;
  });
}

/** GoldSrc's are numbered points. Its compiler keeps only the bones that vertices need, so they go on those. */
function goldSrcLines(model: QcModel, attachments: readonly Attachment[]): string[] {
  const { scene, baked, issues } = model;
  const { parents, armatureToRest, inDocumentOrder } = baked.skeleton;
  const needed = new Set(
    scene.meshes.flatMap(({ skin }) => (skin ? jointsOf(skin).map((node) => inDocumentOrder[node]) : [])),
  );
  for (const bone of needed) needed.add(parents[bone] ?? NONE);
  const lines: string[] = [];
  const leftOut: string[] = [];
  for (const { name, bone: own, restToWorld } of attachments) {
    let bone = own;
    while (bone !== NONE && !needed.has(bone)) bone = parents[bone];
    if (bone === NONE || lines.length === MOST_IN_GOLDSRC) leftOut.push(name);
    else {
      const offset = decimals(product(armatureToRest.at[bone], restToWorld), 12, 3);
      // The compiler reads on after the offset, and only a semicolon stops it.
      lines.push(`$attachment ${lines.length} ${boneWord(model, bone)} ${offset} ; ${quotable(name)}`);
    }
  }
  const message = `GoldSrc holds ${MOST_IN_GOLDSRC} attachments, on bones that move vertices, so these were left out: ${quoteAll(leftOut, 5)}.`;
  if (leftOut.length > 0) issues.add("DATA_DROPPED", message);
  return lines;
}

export const attachmentLines = (model: QcModel): string[] =>
  (model.compiler === "source" ? sourceLines : goldSrcLines)(model, attachmentsOf(model));
