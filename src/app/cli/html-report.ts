// A report as one page that works offline: the viewer, and a snapshot of what it shows.
import { createHash, randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import type { Limits } from "../../../schemas/limits.js";
import { type Call, type Check, liveSource } from "../../../viewer/data/live-source.js";
import { PAGE_FOLDER, pagePolicy } from "../../../viewer/data/page-files.js";
import { recordSnapshot } from "../../../viewer/data/snapshot.js";
import { encodeCbor } from "../../assets/document/encode/cbor.js";
import type { Operation } from "../operations/operation.js";
import { parseOptions } from "../operations/options.js";
import { OPERATIONS } from "../operations/table.js";
import { readPackageFile } from "../server/package-files.js";

/** Gives what the service would, without one. The page asks only for operations whose reply is a value. */
function localCall(limits: Limits): Call {
  return async <Reply>(...[name, parts, options]: Parameters<Call>): Promise<Reply> => {
    const operation = OPERATIONS.find((row) => row.name === name) as Operation;
    const outcome = await operation.run(parts, parseOptions(operation.options, options), limits);
    return (outcome as { value: object }).value as Reply;
  };
}

const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** A browser hashes an element's text after making its line ends plain. */
const pageText = (name: string): string =>
  readPackageFile(`${PAGE_FOLDER}/${name}`).toString().replaceAll("\r\n", "\n");

export const viewerScript = (): string => pageText("viewer.js");

/** Such as "2026-03-14 09:26 UTC". */
export const dateText = (): string => `${new Date().toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** The names of the files beside a page that is one of many. */
export interface Neighbours {
  readonly index: string;
  /** It holds `viewerScript()`. */
  readonly script: string;
}

/** A page without neighbours holds the viewer's code itself. */
export async function htmlReport(check: Check, limits: Limits, neighbours?: Neighbours): Promise<string> {
  const source = await liveSource(localCall(limits), { ...check, report: { ...check.report, poses: undefined } });
  // Base64 has no character that HTML gives a meaning to, so no name from a file can leave its element.
  const snapshot = gzipSync(encodeCbor(await recordSnapshot(source)), { level: 1 }).toString("base64");
  const [style, nonce] = [pageText("viewer.css"), randomUUID()];
  const policy = pagePolicy(`script-src 'nonce-${nonce}'`, `style-src ${hashOf(style)}`);
  const head = `<meta http-equiv="Content-Security-Policy" content="${policy}" /><style>${style}</style>`;
  const back = neighbours ? `<a href="${neighbours.index}">All assets</a>` : "";
  // A browser loads no module from a file on disk, so this is a plain script.
  const code = neighbours ? ` src="${neighbours.script}">` : `>${viewerScript()}`;
  const tail = `<script id="snapshot" type="text/plain">${snapshot}</script><script nonce="${nonce}"${code}</script>`;
  return pageText("index.html")
    .replace("</h1>", `</h1>${back}<span class="aside">Checked ${dateText()}</span>`)
    .replace(/<link rel="stylesheet".*/, () => head)
    .replace(/<script.*/, () => tail);
}
