import type { Pool } from "../pool/pool.js";
import type { Admission } from "./admission.js";
import type { Config } from "./config.js";

/** What the routes share. */
export interface Service {
  readonly config: Config;
  readonly pool: Pool;
  readonly admission: Admission;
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
