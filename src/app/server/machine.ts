import { readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";

export interface Machine {
  readonly cpus: number;
  readonly memory: number;
}

function readOrNothing(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** The CPU quota of the container, in cores. Node 20 does not read it. */
export function cpuQuota(read: (path: string) => string = readOrNothing): number {
  const version1 = ["quota", "period"].map((name) => read(`/sys/fs/cgroup/cpu/cpu.cfs_${name}_us`)).join(" ");
  const [quota, period] = (read("/sys/fs/cgroup/cpu.max") || version1).trim().split(/\s+/).map(Number);
  return quota > 0 && period > 0 ? quota / period : Number.POSITIVE_INFINITY;
}

/** What this process may use: the container's limits, or the host's. */
export const thisMachine = (): Machine => ({
  cpus: Math.min(availableParallelism(), Math.ceil(cpuQuota())),
  memory: Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY),
});
