// The service's settings, read from the environment once, at start.
import { readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { z } from "zod";
import { DEFAULT_LIMITS, type Limits, limitsSchema } from "../../../schemas/limits.js";
import { choiceOption, numberOption } from "../../../schemas/options.js";
import { refuse } from "../../core/issues/refusal.js";
import { MEMORY_A_BODY_BYTE } from "../pool/reservation.js";

interface Machine {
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

const MiB = 2 ** 20;
const MEMORY_A_WORKER = 512 * MiB;
const MOST_WORKERS_BY_DEFAULT = 8;
/** An array or object can take this much once it is parsed and read. */
const MEMORY_A_CONTAINER = 256;
const MEMORY_A_REPLY_BYTE = 8;
/** Node reads no larger file at once. */
const LARGEST_FILE = 2 ** 31 - 1;
/** Ten times this still fits the 32 bits of a timer. */
const LONGEST_SECONDS = 86_400;

const count = numberOption(z.int().min(1));
const seconds = numberOption(z.number().positive().max(LONGEST_SECONDS));
const LOG_LEVELS = ["silent", "fatal", "error", "warn", "info", "debug", "trace"] as const;

const serviceSchema = z.object({
  host: z.string().default("127.0.0.1").describe("The address to listen on. The image sets `0.0.0.0`."),
  port: numberOption(z.int().min(0).max(65_535)).default(3000).describe("0 picks a free port."),
  token: z
    .string()
    .trim()
    .regex(/^[!-~]+$/, "expected printable ASCII without spaces")
    .optional()
    .describe("If set, `/v1/` routes need `Authorization: Bearer` with it."),
  log_level: choiceOption(LOG_LEVELS).default("info").describe("One of pino's levels, or `silent`."),
  memory_bytes: numberOption(z.int().min(128 * MiB))
    .optional()
    .describe("The memory to plan for. Default: the container's limit, or the host's."),
  workers: count
    .optional()
    .describe("Whole replies made at once. Default: one for each CPU and 512 MiB, and at most 8."),
  streams: count.optional().describe("Streams open at once, on threads beyond those. Default: as many as workers."),
  budget_bytes: count
    .optional()
    .describe("Large bodies wait while bodies and replies hold this much. Default: a sixteenth of the memory."),
  queue: numberOption(z.int().min(0)).default(512).describe("Requests that may wait. The next gets 503."),
  queue_seconds: seconds.default(30).describe("How long one may wait for the budget, a worker or memory before a 503."),
  work_seconds: seconds.default(60).describe("Work on one request. Waiting for a stream's reader does not count."),
  upload_seconds: seconds.default(120).describe("The time for a whole body to arrive."),
  stall_seconds: seconds.default(20).describe("How long a client may send nothing, or read nothing."),
  drain_seconds: numberOption(z.number().min(0).max(LONGEST_SECONDS))
    .default(0)
    .describe("After SIGTERM, how long new requests are still taken while `/readyz` is off."),
  shutdown_seconds: seconds.default(80).describe("After that, how long the requests under way have to finish."),
});

type Given = z.output<typeof serviceSchema>;
export type Config = Required<Omit<Given, "token">> & Pick<Given, "token"> & { limits: Limits };

const variableOf = (key: string): string => (["host", "port"].includes(key) ? key : `rigproof_${key}`).toUpperCase();

const SCHEMAS: [string, z.ZodType][] = [...Object.entries(serviceSchema.shape), ...Object.entries(limitsSchema.shape)];

/** Every environment variable that the service reads. */
export const SETTINGS = SCHEMAS.map(([key, schema]) => ({
  variable: variableOf(key),
  byDefault: schema.parse(undefined),
  description: schema.description,
}));

/** A command has the machine to itself, so its limits on size grow with the memory. A variable still overrules them. */
export function commandLimits(env: NodeJS.ProcessEnv = process.env, machine: Machine = thisMachine()): Limits {
  const { limits, memory_bytes } = readConfig(env, machine);
  const grown = (name: keyof Limits, memoryEach: number): number =>
    env[variableOf(name)]
      ? limits[name]
      : Math.max(limits[name], Math.min(LARGEST_FILE, Math.floor(memory_bytes / memoryEach)));
  const [body_bytes, reply_bytes] = [grown("body_bytes", 4), grown("reply_bytes", 4)];
  return {
    ...limits,
    body_bytes,
    reply_bytes,
    vertices: grown("vertices", 512),
    containers: grown("containers", MEMORY_A_CONTAINER),
  };
}

/** An empty variable counts as unset. A refusal names each bad variable, and never its value. */
export function readConfig(env: NodeJS.ProcessEnv = process.env, machine: Machine = thisMachine()): Config {
  const limitsShape = Object.fromEntries(Object.keys(limitsSchema.shape).map((key) => [key, count.optional()]));
  const texts = Object.fromEntries(SCHEMAS.map(([key]) => [key, env[variableOf(key)] || undefined]));
  const [service, limits] = [serviceSchema.safeParse(texts), z.object(limitsShape).safeParse(texts)];
  if (!service.success || !limits.success) {
    const faults = [service, limits].flatMap((result) => result.error?.issues ?? []);
    refuse(
      "INVALID_OPTION",
      faults.map(({ path, message }) => `${variableOf(String(path[0]))}: ${message}`).join("; "),
    );
  }

  const given = service.data;
  const memory = given.memory_bytes ?? machine.memory;
  const fitting = Math.min(machine.cpus, Math.floor(memory / MEMORY_A_WORKER), MOST_WORKERS_BY_DEFAULT);
  const workers = given.workers ?? Math.max(1, fitting);
  const within = (name: keyof Limits, memoryEach: number): number =>
    limits.data[name] ?? Math.min(DEFAULT_LIMITS[name], Math.floor(memory / memoryEach));
  return {
    ...given,
    memory_bytes: memory,
    workers,
    streams: given.streams ?? workers,
    budget_bytes: given.budget_bytes ?? Math.floor(memory / MEMORY_A_BODY_BYTE),
    limits: limitsSchema.parse({
      ...limits.data,
      body_bytes: within("body_bytes", MEMORY_A_BODY_BYTE),
      containers: within("containers", MEMORY_A_CONTAINER),
      reply_bytes: within("reply_bytes", MEMORY_A_REPLY_BYTE),
    }),
  };
}
