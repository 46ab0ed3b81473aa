// What the plugins in this folder expect of the app that registers them.
import type { Registry } from "prom-client";
import type { Admission } from "../src/app/pool/admission.js";
import type { Pool } from "../src/app/pool/pool.js";
import type { Config } from "../src/app/server/config.js";

export interface Service {
  readonly config: Config;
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
