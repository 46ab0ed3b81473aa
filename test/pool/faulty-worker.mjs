// The real worker, but for a few bodies that make it misbehave.
import work from "../../dist/src/app/pool/worker.js";

const FAULTS = {
  crash: () => process.exit(1),
  throw: () => null.secret,
  spin() {
    for (;;);
  },
  // Typed arrays are outside the heap, so V8's limit does not stop this. It is bounded, in case nothing does.
  bloat() {
    const kept = [];
    while (kept.length < 16) kept.push(new Uint8Array(2 ** 26).fill(1));
    for (;;) kept.reverse();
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
