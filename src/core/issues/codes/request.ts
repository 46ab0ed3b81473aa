import { refusal } from "./entry.js";

/** Findings about a request that cannot be served. */
export const REQUEST_CODES = {
  MALFORMED_BODY: refusal(400, "The body, or a file in it, cannot be parsed."),
  MALFORMED_REQUEST: refusal(400, "The request is not valid HTTP, or its address or headers cannot be read."),
  UNAUTHORIZED: refusal(401, "The service has a token, and the request did not give it."),
  NOT_FOUND: refusal(404, "There is no such route."),
  METHOD_NOT_ALLOWED: refusal(405, "The route does not take this method. `Allow` names those that it takes."),
  NOT_ACCEPTABLE: refusal(406, "`Accept` names no media type that the route can reply with."),
  REQUEST_TIMEOUT: refusal(408, "The request arrived too slowly."),
  BODY_TOO_LARGE: refusal(413, "The body is over the size limit, as sent or after inflating."),
  UNSUPPORTED_ENCODING: refusal(415, "`Content-Encoding` is not gzip, or `Content-Type` is not a media type."),
  INVALID_PARTS: refusal(422, "A part of the request is missing, unknown, repeated or of the wrong shape."),
  INVALID_OPTION: refusal(422, "An option is unknown, or its value cannot be used."),
  LIMIT_EXCEEDED: refusal(422, "The request is past a limit on nesting, counts, reply size, time or memory."),
  HEADERS_TOO_LARGE: refusal(431, "The request's address and headers are over 64 KiB."),
  INTERNAL_ERROR: refusal(500, "The service failed on this request. That is a fault of ours; please report it."),
  BUSY: refusal(503, "The service is at capacity or shutting down. Try again after `Retry-After`."),
};
