// What passes between the main thread and a worker. A task has a port of its own, on which the worker says
// "started", makes any MemoryRequests, and then gives its Answer. For a series it goes on to give a Batch for each Pull,
// until it is sent null.
import type { MessagePort } from "node:worker_threads";
import type { Limits } from "../../../schemas/limits.js";
import type { ReportOptions } from "../../../schemas/options.js";
import type { Problem } from "../../../schemas/report.js";
import type { MediaType } from "../../assets/document/encode/encodings.js";

/** Bytes in a buffer of their own, which can be handed to another thread. */
export type Bytes = Uint8Array<ArrayBuffer>;

export interface Job {
  readonly operation: string;
  readonly options: ReportOptions;
  readonly limits: Limits;
  readonly contentType: string;
  readonly replyType: MediaType;
  readonly body: Bytes;
}

export interface Assignment {
  readonly job: Job;
  readonly port: MessagePort;
  /** The task only shares the frames of a series that another task has answered for. */
  readonly secondary: boolean;
  /** Shared with the main thread, which sets it to 1 when it grants a MemoryRequest. */
  readonly granted: Int32Array;
  /** The most memory that any task can reserve. */
  readonly memoryCapacity: number;
  /** What the thread may hold of compiled rigs between tasks. */
  readonly keptBytes: number;
}

export interface MemoryRequest {
  readonly kind: "memory";
  /** The task's whole need, not the increase. */
  readonly bytes: number;
}

export interface FileDetails {
  readonly mediaType: string;
  readonly extension: string;
  readonly summary: string;
}

export interface SeriesAnswer {
  readonly kind: "series";
  readonly poses: number;
  /** How long it took to get this far, which is what another worker would need before it could share the frames. */
  readonly milliseconds: number;
  readonly opening: Bytes;
  readonly closing: Bytes;
}

export type Answer =
  | { readonly kind: "problem"; readonly problem: Problem }
  | { readonly kind: "whole"; readonly bytes: Bytes; readonly file?: FileDetails }
  | SeriesAnswer;

export interface Pull {
  readonly from: number;
  readonly to: number;
  /** To write into. */
  readonly buffer: ArrayBuffer;
}

export interface Batch {
  readonly bytes: Bytes;
  readonly milliseconds: number;
  /** Why the batch stops short. */
  readonly problem?: Problem;
}

/** A refusal that was made in a worker, since an error that is thrown there loses its class. */
export class WorkerRefusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}
