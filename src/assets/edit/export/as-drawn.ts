// An export holds what Blender draws, which is not always the mesh that the Armature modifier is given.
import type { Limits } from "../../../../schemas/limits.js";
import type { DocumentMesh, MeshGeometry } from "../../../../schemas/objects.js";
import { type LoadedRig, recompile } from "../../document/load.js";
import { withGeometry } from "../../document/mesh-variants.js";

const NO_VERTICES = new Float32Array();

/** A cage or a cutter keeps its object, which may be another's parent, and the shape keys that actions name. */
const emptied = ({ shape_keys }: DocumentMesh): MeshGeometry => ({
  positions: NO_VERTICES,
  shape_keys: shape_keys?.map(({ name }) => ({ name, positions: NO_VERTICES })),
});

/** Shape keys matter more than modifiers, so a mesh whose applied form lacks them stays as it is. */
function drawnGeometry(mesh: DocumentMesh): MeshGeometry | undefined {
  if (mesh.helper) return emptied(mesh);
  const applied = mesh.stack?.applied;
  return (mesh.shape_keys?.length ?? 0) > 1 && !applied?.shape_keys ? undefined : applied;
}

/** The rig with the modifiers that follow the Armature modifier applied, and without the vertices of helper meshes. */
export function asDrawn(loaded: LoadedRig, limits: Limits): LoadedRig {
  const { document } = loaded.rig;
  const changed = new Set<string>();
  const meshes = document.meshes?.map((mesh) => {
    const geometry = drawnGeometry(mesh);
    if (!geometry) return mesh;
    changed.add(mesh.name);
    const { modifiers = [], final_poses } = mesh.helper ? {} : (mesh.stack ?? {});
    return { ...withGeometry(mesh, geometry), stack: { modifiers, final_poses } };
  });
  if (changed.size === 0) return loaded;
  const expected = document.expected?.map((pose) => ({
    ...pose,
    meshes: pose.meshes?.filter(({ name }) => !changed.has(name)),
  }));
  return { ...loaded, rig: recompile({ ...document, meshes, expected }, limits) };
}
