import type { z } from "zod";
import { importOptionsSchema } from "../../../schemas/options.js";
import { type RigReply, rigReplySchema } from "../../../schemas/replies.js";
import type { LoadedFiles } from "../../assets/formats/load-files.js";
import { quoteAll } from "../../core/issues/wording.js";
import { loadExport } from "../../verdict/pairing/join-files.js";
import { verifyRig } from "../../verdict/verify/verify-rig.js";
import type { Operation } from "./operation.js";

function reportHidden({ hidden = [], issues, file }: LoadedFiles): void {
  const meshes = [...new Set(hidden.flatMap(({ kind, name }) => (kind === "mesh" ? name : [])))];
  if (meshes.length === 0) return;
  const message = `The file hides ${quoteAll(meshes)}, or has them outside its scene. A rig has no place for that, so it shows them.`;
  issues.add("DATA_DROPPED", message, { file, mesh: meshes[0], count: meshes.length });
}

export const importOperation = {
  name: "import",
  summary: "Read GLB, glTF, FBX or SMD files as a rig document",
  description:
    "Keeps the file's axes and units, and declares them. Every other route takes the reply. No path or URL that a file names is opened.",
  options: importOptionsSchema,
  parts: [
    {
      name: "file",
      description:
        "A GLB, a glTF with its buffers, an FBX, or SMD files. A model and its animations may be separate files.",
      holds: "file",
      repeats: true,
    },
  ],
  reply: rigReplySchema,
  async run(parts, options, limits) {
    const loaded = await loadExport(parts.file ?? [], { fps: options.fps, isExact: true }, limits, "file");
    reportHidden(loaded);
    const { document, motions } = loaded.rig;
    const moments = [...motions.values()].map((motion) => ({ motion, frame: motion.firstFrame }));
    const report = verifyRig(loaded, { moments, references: [], options, limits });
    const value: RigReply = { ...document, verification: report };
    return { kind: "value", value, report };
  },
} satisfies Operation<z.output<typeof importOptionsSchema>>;
