import { readFileSync } from "node:fs";
import { metric } from "./http.js";
import type { RunningService } from "./service.js";

/** The most bytes that the service has held. Only Linux keeps that; elsewhere it is what the service holds now. */
export async function peakMemory({ url, process: { pid } }: RunningService): Promise<number> {
  if (process.platform !== "linux") return metric(url, "process_resident_memory_bytes");
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
}
