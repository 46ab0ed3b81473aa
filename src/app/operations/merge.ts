import { mergeOptionsSchema } from "../../../schemas/editing.js";
import type { ReportOptions } from "../../../schemas/options.js";
import { rigReplySchema } from "../../../schemas/replies.js";
import { mergeRigs } from "../../assets/edit/merge/merge-rigs.js";
import { refuse } from "../../core/issues/refusal.js";
import type { Progress } from "../../core/model/progress.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { rigOutcome } from "./edit-report.js";
import type { Operation } from "./operation.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

export const mergeOperation = {
  name: "merge",
  summary: "Bind parts, such as clothes and weapons, to a rig's skeleton",
  description:
    "A part's bones pair with the rig's by name, or by its `joints` table. Paired bones follow the rig; the others are appended.",
  options: mergeOptionsSchema,
  parts: [RIG_PART, { name: "part", description: "A rig document to bind to the first.", holds: "rig", repeats: true }],
  reply: rigReplySchema,
  run(parts, options, limits, progress?: Progress) {
    const files = parts.part?.length ? parts.part : refuse("INVALID_PARTS", 'The part "part" is missing.');
    const loaded = loadRigPart(parts, limits);
    const edit = mergeRigs(loaded, files, tolerancesOf(loaded.rig, options.tolerance), limits, progress);
    return rigOutcome(edit, options, limits);
  },
} satisfies Operation<ReportOptions>;
