import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "./blender.js";
import { editDocument } from "./repairs.js";

/** An empty folder for the running test. Its subfolders are made as they are named. */
export function project() {
  const folder = scratchFolder();
  const at = (path: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    return join(folder, path);
  };
  const save = (path: string, content: unknown = "") =>
    writeFileSync(
      at(path),
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
  return { folder, at, save, read: (path: string) => readFileSync(at(path), "utf8") };
}

/** The GLB with other triangles in its first primitive. */
export const withFaces = (glb: Uint8Array, change: (faces: number[][]) => number[][]): Promise<Uint8Array> =>
  editDocument(glb, (document) => {
    const indices = document.getRoot().listMeshes()[0].listPrimitives()[0].getIndices()!;
    const all = [...indices.getArray()!];
    const faces = Array.from({ length: all.length / 3 }, (_, face) => all.slice(3 * face, 3 * face + 3));
    indices.setArray(Uint16Array.from(change(faces).flat()));
  });
