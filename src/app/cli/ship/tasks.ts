// The work of an export that needs no Blender. `build` runs it on threads, so jobs and results are plain data.
import type { Limits } from "../../../../schemas/limits.js";
import type { Report } from "../../../../schemas/report.js";
import type { Parts } from "../../../assets/document/parts.js";
import { isRefusal } from "../../../core/issues/refusal.js";
import type { Progress } from "../../../core/model/progress.js";
import { exportOperation } from "../../operations/export.js";
import type { FileOutcome, Operation } from "../../operations/operation.js";
import { parseOptions } from "../../operations/options.js";
import { repairOperation } from "../../operations/repair.js";
import { verifyOperation } from "../../operations/verify.js";
import { failureText } from "../report-text.js";

export interface Job {
  readonly task: keyof typeof TASKS;
  readonly parts: Parts;
  /** Each operation takes those that it knows. */
  readonly options: Record<string, unknown>;
  readonly limits: Limits;
}

export type Made = Pick<FileOutcome, "bytes" | "report">;

async function run(operation: Operation, { parts, options, limits }: Job, progress?: Progress): Promise<Made> {
  const known = Object.entries(options).filter(([name]) => name in operation.options.shape);
  const outcome = await operation.run(
    parts,
    parseOptions(operation.options, Object.fromEntries(known)),
    limits,
    progress,
  );
  const { bytes = parts.export?.at(-1)?.content as Uint8Array, report } = outcome as FileOutcome;
  return { bytes, report };
}

const withOptions = (job: Job, more: object): Job => ({ ...job, options: { ...job.options, ...more } });

const verify = (job: Job, progress?: Progress): Promise<Made> =>
  run(verifyOperation, withOptions(job, { tolerance: job.options.max_error ?? job.options.tolerance }), progress);

/** A fault that no repair mends is set aside while the rest is mended, and then fails the verdict. */
async function repairWhatCanBe(job: Job, progress?: Progress): Promise<Made> {
  try {
    return await run(repairOperation, job, progress);
  } catch (error) {
    if (!isRefusal(error) || error.code !== "CANNOT_REPAIR" || error.issues.length === 1) throw error;
    const allow = [job.options.allow ?? [], error.issues.slice(1).map(({ code }) => code)].flat();
    const { bytes, report } = await run(repairOperation, withOptions(job, { allow }), progress);
    const files = job.parts.export ?? [];
    const parts = { ...job.parts, export: [...files.slice(0, -1), { ...files.at(-1), content: bytes }] };
    return { bytes, report: { ...(await verify({ ...job, parts }, progress)).report, repair: report.repair } };
  }
}

const missesBound = ({ ok, max_error, tolerance }: Report): boolean => !ok && max_error.vertex > tolerance;

/** Unless `flatten` or `segments` says otherwise, joints are added only if the skeleton as it is misses the bound. */
async function repair(job: Job, progress?: Progress): Promise<Made> {
  const { flatten, segments } = job.options;
  const plain = await repairWhatCanBe(job, progress);
  if (!missesBound(plain.report) || (flatten !== undefined && segments !== undefined)) return plain;
  const more = { flatten: flatten ?? true, segments: segments ?? true };
  const jointed = await repairWhatCanBe(withOptions(job, more), progress);
  return jointed.report.max_error.vertex < 0.9 * plain.report.max_error.vertex || jointed.report.ok ? jointed : plain;
}

const TASKS = { repair, verify, bake: (job: Job): Promise<Made> => run(exportOperation, job) };

export const runTask = (job: Job, progress?: Progress): Promise<Made> => TASKS[job.task](job, progress);

/** An error loses its class on the way from a thread, so it travels as text. */
export default (job: Job): Promise<Made | string> => runTask(job).catch((error: unknown) => failureText(error));
