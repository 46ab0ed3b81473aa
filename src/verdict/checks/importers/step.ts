// An importer is a list of steps from a file to what the engine plays.
import type { EngineProfile } from "../../../../schemas/targets.js";
import type { ModelFile } from "../../../assets/formats/imported.js";
import type { Code } from "../../../core/issues/codes.js";
import type { IssueDetails } from "../../../core/issues/issue-list.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Clip, Track } from "../../../core/model/motion.js";
import type { Rig } from "../../../core/model/rig.js";
import type { Pairing } from "../../pairing/pairing.js";

export interface Importing {
  /** The engine's name, for a message. */
  readonly engine: string;
  readonly profile: EngineProfile;
  readonly file: ModelFile;
  readonly pairing: Pairing;
  /** The source's meshes whose modifiers were applied, so that our skinning of them is no measure. */
  readonly modified: ReadonlySet<number>;
  /** The file's clips that belong to the character, and those of its meshes that Blender shows. */
  readonly meshes: readonly Mesh[];
  readonly clips: readonly Clip[];
  /** The times, in seconds, at which a clip is compared. */
  timesOf(clip: Clip): number[];
  report(code: Code, message: string, details: IssueDetails, alike?: string): void;
}

/** What a step does to the way that the file plays. It is measured, and reported if it passes the tolerance. */
export interface ImportChange {
  readonly rig?: (rig: Rig) => Rig;
  readonly tracksOf?: (clip: Clip) => readonly Track[];
  /** Left out where another check names the loss. A warning is an estimate, and stays out of the report's figures. */
  readonly finding?: { code: Code; what: string; fix: string; severity?: "warning" };
}

/** A step reports what it can see outright, and returns a change whose effect must be measured. */
// biome-ignore lint/suspicious/noConfusingVoidType: A step that only reports has no return statement.
export type ImportStep = (importing: Importing) => ImportChange | undefined | void;
