// A frame in the library, on one thread, against Blender's own loop and against three.js.
import { load, reconstruct, sample } from "../../dist/src/index.js";
import { checkAgreement, leastTime } from "../measuring.js";
import { inMilliseconds, type Row, speedRow, type Wanted } from "../section.js";
import { threeLoop } from "../three.js";
import { type Document, documentFor, FRAMES, JOB_NAMES, JOBS, libraryLoop, shuffled, workload } from "../workload.js";

export const ROWS = [...JOBS, "shuffled", "three", "loaded"];
const FLOORS = { linear: 13, volume: 10, pose: undefined };

const MOST_WHEN_SHUFFLED = 1.15;

async function shuffledRow(measure: string, inOrder: Document, milliseconds: number, last: number[]): Promise<Row> {
  const { document, order } = shuffled(inOrder);
  const ours = await libraryLoop("linear", document);
  checkAgreement(
    "Shuffled",
    ours.last,
    order.flatMap((vertex) => last.slice(3 * vertex, 3 * vertex + 3)),
  );
  return {
    measure: `${measure}, vertices shuffled`,
    ours: inMilliseconds(ours.milliseconds),
    peer: `in order: ${inMilliseconds(milliseconds)}`,
    result: `${(ours.milliseconds / milliseconds).toFixed(2)}× as long`,
    goal: `${MOST_WHEN_SHUFFLED}× at most`,
    met: ours.milliseconds <= MOST_WHEN_SHUFFLED * milliseconds,
  };
}

/** With the default outputs, and arrays that are the caller's to keep. */
async function loadedRow(document: Document): Promise<Row> {
  const rig = load(documentFor("linear", document));
  const frames = Array.from({ length: FRAMES }, (_, index) => 1 + index);
  const ours = await leastTime(() => {
    for (const frame of frames) reconstruct(rig, { frame });
  });
  const inSample = await leastTime(() => {
    for (const _pose of sample(rig, { frames }));
  });
  return {
    measure: "Library, `reconstruct` of a loaded rig",
    ours: inMilliseconds(ours / FRAMES),
    peer: `a pose of \`sample\`: ${inMilliseconds(inSample / FRAMES)}`,
    result: `${(ours / inSample).toFixed(1)}× as long`,
  };
}

export default async function library(wanted: Wanted): Promise<Row[]> {
  const { document, loops } = workload();
  const rows: Row[] = [];
  for (const job of JOBS) {
    const beside = job === "linear" ? ["shuffled", "three"].filter(wanted) : [];
    if (!wanted(job) && beside.length === 0) continue;
    const measure = `Library, a frame: ${JOB_NAMES[job]}`;
    const ours = await libraryLoop(job, document);
    checkAgreement(measure, ours.last, loops[job].last);
    if (wanted(job)) {
      rows.push(speedRow(measure, ours.milliseconds, "Blender's loop", loops[job].milliseconds, FLOORS[job]));
    }
    if (beside.includes("shuffled"))
      rows.push(await shuffledRow(measure, document, ours.milliseconds, loops[job].last));
    if (!beside.includes("three")) continue;
    const three = await threeLoop(document, loops.pose.last);
    checkAgreement("three.js", ours.last, three.last);
    rows.push(speedRow(measure, ours.milliseconds, "three.js", three.milliseconds, 25));
  }
  if (wanted("loaded")) rows.push(await loadedRow(document));
  return rows;
}
