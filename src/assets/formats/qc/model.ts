import type { Compiler } from "../../../../schemas/targets.js";
import type { IssueList } from "../../../core/issues/issue-list.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { BakedScene } from "../../bake/scene.js";

/** What a QC is written from. */
export interface QcModel {
  readonly source: Rig;
  /** Rigid, in one tree, and with the names that its SMD files have. */
  readonly scene: BakedScene;
  /** The scene as a rig. Its bones are the scene's nodes, and its armature is the world. */
  readonly baked: Rig;
  readonly compiler: Compiler;
  readonly issues: IssueList;
}

/** The source's node that a baked bone was made from, or NONE. */
export const sourceOf = ({ scene, baked }: QcModel, bone: number): number =>
  scene.nodes[baked.skeleton.documentIndex[bone]].source;

/** The baked bone that was made from a node of the source, or NONE. */
export function bakedBoneOf({ scene, baked }: QcModel, node: number): number {
  return baked.skeleton.inDocumentOrder[scene.nodes.findIndex(({ source }) => source === node)] ?? NONE;
}

/** A baked bone's name as a word of the QC. */
export const boneWord = ({ baked }: QcModel, bone: number): string => `"${baked.skeleton.bones[bone].name}"`;
