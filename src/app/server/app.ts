import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from "fastify";
import { pino } from "pino";
import { Registry } from "prom-client";
import { sendProblem, sendProblemOnSocket } from "../../../routes/http/problems.js";
import { refuseUnknownRoutes } from "../../../routes/operations.js";
import type { Service } from "../../../routes/service.js";
import { viewerRoutes } from "../../../routes/viewer.js";
import { Admission } from "../pool/admission.js";
import { Pool } from "../pool/pool.js";
import { registerApi } from "./api.js";
import type { Config } from "./config.js";
import { packagePath } from "./package-files.js";
import { observe, requestId } from "./telemetry.js";

const HEADER_BYTES = 64 * 1024;
/** Longer than that of common proxies, so that they close an idle connection first. */
const KEEP_ALIVE_SECONDS = 76;

/** The service, with its workers starting. It does not listen, and more routes can still be added. */
export async function buildApp(config: Config, pool = new Pool(config)): Promise<FastifyInstance> {
  const app = createServer(config);
  const service: Service = {
    config,
    pool,
    admission: new Admission(config),
    metrics: new Registry(),
    phase: "warming",
  };
  app.decorate("service", service).decorateRequest("refusal");
  pool.threads.on("error", (error) => app.log.error({ err: error }, "a worker failed"));
  pool.warm.then(
    () => {
      if (service.phase === "warming") service.phase = "ready";
    },
    () => {},
  );
  app.addHook("onClose", () => pool.close());

  // Node would answer an unknown `Expect` with a bare 417.
  app.server.on("checkExpectation", app.routing);
  // Routes read the body themselves, once it is admitted.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", (_request, _body, done) => done(null));
  app.setErrorHandler(sendProblem);
  app.addHook("onRequest", async (_request, reply) => {
    reply.header("x-content-type-options", "nosniff");
    if (service.phase === "draining") reply.header("connection", "close");
  });

  observe(app);
  refuseUnknownRoutes(app);
  await registerApi(app);
  await app.register(viewerRoutes, { packageRoot: packagePath(".") });
  return app;
}

function createServer(config: Config): FastifyInstance {
  const milliseconds = (seconds: number): number => Math.ceil(1000 * seconds);
  // A backstop: the routes cut a slow upload sooner, with a clearer message.
  const requestTimeout = milliseconds(config.queue_seconds + config.upload_seconds + config.stall_seconds);
  return Fastify({
    loggerInstance: pino({ level: config.log_level }) as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
    genReqId: requestId,
    http: {
      maxHeaderSize: HEADER_BYTES,
      headersTimeout: milliseconds(config.stall_seconds),
      requestTimeout,
      connectionsCheckingInterval: 1000,
      requireHostHeader: false,
    },
    requestTimeout,
    keepAliveTimeout: milliseconds(KEEP_ALIVE_SECONDS),
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true },
    // `serve` lets requests finish before it closes the server.
    forceCloseConnections: true,
    return503OnClosing: false,
    frameworkErrors: sendProblem,
    clientErrorHandler: sendProblemOnSocket,
  });
}
