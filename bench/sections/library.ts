// A frame in the library, on one thread, against Blender's own loop and against three.js.
import { checkAgreement } from "../measuring.js";
import { type Row, speedRow } from "../section.js";
import { threeLoop } from "../three.js";
import { JOB_NAMES, JOBS, libraryLoop, workload } from "../workload.js";

const FLOORS = { linear: 10, volume: 6, pose: undefined };

export default async function library(): Promise<Row[]> {
  const { document, loops } = workload();
  const rows: Row[] = [];
  for (const job of JOBS) {
    const measure = `Library, a frame: ${JOB_NAMES[job]}`;
    const ours = await libraryLoop(job, document);
    checkAgreement(measure, ours.last, loops[job].last);
    rows.push(speedRow(measure, ours.milliseconds, "Blender's loop", loops[job].milliseconds, FLOORS[job]));
    if (job !== "linear") continue;
    const three = await threeLoop(document, loops.pose.last);
    checkAgreement("three.js", ours.last, three.last);
    rows.push(speedRow(measure, ours.milliseconds, "three.js", three.milliseconds, 25));
  }
  return rows;
}
