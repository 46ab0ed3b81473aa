// A whole model for studiomdl: the QC, and the SMD files that it names.
import type { Limits } from "../../../../schemas/limits.js";
import { refuse } from "../../../core/issues/refusal.js";
import { quote } from "../../../core/issues/wording.js";
import type { BakedClip, BakedScene } from "../../bake/scene.js";
import type { Hitbox } from "../../hitboxes/hitboxes.js";
import { PHYSICS, REFERENCE } from "../smd/model-files.js";
import { distinctNames, withoutAccents } from "../smd/write/names.js";
import { decimals, writeSmd } from "../smd/write/write-smd.js";
import { attachmentLines } from "./attachments.js";
import { ikChainLines } from "./ik-chains.js";
import { boneWord, type QcModel } from "./model.js";
import { collisionLines, collisionScene, ragdollParts } from "./ragdoll.js";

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
