// Verifies one asset, or makes its page, on a thread of its own.
import type { Limits } from "../../../../schemas/limits.js";
import type { AssetOptions } from "../../../../schemas/project.js";
import type { Report } from "../../../../schemas/report.js";
import type { Parts } from "../../../assets/document/parts.js";
import { isRefusal } from "../../../core/issues/refusal.js";
import { parseOptions } from "../../operations/options.js";
import { verifyOperation } from "../../operations/verify.js";
import { collectGarbage } from "../../pool/garbage.js";
import type { Neighbours } from "../html-report.js";
import { failureText } from "../report-text.js";

export interface VerifyJob {
  readonly parts: Parts;
  readonly options: AssetOptions;
  readonly limits: Limits;
}

export interface PageJob extends VerifyJob {
  readonly title: string;
  readonly report: Report;
  readonly neighbours: Neighbours;
}

/** `error` says why there is no report. */
export type Verdict = { report: Report; error?: undefined } | { report?: undefined; error: string };

export async function verifyAsset({ parts, options, limits }: VerifyJob): Promise<Verdict> {
  try {
    const { report } = await verifyOperation.run(parts, parseOptions(verifyOperation.options, options), limits);
    return { report };
  } catch (error) {
    return { error: failureText(error) };
  }
}

/** A rig that is too broken to play has a report, but no page. */
export async function makePage({ limits, neighbours, ...check }: PageJob): Promise<string | undefined> {
  collectGarbage();
  const { htmlReport } = await import("../html-report.js");
  return htmlReport(check, limits, neighbours).catch((error: unknown) =>
    isRefusal(error) ? undefined : Promise.reject(error),
  );
}
