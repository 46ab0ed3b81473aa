// A report as one page that works offline: the viewer, and a snapshot of what it shows.
import { createHash, randomUUID } from "node:crypto";
import { constants, gzipSync } from "node:zlib";
import type { Limits } from "../../../schemas/limits.js";
import { type Call, type Check, liveSource } from "../../../viewer/data/live-source.js";
import { PAGE_FOLDER, pagePolicy } from "../../../viewer/data/page-files.js";
import { recordSnapshot } from "../../../viewer/data/snapshot.js";
import { encodeCbor } from "../../assets/document/encode/cbor.js";
import type { ArmaturePlayer } from "../../verdict/verify/playback/armature-player.js";
import { type PlaybackRequest, playBack, playersOf } from "../../verdict/verify/playback/playback.js";
import { parseOptions } from "../operations/options.js";
import { playbackRequest, playOperation } from "../operations/verify.js";
import { readPackageFile } from "../server/package-files.js";

/** Answers as the service's `play` would, which is all that a snapshot asks for. The export is paired only once. */
function localPlay({ options: { action }, report }: Check, limits: Limits): Call {
  const clip = action === undefined ? undefined : report.actions?.[0]?.clip;
  let opened: Promise<[PlaybackRequest, ArmaturePlayer[]]> | undefined;
  return async <Reply>(...[, parts, given]: Parameters<Call>): Promise<Reply> => {
    const options = parseOptions(playOperation.options, given);
    const chosen = parseOptions(playOperation.options, { ...given, action, clip });
    opened ??= playbackRequest(parts, chosen, limits).then((request) => [request, playersOf(request)]);
    const [request, players] = await opened;
    return playBack({ ...request, options }, players) as Reply;
  };
}

/** Coordinates seldom repeat, so a search for longer matches would take most of the time and gain little. */
const RUNS_ONLY = { strategy: constants.Z_RLE };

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
  const source = await liveSource(localPlay(check, limits), {
    ...check,
    report: { ...check.report, poses: undefined },
  });
  // Base64 has no character that HTML gives a meaning to, so no name from a file can leave its element.
  const snapshot = gzipSync(encodeCbor(await recordSnapshot(source)), RUNS_ONLY).toString("base64");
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
