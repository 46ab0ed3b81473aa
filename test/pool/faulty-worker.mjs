// The real worker, but for a few bodies that make it misbehave.
import work from "../../dist/src/pool/worker.js";

const FAULTS = {
  crash: () => process.exit(1),
  throw: () => null.secret,
  spin() {
    for (;;);
  },
  hoard() {
    for (const kept = []; ; ) kept.push(Array(10_000).fill({}));
  },
};

export default function (assignment) {
  const fault = FAULTS[Buffer.from(assignment.job.body.subarray(0, 5)).toString()];
  if (!fault) return work(assignment);
  assignment.port.postMessage("started");
  return fault();
}
