import { randomBytes } from "node:crypto";
import { addViewRoutes, redirectOnce, type ViewHost } from "../../../routes/view.js";
import { buildApp } from "./app.js";
import { readConfig } from "./config.js";

/** One person waits for these requests and can cancel them, so a long repair is not cut short. */
const DEFAULTS = {
  RIGPROOF_WORKERS: "1",
  RIGPROOF_WORK_SECONDS: "86400",
  RIGPROOF_QUEUE_SECONDS: "86400",
  RIGPROOF_LOG_LEVEL: "error",
};

const newSecret = (): string => randomBytes(24).toString("base64url");

export interface ViewAddresses {
  /** The page, with its token. */
  readonly page: string;
  /** Leads to the page once. A browser is started on this, because other users can read a process's arguments. */
  readonly launch: string;
}

/** Serves the viewer on a free loopback port. */
export async function serveView(host: ViewHost): Promise<ViewAddresses> {
  const token = newSecret();
  const config = readConfig({ ...DEFAULTS, ...process.env, HOST: "127.0.0.1", PORT: "0", RIGPROOF_TOKEN: token });
  const app = await buildApp(config);
  addViewRoutes(app, host);
  const [page, launch] = [`/#view=${token}`, `/view/open/${newSecret()}`];
  redirectOnce(app, launch, page);
  const origin = await app.listen({ host: config.host, port: config.port });
  return { page: origin + page, launch: origin + launch };
}
