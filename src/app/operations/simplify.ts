import { type SimplifyOptions, simplifyOptionsSchema } from "../../../schemas/editing.js";
import { rigReplySchema } from "../../../schemas/replies.js";
import { simplifyRig } from "../../assets/edit/simplify/simplify-rig.js";
import { refuse } from "../../core/issues/refusal.js";
import type { Progress } from "../../core/model/progress.js";
import { rigOutcome } from "./edit-report.js";
import type { Operation } from "./operation.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

export const simplifyOperation = {
  name: "simplify",
  summary: "The rig with fewer bones or influences",
  description:
    "Removes named bones, or those that move vertices least. The motion is baked to clips, and the vertex error is reported.",
  options: simplifyOptionsSchema,
  parts: [RIG_PART],
  reply: rigReplySchema,
  run(parts, options, limits, progress?: Progress) {
    const { collapse, replace, target, max_bones, max_influences } = options;
    if ([collapse, replace, target, max_bones, max_influences].every((option) => option === undefined)) {
      refuse("INVALID_OPTION", "Say what to remove, with collapse, replace, max_bones, max_influences or target.");
    }
    return rigOutcome(simplifyRig(loadRigPart(parts, limits), options, limits, progress), options, limits);
  },
} satisfies Operation<SimplifyOptions>;
