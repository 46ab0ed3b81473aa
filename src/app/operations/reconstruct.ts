import type { z } from "zod";
import { reconstructOptionsSchema } from "../../../schemas/options.js";
import { type ReconstructReply, reconstructReplySchema } from "../../../schemas/replies.js";
import type { Moment } from "../../core/model/motion.js";
import { referencesAt } from "../../core/model/rig.js";
import { checkWork, chooseMotion } from "../../runtime/evaluate/moments.js";
import { verifyRig } from "../../verdict/verify/verify-rig.js";
import type { Operation } from "./operation.js";
import { PoseWriter } from "./pose-writer.js";
import { loadRigPart, RIG_PART } from "./rig-part.js";

export const reconstructOperation = {
  name: "reconstruct",
  summary: "One pose: bone matrices, objects and skinned vertices",
  description: "Evaluates the document's own pose, or one frame of an action, and checks any `expected` pose of it.",
  options: reconstructOptionsSchema,
  parts: [RIG_PART],
  reply: reconstructReplySchema,
  run(parts, options, limits) {
    const loaded = loadRigPart(parts, limits);
    const { rig, issues } = loaded;
    const { action, frame } = options;
    const motion = action === undefined && frame === undefined ? undefined : chooseMotion(rig, action);
    const moment: Moment = motion ? { motion, frame: frame ?? motion.firstFrame } : { frame };
    const references = referencesAt(rig, [moment]);
    checkWork(rig, references.length, 1, limits);

    const pose = new PoseWriter(rig, options, issues).write(moment);
    const report = verifyRig(loaded, { moments: [moment], references, options, limits });
    const value: ReconstructReply = { ...pose, verification: report };
    return { kind: "value", value, report };
  },
} satisfies Operation<z.output<typeof reconstructOptionsSchema>>;
