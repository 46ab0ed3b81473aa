// The public API over HTTP. URLs are relative, so that the page works under a proxy's path prefix.
import type { Problem } from "../../schemas/report.js";
import { encodeCbor } from "../../src/document/encode/cbor.js";
import type { Parts } from "../../src/document/parts.js";
import { Refusal } from "../../src/issues/refusal.js";
import { decodeOwn } from "../data/cbor.js";
import type { Call, Options } from "../data/live-source.js";
import { askForToken } from "../ui/token.js";

/** Kept in memory only. */
let token: string | undefined;

function formOf(parts: Parts): FormData {
  const form = new FormData();
  for (const [part, files = []] of Object.entries(parts)) {
    for (const { name = part, content } of files) {
      form.append(part, content instanceof Blob ? content : new Blob([encodeCbor(content)]), name);
    }
  }
  return form;
}

function queryOf(options: Options): URLSearchParams {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
}

async function failureOf(response: Response): Promise<Error> {
  const problem: Partial<Problem> | undefined = await response.json().catch(() => undefined);
  if (problem?.issues?.length) return new Refusal(problem.issues, response.status);
  return new Error(`The service, or a proxy before it, answered ${response.status} ${response.statusText}.`);
}

async function send(url: string, request: RequestInit): Promise<Response> {
  return fetch(url, request).catch(() => {
    throw new Error("The service cannot be reached. Is it still running?");
  });
}

export async function fetchFile(url: string): Promise<File> {
  const response = await send(url, {});
  if (!response.ok) throw await failureOf(response);
  return new File([await response.blob()], url.slice(url.lastIndexOf("/") + 1));
}

/** `signal` abandons the calls, when other files are opened. */
export function serviceCall(signal: AbortSignal): Call {
  return async (operation, parts, options) => {
    for (;;) {
      const headers = { accept: "application/cbor", ...(token && { authorization: `Bearer ${token}` }) };
      const request = { method: "POST", body: formOf(parts), headers, signal };
      const response = await send(`v1/${operation}?${queryOf(options)}`, request);
      if (response.ok) return decodeOwn(new Uint8Array(await response.arrayBuffer()));
      const given = response.status === 401 ? await askForToken(token !== undefined) : undefined;
      if (given === undefined) throw await failureOf(response);
      token = given;
    }
  };
}
