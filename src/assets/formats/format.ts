// What the rest of the program knows about a file format. `table.ts` lists the formats.
import type { Limits } from "../../../schemas/limits.js";
import type { Compiler, TargetName } from "../../../schemas/targets.js";
import type { IssueList } from "../../core/issues/issue-list.js";
import type { CoordinateSystem } from "../../core/model/coordinate-system.js";
import type { Rig } from "../../core/model/rig.js";
import type { BakedClip, BakedScene } from "../bake/scene.js";
import type { Imported } from "./imported.js";
import type { SourceFile } from "./source-file.js";

export interface ReadRequest {
  /** One file, or several if the format `joinsFiles`. */
  readonly files: readonly SourceFile[];
  /** The files that are no model themselves, such as a glTF's buffers. */
  readonly companions: readonly SourceFile[];
  /** The frame rate that the user gave, if any. */
  readonly fps: number | undefined;
  /** Whether to keep what the format defines and engines leave out on import, such as FBX's curves between frames. */
  readonly isExact: boolean;
  /** SMD files are read as the compiler of this engine reads them. */
  readonly target: TargetName | undefined;
  readonly issues: IssueList;
  readonly limits: Limits;
}

export interface Writer {
  readonly extension: "glb" | "smd";
  readonly mediaType: string;
  /** The axes and unit that a scene must have before it is written. Without a unit, its numbers stay as they are. */
  readonly coordinates: CoordinateSystem;
  /**
   * True if nodes only move and turn, meshes have no morph targets, there is one pose for every whole frame, and a file
   * holds the model or one clip.
   */
  readonly isRigid: boolean;
  /** The scene with names that the format can hold. Call it before `write`. */
  withNames?(scene: BakedScene, issues: IssueList, compiler?: Compiler): BakedScene;
  /** Reports what the rig has and the file cannot hold. */
  reportOmissions?(rig: Rig, scene: BakedScene, issues: IssueList): void;
  /** `clip` is the one to write, where a file holds only one. */
  write(scene: BakedScene, clip: BakedClip | undefined, issues: IssueList, limits: Limits): Uint8Array;
}

export interface Format {
  readonly name: string;
  /** The name for a message. */
  readonly label: string;
  /** In lower case. They decide only where no format knows the content. */
  readonly extensions: readonly string[];
  /** Whether the content is of this format. */
  detect(file: SourceFile): boolean;
  /** Loads the reader on first use, so that a command does not start slowly for formats that it never meets. */
  read(request: ReadRequest): Promise<Imported>;
  /** The relative paths of the other files that this one needs. */
  companionPaths?(file: SourceFile, withImages: boolean): string[];

  /** Whether all files of this format that are given together make one model. */
  readonly joinsFiles: boolean;
  /** Whether a file says how long its unit is. */
  readonly statesUnit: boolean;
  /** Whether Blender's exporter takes its unit to be as long as the scene's Unit Scale says, rather than a metre. */
  readonly appliesUnitScale: boolean;
  /** Whether each mesh stays its own, rather than all sharing one list of triangles. */
  readonly keepsMeshesApart: boolean;
  /** Whether a mesh without a list of triangles may still have faces. If not, it is only points or lines. */
  readonly mayOmitFaces: boolean;
  /** Whether names that differ only in case mean the same bone. */
  readonly ignoresCase: boolean;
  /** Whether an engine may play the weights as stored, without dividing them by their sum. */
  readonly playsRawWeights: boolean;
  /** Whether a mesh under a node transform that mirrors has its winding reversed, so that it still faces out. */
  readonly flipsMirroredFaces: boolean;
  /** Whether the bones of a file without a mesh are stored in their rest pose. */
  readonly hasRestWithoutMesh: boolean;
}
