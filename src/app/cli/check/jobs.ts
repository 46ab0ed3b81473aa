import { thisMachine } from "../../server/machine.js";

/** Room for a Blender, or for a large character on a thread. */
const MEMORY_A_JOB = 2 ** 30;

/** How many sources this machine can work on at once. */
export function defaultJobs(): number {
  const { cpus, memory } = thisMachine();
  return Math.max(1, Math.min(cpus, Math.floor(memory / MEMORY_A_JOB)));
}
