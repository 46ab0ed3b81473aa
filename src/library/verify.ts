import type { Report } from "../../schemas/report.js";
import { verifyOperation } from "../operations/verify.js";
import { call, type OptionsOf, type RigInput, rigParts, type Settings } from "./call.js";

export type VerifyOptions = OptionsOf<typeof verifyOperation>;

/**
 * Checks a rig, and compares it with its `expected` poses. A broken rig gives a report that is not ok.
 *
 * @example
 * const { ok, issues, causes } = await verify(readFileSync("arm.json"), { tolerance: 0.001 });
 */
export async function verify(rig: RigInput, options: VerifyOptions = {}, settings: Settings = {}): Promise<Report> {
  return (await call(verifyOperation, rigParts(rig), options, settings)).report;
}
