// A report as one page that works offline: the viewer, and a snapshot of what it shows.
import { createHash } from "node:crypto";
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

export async function htmlReport(check: Check, limits: Limits): Promise<string> {
  const source = await liveSource(localCall(limits), { ...check, report: { ...check.report, poses: undefined } });
  // Base64 has no character that HTML gives a meaning to, so no name from a file can leave its element.
  const snapshot = gzipSync(encodeCbor(await recordSnapshot(source))).toString("base64");
  // A browser hashes an element's text after making its line ends plain.
  const [page, script, style] = ["index.html", "viewer.js", "viewer.css"].map((name) =>
    readPackageFile(`${PAGE_FOLDER}/${name}`).toString().replaceAll("\r\n", "\n"),
  );
  const policy = pagePolicy(`script-src ${hashOf(script)}`, `style-src ${hashOf(style)}`);
  const head = `<meta http-equiv="Content-Security-Policy" content="${policy}" /><style>${style}</style>`;
  const tail = `<script id="snapshot" type="text/plain">${snapshot}</script><script type="module">${script}</script>`;
  return page.replace(/<link rel="stylesheet".*/, () => head).replace(/<script.*/, () => tail);
}
