import { setTimeout as sleep } from "node:timers/promises";
import type { FastifyInstance } from "fastify";
import { refuse } from "../../core/issues/refusal.js";
import { nearest } from "../../core/issues/wording.js";
import { buildApp } from "./app.js";
import { type Config, readConfig, SETTINGS } from "./config.js";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;

/** Runs the service until SIGTERM or SIGINT, and resolves when it has drained. Bad settings are a Refusal. */
export async function serve({ port, host }: { port?: number; host?: string } = {}): Promise<void> {
  const config = readConfig({
    ...process.env,
    PORT: port?.toString() ?? process.env.PORT,
    HOST: host ?? process.env.HOST,
  });
  // The handlers stay on: under npm, one signal to the process group arrives twice.
  const stopped = new Promise((resolve) => {
    for (const signal of SIGNALS) process.on(signal, resolve);
  });
  const app = await buildApp(config);
  try {
    warnOfMisspeltSettings(app);
    const url = await app.listen({ port: config.port, host: config.host }).catch((error: NodeJS.ErrnoException) => {
      return refuse(
        "INVALID_OPTION",
        `Cannot listen on ${config.host}:${config.port} (${error.code}). Set HOST or PORT.`,
      );
    });
    await app.service.pool.warm;
    const { token, ...settings } = config;
    app.log.info({ url, settings, needs_token: token !== undefined }, "ready");
    await stopped;
    await drain(app, config);
  } finally {
    await app.close();
  }
}

async function drain({ service, log }: FastifyInstance, config: Config): Promise<void> {
  const { admission } = service;
  service.phase = "draining";
  log.info({ open: admission.open }, "draining");
  await sleep(1000 * config.drain_seconds);
  await Promise.race([admission.close(), sleep(1000 * config.shutdown_seconds, undefined, { ref: false })]);
  log[admission.open > 0 ? "warn" : "info"]({ cut_short: admission.open }, "stopping");
}

/** Only near misses: Kubernetes sets other RIGPROOF_ variables for a Service of that name. */
function warnOfMisspeltSettings({ log }: FastifyInstance): void {
  const known = SETTINGS.map((setting) => setting.variable);
  for (const variable of Object.keys(process.env)) {
    const near = variable.startsWith("RIGPROOF_") ? nearest(variable, known) : undefined;
    if (near && near.candidate !== variable && near.edits <= 2) {
      log.warn(`${variable} is not a setting. Did you mean ${near.candidate}?`);
    }
  }
  if (process.env.RIGPROOF_TOKEN === "") log.warn("RIGPROOF_TOKEN is empty, so no token is needed.");
}
