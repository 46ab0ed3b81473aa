// What the parts of one run over a project share.
import { join } from "node:path";
import type { Limits } from "../../../../schemas/limits.js";
import { commandLimits } from "../../server/config.js";
import { FileGuard } from "../file-guard.js";
import { Cache } from "./cache.js";
import { CACHE_FOLDER, type CheckFlags } from "./check-flags.js";
import { defaultJobs } from "./jobs.js";

export interface RunSettings extends Omit<CheckFlags, "cache"> {
  readonly folder: string;
  readonly limits: Limits;
  readonly guard: FileGuard;
  readonly cache: Cache;
  readonly jobs: number;
}

export const settingsOf = (folder: string, flags: CheckFlags): RunSettings => ({
  ...flags,
  folder,
  limits: commandLimits(),
  guard: new FileGuard(),
  cache: new Cache(flags.cache === false ? undefined : (flags.cache ?? join(folder, CACHE_FOLDER))),
  jobs: flags.jobs ?? defaultJobs(),
});
