import type { z } from "zod";
import { importOptionsSchema } from "../../schemas/options.js";
import { type RigReply, rigReplySchema } from "../../schemas/replies.js";
import { loadFiles } from "../formats/load-files.js";
import { verifyRig } from "../verify/verify-rig.js";
import type { Operation } from "./operation.js";

export const importOperation = {
  name: "import",
  summary: "Read GLB, glTF or SMD files as a rig document",
  description:
    "Keeps the file's axes and units, and declares them. Every other route takes the reply. No path or URL that a file names is opened.",
  options: importOptionsSchema,
  parts: [{ name: "file", description: "A GLB, a glTF with its buffers, or SMD files.", holds: "file", repeats: true }],
  reply: rigReplySchema,
  async run(parts, options, limits) {
    const loaded = await loadFiles(parts.file ?? [], options, limits);
    const { document, motions } = loaded.rig;
    const moments = [...motions.values()].map((motion) => ({ motion, frame: motion.firstFrame }));
    const report = verifyRig(loaded, { moments, references: [], options, limits });
    const value: RigReply = { ...document, verification: report };
    return { kind: "value", value, report };
  },
} satisfies Operation<z.output<typeof importOptionsSchema>>;
