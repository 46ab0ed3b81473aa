// The library. Everything exported here is kept in every later release.
export type { HitboxesReply } from "../schemas/hitboxes.js";
export type { Limits } from "../schemas/limits.js";
export type { BasisReply, BoneReply, MeshReply, PoseReply, ReconstructReply, RigReply } from "../schemas/replies.js";
export type { Cause, Report } from "../schemas/report.js";
export type { RigInput, Settings } from "./app/library/call.js";
export {
  type ConvertOptions,
  convert,
  type ExportedFile,
  type ExportOptions,
  exportRig,
  type MergeOptions,
  merge,
  type SimplifyOptions,
  simplify,
} from "./app/library/edit.js";
export {
  type BasisOptions,
  basis,
  type HitboxesOptions,
  hitboxes,
  load,
  type ReconstructOptions,
  reconstruct,
  type SampleOptions,
  type SampleSettings,
  type Samples,
  sample,
} from "./app/library/evaluate.js";
export {
  type FileInput,
  type ImportOptions,
  importRig,
  type RepairedFile,
  type RepairOptions,
  repair,
  type VerifyOptions,
  verify,
} from "./app/library/files.js";
export type { Pose, RigDocument } from "./app/library/input-types.js";
export { toJson } from "./app/library/to-json.js";
export type { RigHandle } from "./assets/document/load.js";
export type { Issue } from "./core/issues/issue-list.js";
export { Refusal } from "./core/issues/refusal.js";
