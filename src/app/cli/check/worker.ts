// Verifies one asset, on a thread of its own.
import type { Limits } from "../../../../schemas/limits.js";
import type { AssetOptions } from "../../../../schemas/project.js";
import type { Report } from "../../../../schemas/report.js";
import type { Parts } from "../../../assets/document/parts.js";
import { isRefusal } from "../../../core/issues/refusal.js";
import { parseOptions } from "../../operations/options.js";
import { verifyOperation } from "../../operations/verify.js";
import { failureText } from "../report-text.js";

export interface VerifyJob {
  readonly parts: Parts;
  readonly options: AssetOptions;
  readonly limits: Limits;
  /** Given if a page is wanted. */
  readonly pageTitle?: string;
}

/** `error` says why there is no report. */
export type Verdict =
  { report: Report; page?: string; error?: undefined } | { report?: undefined; page?: undefined; error: string };

export default async function verifyAsset({ parts, options, limits, pageTitle }: VerifyJob): Promise<Verdict> {
  try {
    const { report } = await verifyOperation.run(parts, parseOptions(verifyOperation.options, options), limits);
    if (pageTitle === undefined) return { report };
    const { htmlReport } = await import("../html-report.js");
    // A rig that is too broken to play has a report, but no page.
    const page = await htmlReport({ title: pageTitle, parts, options, report }, limits).catch((error: unknown) =>
      isRefusal(error) ? undefined : Promise.reject(error),
    );
    return { report, page };
  } catch (error) {
    return { error: failureText(error) };
  }
}
