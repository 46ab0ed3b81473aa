// The forms in which an exporter may write a mesh that has modifiers.
import type { MeshGeometry, StackEntry } from "../../../../schemas/objects.js";
import { compileMeshes } from "../../../assets/document/compile/meshes.js";
import { withGeometry } from "../../../assets/document/mesh-variants.js";
import { IssueList } from "../../../core/issues/issue-list.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { ShapeMixer } from "../../../runtime/skin/shape-keys.js";

export interface MeshVariant {
  /** It has the index, the object and the shape keys' channels of the rig's own mesh. */
  readonly mesh: Mesh;
  /** The modifiers that this form goes without. */
  readonly lacks: readonly StackEntry[];
}

function compileVariant(rig: Rig, mesh: Mesh, geometry: MeshGeometry): Mesh {
  const entry = withGeometry(mesh.entry, geometry);
  const [variant] = compileMeshes([entry], rig.skeleton, 0, new IssueList());
  const slots = new Map(mesh.shapeKeys.map(({ name, slot }) => [name, slot]));
  const shapeKeys = variant.shapeKeys.map((key) => ({
    ...key,
    slot: slots.get(key.name) ?? 0,
    muted: key.muted || !slots.has(key.name),
  }));
  return { ...variant, index: mesh.index, object: mesh.object, shapeKeys };
}

/** The mesh with all its modifiers applied, which is the shape that Blender shows at rest. */
export function shownMesh(rig: Rig, mesh: Mesh, needsShapeKeys: boolean): Mesh {
  const { applied, final_poses } = mesh.entry.stack ?? {};
  // Without final poses the later modifiers only shade, so the mesh has the same shape and keeps its shape keys.
  const losesKeys = needsShapeKeys && !final_poses && !applied?.shape_keys && mesh.shapeKeys.length > 1;
  return applied && !losesKeys ? compileVariant(rig, mesh, applied) : mesh;
}

/** The channels as the file was saved, and at frame 0, where Blender's glTF exporter goes before it reads a mesh. */
function* channelsAtExport(rig: Rig, { name }: Mesh): Generator<Float64Array> {
  yield rig.baseChannels.channels;
  const playing = rig.document.actions?.find(({ owners }) =>
    owners?.some(({ object, shape_keys, active }) => object === name && shape_keys && active),
  );
  const motion = playing && rig.motions.get(playing.name);
  if (motion) yield new Evaluator(rig).animate({ motion, frame: 0 }).channels;
}

/** The mesh as its shape keys stood at the time of the export, and without them. Apply Modifiers writes that. */
function* withKeysMixed(rig: Rig, mesh: Mesh): Generator<Mesh> {
  const mixer = new ShapeMixer(mesh);
  const { triangles, vertex_groups, weights } = mesh.entry;
  for (const channels of channelsAtExport(rig, mesh)) {
    if (mixer.mix(channels))
      yield compileVariant(rig, mesh, { positions: mixer.positions.slice(), triangles, vertex_groups, weights });
  }
}

/** The forms other than `shown`, the nearest to it first. */
export function* otherVariants(rig: Rig, shown: Mesh): Generator<MeshVariant> {
  const mesh = rig.meshes[shown.index];
  const { modifiers = [], applied, unmodified } = mesh.entry.stack ?? {};
  if (applied) yield { mesh, lacks: modifiers.filter(({ stage }) => stage === "AFTER") };
  // Applying a modifier that only shades may lose shape keys, but leaves the shape as it is.
  const keyed = shown.shapeKeys.length < mesh.shapeKeys.length ? mesh : shown;
  for (const mixed of withKeysMixed(rig, keyed)) yield { mesh: mixed, lacks: [] };
  if (unmodified) yield { mesh: compileVariant(rig, mesh, unmodified), lacks: modifiers };
}
