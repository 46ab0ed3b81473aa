// What the plugins in this folder expect of the app that registers them.
import type { Registry } from "prom-client";
import type { Limits } from "../schemas/limits.js";
import type { Admission } from "../src/app/pool/admission.js";
import type { Pool } from "../src/app/pool/pool.js";

export interface RouteSettings {
  readonly token?: string;
  readonly limits: Limits;
  readonly work_seconds: number;
  readonly upload_seconds: number;
  readonly stall_seconds: number;
}

export interface Service {
  readonly config: RouteSettings;
  readonly pool: Pool;
  readonly admission: Admission;
  readonly metrics: Registry;
  phase: "warming" | "ready" | "draining";
}

declare module "fastify" {
  interface FastifyInstance {
    service: Service;
  }
  interface FastifyRequest {
    /** The code that the request was refused with, for the log and the metrics. */
    refusal?: string;
  }
}
