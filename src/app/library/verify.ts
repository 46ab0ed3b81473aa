import type { Report } from "../../../schemas/report.js";
import { verifyOperation } from "../operations/verify.js";
import { call, type OptionsOf, objectOf, type RigInput, rigParts, type Settings } from "./call.js";
import { type FileInput, filesOf } from "./import-rig.js";

export interface VerifyOptions extends OptionsOf<typeof verifyOperation> {
  /** What was exported from the rig: GLB, glTF with its buffers, FBX, SMD, or a rig document with clips. */
  readonly export?: FileInput | readonly FileInput[];
}

/**
 * Checks a rig, and compares it with its `expected` poses or with an export. A broken rig gives a report that is not ok.
 * For an export with several armatures, give a list of rigs.
 *
 * @example
 * const { ok, issues, causes } = await verify(readFileSync("hero.json"), { export: readFileSync("hero.glb") });
 */
export async function verify(
  rig: RigInput | readonly RigInput[],
  options: VerifyOptions = {},
  settings: Settings = {},
): Promise<Report> {
  const { export: exported, ...others } = objectOf(options, "options");
  const parts = {
    rig: (Array.isArray(rig) && rig.length > 0 ? rig : [rig]).flatMap((each) => rigParts(each).rig ?? []),
    export: exported === undefined || exported === null ? undefined : filesOf(exported),
  };
  return (await call(verifyOperation, parts, others, settings)).report;
}
