// Hundreds of constraints, IK and B-Bones.
import { checkAgreement } from "../measuring.js";
import { type Row, speedRow, type Wanted } from "../section.js";
import { JOB_NAMES, JOBS, libraryLoop, workload } from "../workload.js";

export const ROWS = JOBS;
/** IK stops within a thousandth of its goal, in Blender and here. */
const TOLERANCE = 1e-3;
const FLOORS = { linear: 8, volume: 2, pose: 5 };

export default async function rigify(wanted: Wanted): Promise<Row[]> {
  const { document, loops } = workload("human");
  const rows: Row[] = [];
  for (const job of JOBS.filter(wanted)) {
    const measure = `Library, a Rigify human of ${document.armature.bones.length} bones: ${JOB_NAMES[job]}`;
    const ours = await libraryLoop(job, document);
    checkAgreement(measure, ours.last, loops[job].last, TOLERANCE);
    rows.push(speedRow(measure, ours.milliseconds, "Blender's loop", loops[job].milliseconds, FLOORS[job]));
  }
  return rows;
}
