import { type ConvertOptions, convertOptionsSchema } from "../../../schemas/editing.js";
import { rigReplySchema } from "../../../schemas/replies.js";
import { convertRig } from "../../assets/edit/convert/convert-rig.js";
import { refuse } from "../../core/issues/refusal.js";
import { systemOf } from "../../core/model/coordinate-change.js";
import type { Progress } from "../../core/model/progress.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { rigOutcome } from "./edit-report.js";
import type { Operation } from "./operation.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

export const convertOperation = {
  name: "convert",
  summary: "The rig in other axes and units",
  description:
    "A rig with only clips has every transform converted. One that needs Blender's rules keeps its bones, and the change goes into its placement.",
  options: convertOptionsSchema,
  parts: [RIG_PART],
  reply: rigReplySchema,
  run(parts, options, limits, progress?: Progress) {
    if (options.axes === undefined && options.meters_per_unit === undefined) {
      refuse("INVALID_OPTION", "Give axes, meters_per_unit or both: there is nothing to convert to.");
    }
    const loaded = loadRigPart(parts, limits);
    const { rig } = loaded;
    const from = systemOf(rig.document);
    const system = {
      axes: options.axes ?? from.axes,
      meters_per_unit: options.meters_per_unit ?? from.meters_per_unit,
    };
    const edit = convertRig(loaded, system, tolerancesOf(rig, options.tolerance), limits, progress);
    return rigOutcome(edit, options, limits);
  },
} satisfies Operation<ConvertOptions>;
