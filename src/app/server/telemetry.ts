// A log line and a measurement for each request. Neither holds a body, a query or a header.
import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { FastifyInstance } from "fastify";
import { Counter, collectDefaultMetrics, Gauge, Histogram, type Registry } from "prom-client";
import type { Service } from "../../../routes/service.js";

const REQUEST_ID_HEADER = "x-request-id";
/** nginx's status for a reply that the client did not wait for. */
const CLIENT_CLOSED = 499;
const SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60];

/** The caller's own id if it is a plain one, so that logs can be joined. */
export function requestId({ headers }: IncomingMessage): string {
  const given = headers[REQUEST_ID_HEADER];
  return typeof given === "string" && /^[\w.:-]{1,64}$/.test(given) ? given : randomUUID();
}

export function observe(app: FastifyInstance): void {
  const registry = app.service.metrics;
  const registers = [registry];
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 50 });
  addGauges(registry, app.service);
  const durations = new Histogram({
    name: "rigproof_request_duration_seconds",
    help: "From the request's headers to the reply's last byte.",
    labelNames: ["route", "status"],
    buckets: SECONDS,
    registers,
  });
  const refusals = new Counter({
    name: "rigproof_refusals_total",
    help: "Requests refused, or streams ended early, by code.",
    labelNames: ["code"],
    registers,
  });

  app.addHook("onRequest", async (request, reply) => {
    const start = performance.now();
    reply.header(REQUEST_ID_HEADER, request.id);
    reply.raw.once("close", () => {
      const { method, refusal: code } = request;
      // The route's pattern, never the address as sent, so that the labels are few.
      const route = request.routeOptions.url ?? "unknown";
      const status = reply.raw.writableFinished || code ? reply.raw.statusCode : CLIENT_CLOSED;
      const ms = Math.round(performance.now() - start);
      durations.observe({ route, status }, (performance.now() - start) / 1000);
      if (code) refusals.inc({ code });
      request.log[method === "POST" || status >= 400 ? "info" : "debug"](
        { method, route, status, code, ms },
        "request",
      );
    });
  });
}

function addGauges(registry: Registry, { pool, admission }: Service): void {
  const { wholeSlots, streamSlots, memory } = pool;
  const gauges: [string, string, () => number][] = [
    ["threads", "Worker threads.", () => pool.threads.threads.length],
    ["workers_busy", "Whole replies being made.", () => wholeSlots.used],
    ["streams_open", "Streams being made.", () => streamSlots.used],
    ["requests_open", "Requests taken on and not yet over.", () => admission.open],
    [
      "requests_waiting",
      "Requests waiting for the byte budget, a worker or memory.",
      () => admission.budget.waiting + wholeSlots.waiting + streamSlots.waiting + memory.waiting,
    ],
    ["memory_reserved_bytes", "Memory set aside for the work under way.", () => memory.reserved],
    ["budget_used_bytes", "Bytes of bodies and replies held.", () => admission.budget.used],
  ];
  for (const [name, help, read] of gauges) {
    const gauge: Gauge = new Gauge({
      name: `rigproof_${name}`,
      help,
      registers: [registry],
      collect: () => gauge.set(read()),
    });
  }
}
