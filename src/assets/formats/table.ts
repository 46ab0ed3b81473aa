// The formats that are read. A new one is a folder with a `format.ts`, and a row here.
import { FBX } from "./fbx/format.js";
import type { Format, Writer } from "./format.js";
import { GLB_WRITER, GLTF } from "./gltf/format.js";
import { RIG } from "./rig/format.js";
import { SMD, SMD_WRITER } from "./smd/format.js";
import { extensionOf, type SourceFile } from "./source-file.js";

/** In the order in which they are asked. The rig document is last, since it takes any JSON. */
export const FORMATS: readonly Format[] = [FBX, GLTF, SMD, RIG];

export const READ_FORMATS = "glTF, GLB, VRM, FBX and SMD";

export const WRITERS: Readonly<Record<Writer["extension"], Writer>> = { glb: GLB_WRITER, smd: SMD_WRITER };

/** There is none for `json`, which is a rig document. The meshes and motion of a `qc` are SMD files. */
export const writerOf = ({ format }: { format: Writer["extension"] | "qc" | "json" }): Writer | undefined =>
  format === "json" ? undefined : WRITERS[format === "qc" ? "smd" : format];

/** The format of a file's content, or else of its name. A buffer or an unknown file has none. */
export function formatOf(file: SourceFile): Format | undefined {
  const extension = extensionOf(file.name);
  if (extension === "bin") return undefined;
  return (
    FORMATS.find((format) => format.detect(file)) ?? FORMATS.find(({ extensions }) => extensions.includes(extension))
  );
}
