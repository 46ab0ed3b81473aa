// Converts a rig that is only matrices and clips: each transform `M` becomes `C × M × C⁻¹`.
import type { Bone } from "../../../../schemas/bone.js";
import type { RigDocument } from "../../../../schemas/document.js";
import type { DocumentTrack } from "../../../../schemas/motion.js";
import type { DocumentMesh, ObjectPlacement } from "../../../../schemas/objects.js";
import type { Channels } from "../../../../schemas/values.js";
import { Y } from "../../../core/math/axes.js";
import { EULER_ORDERS, type EulerOrder } from "../../../core/math/euler.js";
import { alongY, fromRows, IDENTITY, product, type Rows, toRows } from "../../../core/math/matrix.js";
import type { CoordinateChange } from "../../../core/model/coordinate-system.js";
import { reversedWinding } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { rotationModeOf } from "../../document/compile/channels.js";
import { conjugateExpected, conjugateRows, mapFields } from "./fields.js";

/** Turns about the same axes in the same order, under those axes' new names. */
function renamedOrder(order: EulerOrder, change: CoordinateChange): EulerOrder {
  const oldAxes = change.scales([0, 1, 2]);
  return Array.from(order, (axis) => "XYZ"[oldAxes.indexOf("XYZ".indexOf(axis))]).join("") as EulerOrder;
}

function conjugateChannels<Entry extends Channels>(entry: Entry, change: CoordinateChange): Entry {
  const order = EULER_ORDERS.find((candidate) => candidate === rotationModeOf(entry));
  const renamed = order && renamedOrder(order, change);
  const channels = mapFields<Channels>(entry, {
    location: (location) => change.points([...location]),
    scale: (scale) => change.scales([...scale]),
    rotation_quaternion: (rotation) => change.rotations([...rotation], 1),
    rotation_axis_angle: (rotation) => change.rotations([...rotation], 1),
    rotation_euler: (angles) => {
      const [, x, y, z] = change.rotations([0, ...angles], 1);
      return [x, y, z];
    },
  });
  return { ...entry, ...channels, ...(renamed !== order && { rotation_mode: renamed }) };
}

function conjugateBone(bone: Bone, change: CoordinateChange): Bone {
  const matrix = conjugateRows(change);
  return mapFields(conjugateChannels(bone, change), {
    matrix_local: matrix,
    matrix_basis: matrix,
    rest: (rest) => mapFields(conjugateChannels(rest, change), { matrix }),
    pose: (pose) => mapFields(pose, { matrix }),
    length: (length) => length * change.unit,
  });
}

/** An object hangs from its bone's tail, which stays on Y wherever Y goes. Its parent inverse makes up for that. */
function fromTail(given: Rows | undefined, length: number, change: CoordinateChange): Rows {
  const inBone = product(alongY(length), given ? fromRows(given) : IDENTITY);
  return toRows(product(alongY(-length * change.unit), change.conjugate(inBone)));
}

function conjugatePlacement<Entry extends ObjectPlacement>(
  entry: Entry,
  bone: Bone | undefined,
  change: CoordinateChange,
): Entry {
  const matrix = conjugateRows(change);
  const length = bone?.use_relative_parent || change.keepsAxis(Y) ? 0 : (bone?.length ?? 0);
  const matrices = {
    matrix_world: matrix,
    matrix_basis: matrix,
    matrix_basis_at_rest: matrix,
    matrix_parent_inverse: matrix,
  };
  return {
    ...entry,
    ...mapFields<ObjectPlacement>(conjugateChannels(entry, change), matrices),
    ...(length > 0 && { matrix_parent_inverse: fromTail(entry.matrix_parent_inverse, length, change) }),
  };
}

function conjugateMesh(mesh: DocumentMesh, change: CoordinateChange): DocumentMesh {
  const converted = mapFields(mesh, {
    positions: (positions) => change.points(positions.slice()),
    normals: (normals) => change.directions(normals.slice()),
    corner_normals: (normals) => change.directions(normals.slice()),
    inverse_bind_matrices: (binds) => binds.map(conjugateRows(change)),
    shape_keys: (keys) => keys.map((key) => ({ ...key, positions: change.points(key.positions.slice()) })),
  });
  return { ...converted, stack: undefined, ...(change.mirrors && reversedWinding(converted)) };
}

function conjugateTrack(track: DocumentTrack, change: CoordinateChange): DocumentTrack {
  const values = track.values.slice();
  if (track.path === "location") change.points(values);
  else if (track.path === "scale") change.scales(values);
  else if (track.path === "rotation_quaternion") change.rotations(values, 1);
  return { ...track, values };
}

export function conjugateRig({ document, skeleton, objects }: Rig, change: CoordinateChange): RigDocument {
  const placed = <Entry extends ObjectPlacement>(entry: Entry, object: number): Entry =>
    conjugatePlacement(entry, skeleton.bones[objects[object].parentBone], change);
  const firstProp = 1 + (document.meshes?.length ?? 0);
  return mapFields(document, {
    armature: (armature) => ({
      ...placed(armature, 0),
      bones: armature.bones.map((bone) => conjugateBone(bone, change)),
    }),
    meshes: (meshes) => meshes.map((mesh, index) => conjugateMesh(placed(mesh, 1 + index), change)),
    objects: (props) => props.map((prop, index) => placed(prop, firstProp + index)),
    clips: (clips) =>
      clips.map((clip) => ({ ...clip, tracks: clip.tracks.map((track) => conjugateTrack(track, change)) })),
    expected: (poses) => poses.map((pose) => conjugateExpected(pose, change)),
  });
}
