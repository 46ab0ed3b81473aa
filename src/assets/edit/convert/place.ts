// Converts a rig that needs Blender's rules: its bones stay as they are, and `C` goes into its placement.
import { mat4 } from "gl-matrix";
import type { RigDocument } from "../../../../schemas/document.js";
import type { DocumentObject } from "../../../../schemas/objects.js";
import { fromRows, IDENTITY, toRows } from "../../../core/math/matrix.js";
import type { CoordinateChange } from "../../../core/model/coordinate-change.js";
import { reversedWinding } from "../../../core/model/mesh.js";
import { keyedNodes, objectNode, type Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { hasChannels } from "../../document/compile/channels.js";
import { NamePool } from "../../document/names.js";
import { carryExpected, carryRows, mapFields } from "./fields.js";

/** The parent that holds `C` for objects whose own channels have to stay. */
const HOLDER = "Coordinate frame";

/** Whether anything in the rig relies on its bones pointing along Y, or on which axis is which. */
export function needsBlenderRules({ document, skeleton, meshes, bendyBones }: Rig): boolean {
  const { actions = [], clips = [], objects = [] } = document;
  return (
    actions.length + bendyBones.size > 0 ||
    objects.some(({ curve }) => curve) ||
    meshes.some(({ modifier }) => modifier?.usesEnvelopes || modifier?.preservesVolume) ||
    skeleton.inheritScale.some((mode) => mode !== "FULL") ||
    skeleton.bones.some((bone) => bone.constraints?.length || bone.use_envelope_multiply) ||
    (clips.length === 0 && skeleton.lengths.some((length) => length > 0))
  );
}

/** A holder that a conversion back has emptied is taken out again. */
function withoutIdleHolder(document: RigDocument): RigDocument {
  const holder = document.objects?.find(({ name }) => name === HOLDER);
  if (!holder?.matrix_world || !mat4.equals(fromRows(holder.matrix_world), IDENTITY)) return document;
  const freed = <Entry extends DocumentObject>(entry: Entry): Entry =>
    entry.parent === HOLDER && !entry.matrix_parent_inverse ? { ...entry, parent: undefined } : entry;
  const [armature, meshes] = [freed(document.armature), document.meshes?.map(freed)];
  const objects = document.objects?.filter((object) => object !== holder).map(freed) ?? [];
  const isStillNeeded = [armature, ...(meshes ?? []), ...objects].some(({ parent }) => parent === HOLDER);
  return isStillNeeded ? document : { ...document, armature, meshes, objects };
}

export function placeRig(rig: Rig, change: CoordinateChange): RigDocument {
  const { document, skeleton, objects } = rig;
  const keyed = keyedNodes(rig);
  const holder = new NamePool(objects.map(({ name }) => name)).claim(HOLDER);
  let needsHolder = false;

  const placed = <Entry extends DocumentObject>(entry: Entry, object: number): Entry => {
    if (objects[object].parent !== NONE) return entry;
    const node = objectNode(skeleton, object);
    const basis = toRows(rig.baseChannels.bases.at[node]);
    const loose = {
      ...entry,
      parent: undefined,
      parent_bone: undefined,
      matrix_parent_inverse: undefined,
      matrix_basis_at_rest: undefined,
    };
    const hasOwnChannels = !entry.matrix_world && !entry.matrix_basis && hasChannels(entry);
    if (!keyed.has(node) && !hasOwnChannels) {
      return { ...loose, matrix_basis: undefined, matrix_world: carryRows(change)(basis) };
    }
    needsHolder = true;
    return { ...loose, parent: holder, matrix_world: undefined, matrix_basis: hasOwnChannels ? undefined : basis };
  };
  const firstProp = 1 + rig.meshes.length;
  const moved = mapFields(document, {
    armature: (armature) => placed(armature, 0),
    meshes: (meshes) =>
      meshes.map((mesh, index) => ({
        ...placed(mesh, 1 + index),
        stack: undefined,
        ...(change.mirrors && reversedWinding(mesh)),
      })),
    objects: (props) => props.map((prop, index) => placed(prop, firstProp + index)),
    expected: (poses) => poses.map((pose) => carryExpected(pose, change)),
  });
  if (!needsHolder) return withoutIdleHolder(moved);
  return { ...moved, objects: [...(moved.objects ?? []), { name: holder, matrix_world: toRows(change.matrix) }] };
}
