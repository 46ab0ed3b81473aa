// The work that needs no Blender. `check` and `build` run it on threads, so jobs and results are plain data.
import type { Limits } from "../../../schemas/limits.js";
import type { Report } from "../../../schemas/report.js";
import type { Parts } from "../../assets/document/parts.js";
import { isRefusal } from "../../core/issues/refusal.js";
import type { Progress } from "../../core/model/progress.js";
import type { FileOutcome, Operation } from "../operations/operation.js";
import { parseOptions } from "../operations/options.js";
import { repairOperation } from "../operations/repair.js";
import { verifyOperation } from "../operations/verify.js";
import { collectGarbage } from "../pool/garbage.js";
import type { Neighbours } from "./html-report.js";
import { failureText } from "./report-text.js";

export interface TaskCall {
  readonly parts: Parts;
  /** Each operation takes those that it knows. */
  readonly options: Record<string, unknown>;
  readonly limits: Limits;
}

type PageJob = TaskCall & { readonly title: string; readonly report: Report; readonly neighbours: Neighbours };
export type Made = Pick<FileOutcome, "bytes" | "report">;

async function run(operation: Operation, { parts, options, limits }: TaskCall, progress?: Progress): Promise<Made> {
  const known = Object.fromEntries(Object.entries(options).filter(([name]) => name in operation.options.shape));
  const outcome = await operation.run(parts, parseOptions(operation.options, known), limits, progress);
  const { bytes, report } = outcome as FileOutcome;
  return { bytes, report };
}

const withOptions = (job: TaskCall, more: object): TaskCall => ({ ...job, options: { ...job.options, ...more } });

async function verify(job: TaskCall, progress?: Progress): Promise<Report> {
  const tolerance = job.options.max_error ?? job.options.tolerance;
  return (await run(verifyOperation, withOptions(job, { tolerance }), progress)).report;
}

/** A fault that no repair mends is set aside while the rest is mended, and then fails the verdict. */
async function repairWhatCanBe(job: TaskCall, progress?: Progress): Promise<Made> {
  try {
    return await run(repairOperation, job, progress);
  } catch (error) {
    if (!isRefusal(error) || error.code !== "CANNOT_REPAIR" || error.issues.length === 1) throw error;
    const allow = [job.options.allow ?? [], error.issues.slice(1).map(({ code }) => code)].flat();
    const { bytes, report } = await run(repairOperation, withOptions(job, { allow }), progress);
    const files = job.parts.export ?? [];
    const parts = { ...job.parts, export: [...files.slice(0, -1), { ...files.at(-1), content: bytes }] };
    return { bytes, report: { ...(await verify({ ...job, parts }, progress)), repair: report.repair } };
  }
}

const missesBound = ({ ok, max_error, tolerance }: Report): boolean => !ok && max_error.vertex > tolerance;

/** Unless `flatten` or `segments` says otherwise, joints are added only if the skeleton as it is misses the bound. */
async function repair(job: TaskCall, progress?: Progress): Promise<Made> {
  const { flatten, segments } = job.options;
  const plain = await repairWhatCanBe(job, progress);
  if (!missesBound(plain.report) || (flatten !== undefined && segments !== undefined)) return plain;
  const more = { flatten: flatten ?? true, segments: segments ?? true };
  const jointed = await repairWhatCanBe(withOptions(job, more), progress);
  return jointed.report.max_error.vertex < 0.9 * plain.report.max_error.vertex || jointed.report.ok ? jointed : plain;
}

const bake = async (job: TaskCall): Promise<Made> =>
  run((await import("../operations/export.js")).exportOperation, job);

/** A rig that is too broken to play has a report, but no page. */
async function page({ limits, neighbours, ...check }: PageJob): Promise<string | undefined> {
  collectGarbage();
  const { htmlReport } = await import("./html-report.js");
  return htmlReport(check, limits, neighbours).catch((error) => (isRefusal(error) ? undefined : Promise.reject(error)));
}

export const TASKS = { verify, repair, bake, page };
export type Tasks = typeof TASKS;

/** A thread's entry point. An error would lose its class on the way back, so it travels as text. */
export default ({ name, job }: { name: keyof Tasks; job: PageJob }): Promise<unknown> =>
  TASKS[name](job).catch((error: unknown) => Promise.reject(failureText(error)));
