// A whole model for studiomdl: the QC, and the SMD files that it names.
import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";
import { quote, quoteAll } from "../../../core/issues/wording.js";
import { createVector, type Mat4, product } from "../../../core/math/matrix.js";
import { toDegrees } from "../../../core/math/numbers.js";
import { meshAt, objectNode } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { anglesOf } from "../../../runtime/constraints/angles.js";
import { restPose } from "../../../runtime/pose/rest.js";
import { type BakedClip, type BakedScene, jointsOf } from "../../bake/scene.js";
import type { Hitbox } from "../../hitboxes/hitboxes.js";
import { holdingBone } from "../../hitboxes/skin.js";
import { PHYSICS, REFERENCE } from "../smd/model-files.js";
import { distinctNames, LONGEST_BONE, quotable, withoutAccents } from "../smd/write/names.js";
import { decimals, writeSmd } from "../smd/write/write-smd.js";
import { ikChainLines } from "./ik-chains.js";
import { bakedBoneOf, boneWord, type QcModel } from "./model.js";
import { collisionLines, collisionScene, ragdollParts } from "./ragdoll.js";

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

export /** An `$attachment` for each object that hangs from a bone. */
const attachmentLines = (model: QcModel): string[] =>
  (model.compiler === "source" ? sourceLines : goldSrcLines)(model, attachmentsOf(model));

export interface QcFiles {
  /** The model's name, as the files have it. */
  readonly stem: string;
  readonly qc: Uint8Array;
  readonly smds: readonly { readonly name: string; readonly bytes: Uint8Array }[];
}

/** GoldSrc keeps this much of a sequence's name. */
const LONGEST_NAME = 31;

/** A name that is safe in a path, a QC and a console command. Other scripts' letters stay distinct, as hexadecimal. */
function plainName(name: string): string {
  const spelled = withoutAccents(name).replace(/\P{ASCII}/gu, (letter) => (letter.codePointAt(0) ?? 0).toString(16));
  return spelled.replace(/[^\w-]/g, "_") || "_";
}

/** Every file's name starts with the model's, so that several models can share a folder. */
export function writeQc(model: QcModel, boxes: readonly Hitbox[], name: string, limits: Limits): QcFiles {
  const { scene, compiler, issues } = model;
  const isSource = compiler === "source";
  const stem = plainName(name);
  const smds: { name: string; bytes: Uint8Array }[] = [];
  let size = 0;
  /** Writes a file, and gives the QC's name for it. GoldSrc's compiler adds the extension itself. */
  const addSmd = (part: string, of: BakedScene, clip?: BakedClip): string => {
    const bytes = writeSmd(of, clip, issues, limits);
    size += bytes.length;
    if (size > limits.reply_bytes) {
      refuse(
        "LIMIT_EXCEEDED",
        `The SMD files would be over the limit of ${limits.reply_bytes} bytes. Choose one action.`,
      );
    }
    smds.push({ name: `${stem}_${part}.smd`, bytes });
    return `${stem}_${part}${isSource ? ".smd" : ""}`;
  };

  const wanted = scene.clips.map((clip) => plainName(clip.name));
  const sequenceNames = distinctNames(wanted, LONGEST_NAME);
  const [referencePart, physicsPart, ...clipParts] = distinctNames([REFERENCE, PHYSICS, ...wanted], LONGEST_NAME);
  const reference = addSmd(referencePart, scene);
  const sequences = scene.clips.map((clip, index) => {
    const message = `The sequence of ${quote(clip.name)} is named ${quote(sequenceNames[index])}.`;
    if (sequenceNames[index] !== clip.name) issues.add("NAME_CHANGED", message, {}, "sequence");
    return [sequenceNames[index], addSmd(clipParts[index], scene, clip)];
  });
  // A model must have a sequence.
  if (sequences.length === 0) sequences.push(["idle", reference]);

  const parts = isSource ? ragdollParts(model, boxes) : [];
  const sections = [
    [
      `$modelname "${stem}.mdl"`,
      ...(isSource ? [`$cdmaterials "models/${stem}"`, '$surfaceprop "flesh"'] : ['$cd "."', '$cdtexture "."']),
      `$body "body" "${reference}"`,
    ],
    attachmentLines(model),
    [
      ...(isSource && boxes.length > 0 ? ['$hboxset "default"'] : []),
      ...boxes.map(({ bone, min, max }) => `$hbox 0 ${boneWord(model, bone)} ${decimals([...min, ...max], 0, 6)}`),
    ],
    // A sequence's IK rules can only name a chain that comes before it.
    isSource ? ikChainLines(model) : [],
    sequences.map(([sequence, file]) => `$sequence "${sequence}" "${file}" fps ${Number(scene.fps.toFixed(6))}`),
    parts.length > 0 ? collisionLines(model, parts, addSmd(physicsPart, collisionScene(model, parts))) : [],
  ];
  const text = sections.flatMap((lines) => (lines.length > 0 ? `${lines.join("\n")}\n` : [])).join("\n");
  return { stem, qc: new TextEncoder().encode(text), smds };
}
