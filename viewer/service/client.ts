// The public API over HTTP. URLs are relative, so that the page works under a proxy's path prefix.
import type { Problem } from "../../schemas/report.js";
import { encodeCbor } from "../../src/assets/document/encode/cbor.js";
import type { Parts } from "../../src/assets/document/parts.js";
import { Refusal } from "../../src/core/issues/refusal.js";
import { decodeOwn } from "../data/cbor.js";
import type { Call, Options } from "../data/live-source.js";
import { EXPORT_ROUTE } from "../data/watched-files.js";
import { askForToken } from "../ui/token.js";

/** `rigproof view` opens the page with its token after `#`, which a browser sends to nobody. */
export const VIEW_TOKEN = new URLSearchParams(location.hash.slice(1)).get("view") ?? undefined;

/** Kept in memory only. */
let token = VIEW_TOKEN;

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
  return new URLSearchParams(
    Object.entries(options).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, String(each)])),
  );
}

async function failureOf(response: Response): Promise<Error> {
  const problem: Partial<Problem> | undefined = await response.json().catch(() => undefined);
  if (problem?.issues?.length) return new Refusal(problem.issues, response.status);
  return new Error(`The service, or a proxy before it, answered ${response.status} ${response.statusText}.`);
}

async function send(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, init).catch(() => {
    throw new Error("The service cannot be reached. Is it still running?");
  });
}

export async function fetchFile(url: string): Promise<File> {
  const response = await send(url, {});
  if (!response.ok) throw await failureOf(response);
  return new File([await response.blob()], url.slice(url.lastIndexOf("/") + 1));
}

/** Asks for the token for as long as the service refuses it. */
export async function request<Reply>(url: string, init: RequestInit): Promise<Reply> {
  for (;;) {
    const headers = { accept: "application/cbor", ...(token && { authorization: `Bearer ${token}` }) };
    const response = await send(url, { ...init, headers });
    if (response.ok) return decodeOwn(new Uint8Array(await response.arrayBuffer()));
    const given = response.status === 401 && !VIEW_TOKEN ? await askForToken(token !== undefined) : undefined;
    if (given === undefined) throw await failureOf(response);
    token = given;
  }
}

/** `signal` abandons the calls. The page asks for `export` only under `rigproof view`, which has the .blend file. */
export const serviceCall =
  (signal: AbortSignal): Call =>
  (operation, parts, options) =>
    operation === "export"
      ? request(`${EXPORT_ROUTE}?${queryOf(options)}`, { method: "POST", signal })
      : request(`v1/${operation}?${queryOf(options)}`, { method: "POST", body: formOf(parts), signal });
