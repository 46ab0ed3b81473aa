// The service over loopback, with upload, parsing and download, and the memory that it takes.
import { readFileSync } from "node:fs";
import { type RunningService, startService } from "../../test/support/service.js";
import { blender } from "../blender.js";
import { lastPose, post, queryOf } from "../client.js";
import { checkAgreement, leastTime } from "../measuring.js";
import { inMebibytes, type Row, speedRow, type Wanted } from "../section.js";
import { documentFor, FRAMES, JOB_NAMES, JOBS, type Job, optionsFor, valuesOf, workload } from "../workload.js";

export const ROWS = [...JOBS, "launch", "again"];
const FLOORS = { linear: 4, volume: 6, pose: 12 };
const POSES_A_FRAME = { linear: 8, volume: 8, pose: 64 };

let bodiesMade = 0;

/** Each call of the result gives the job's rig in bytes that the service has not seen: they end in other white space. */
function newBodies(job: Job): () => Buffer {
  const body = Buffer.from(JSON.stringify(documentFor(job, workload().document)) + " ".repeat(32));
  return () => {
    body.write((bodiesMade++).toString(2).replaceAll("0", " ").replaceAll("1", "\n"), body.length - 32);
    return body;
  };
}

async function streamRow({ url }: RunningService, job: Job): Promise<Row> {
  const { milliseconds, last } = workload().loops[job];
  const [body, step, poses] = [newBodies(job), 1 / POSES_A_FRAME[job], FRAMES * POSES_A_FRAME[job]];
  const route = `${url}/v1/sample?${queryOf({ ...optionsFor(job), frames: `${step}..${FRAMES}:${step}` })}`;
  const measure = `HTTP, ${poses.toLocaleString("en-US")} frames streamed: ${JOB_NAMES[job]}`;
  const ours = await leastTime(() => post(route, body(), "application/cbor-seq"));
  checkAgreement(measure, valuesOf(job, lastPose(await post(route, body(), "application/cbor-seq", true))), last);
  return speedRow(measure, ours, "Blender's loop", poses * milliseconds, FLOORS[job]);
}

async function launchRow({ url }: RunningService, isNew: boolean): Promise<Row> {
  const { blendFile, loops } = workload();
  const newBody = newBodies("linear");
  const first = newBody();
  const body = isNew ? newBody : () => first;
  const route = `${url}/v1/reconstruct?${queryOf({ ...optionsFor("linear"), frame: FRAMES })}`;
  const measure = `HTTP, one pose from ${(first.length / 1e6).toFixed(1)} MB of JSON, ${isNew ? "new" : "sent again"}`;
  const ours = await leastTime(() => post(route, body(), "application/cbor"));
  const pose = lastPose(await post(route, body(), "application/cbor", true));
  checkAgreement(measure, valuesOf("linear", pose), loops.linear.last);
  const theirs = await leastTime(() =>
    blender(blendFile, "--python-expr", `import bpy; bpy.context.scene.frame_set(${FRAMES})`),
  );
  return speedRow(measure, ours, "launching Blender", theirs, isNew ? 5 : 25);
}

/** Linux alone tells another process's peak. */
function memoryRows(measure: string, service: RunningService, field: "VmRSS" | "VmHWM", mebibytes: number): Row[] {
  if (process.platform !== "linux") return [];
  const status = readFileSync(`/proc/${service.process.pid}/status`, "utf8");
  const bytes = 1024 * Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]);
  const goal = `under ${mebibytes} MiB`;
  return [{ measure, ours: inMebibytes(bytes), peer: "", result: "", goal, met: bytes < mebibytes * 2 ** 20 }];
}

export default async function service(wanted: Wanted): Promise<Row[]> {
  const running = await startService({ RIGPROOF_WORKERS: "2", RIGPROOF_MEMORY_BYTES: String(2 ** 31) });
  try {
    const idle = memoryRows("Memory, idle with two workers", running, "VmRSS", 200);
    const rows: Row[] = [];
    for (const job of JOBS.filter(wanted)) rows.push(await streamRow(running, job));
    if (wanted("launch")) rows.push(await launchRow(running, true));
    if (wanted("again")) rows.push(await launchRow(running, false));
    return [...rows, ...idle, ...memoryRows("Memory, peak over those requests", running, "VmHWM", 500)];
  } finally {
    await running.stop();
  }
}
