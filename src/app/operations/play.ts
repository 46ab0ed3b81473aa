import type { Limits } from "../../../schemas/limits.js";
import { type PlayOptions, playOptionsSchema, playReplySchema } from "../../../schemas/play.js";
import type { Parts } from "../../assets/document/parts.js";
import { loadExport } from "../../verdict/pairing/join-files.js";
import { type PlaybackRequest, playBack } from "../../verdict/verify/playback/playback.js";
import { reportOf } from "../../verdict/verify/report.js";
import type { Operation } from "./operation.js";
import { loadRigs, refuseExportOptions, verifyOperation } from "./verify.js";

export async function playbackRequest(parts: Parts, options: PlayOptions, limits: Limits): Promise<PlaybackRequest> {
  if (!parts.export) refuseExportOptions(options);
  const rigs = loadRigs(parts, limits);
  const settings = { fps: options.fps ?? rigs[0].rig.fps, target: options.target };
  return { rigs, files: parts.export && (await loadExport(parts.export, settings, limits)), options, limits };
}

export const playOperation = {
  name: "play",
  summary: "The frames of a rig beside those of its export, to draw them",
  description:
    "Pairs the rig with its export as `verify` does, and gives both sides' vertices at the frames of one action, with the faces that the export lacks. It gives no verdict.",
  options: playOptionsSchema,
  parts: verifyOperation.parts,
  reply: playReplySchema,
  async run(parts, options, limits) {
    const request = await playbackRequest(parts, options, limits);
    const value = playBack(request);
    const issues = request.rigs.flatMap(({ issues, locate }) => issues.toArray().map(locate));
    return { kind: "value", value, report: reportOf({ issues, tolerance: value.armatures[0].tolerance }) };
  },
} satisfies Operation<PlayOptions>;
