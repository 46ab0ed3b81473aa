// Converts single fields, and the expected poses, which go along so that they still check the rig and stand in for its bones.

import type { ExpectedPose } from "../../../../schemas/expected.js";
import { Y } from "../../../core/math/axes.js";
import { boundsOf } from "../../../core/math/bounds.js";
import { fromRows, product, type Rows, toRows } from "../../../core/math/matrix.js";
import type { CoordinateChange } from "../../../core/model/coordinate-system.js";

type Mappers<Entry> = { [Key in keyof Entry]?: (value: NonNullable<Entry[Key]>) => Entry[Key] };

/** A copy of the entry in which each named field that it has is mapped. */
export function mapFields<Entry extends object>(entry: Entry, mappers: NoInfer<Mappers<Entry>>): Entry {
  const mapped = { ...entry };
  for (const key of Object.keys(mappers) as (keyof Entry)[]) {
    const value = entry[key];
    const mapper = mappers[key];
    if (mapper && value !== undefined && value !== null) mapped[key] = mapper(value);
  }
  return mapped;
}

/** `M` to `C × M × C⁻¹`. */
export const conjugateRows =
  (change: CoordinateChange) =>
  (rows: Rows): Rows =>
    toRows(change.conjugate(fromRows(rows)));

/** `M` to `C × M`. */
export const carryRows =
  (change: CoordinateChange) =>
  (rows: Rows): Rows =>
    toRows(product(change.matrix, fromRows(rows)));

type ExpectedMesh = NonNullable<ExpectedPose["meshes"]>[number];

function movedVertices(mesh: ExpectedMesh, change: CoordinateChange): ExpectedMesh {
  return mapFields(mesh, {
    positions: (positions) => change.points(positions.slice()),
    normals: (normals) => change.directions(normals.slice()),
    bounds: ({ min, max }) => boundsOf(change.points([...min, ...max])),
  });
}

export function conjugateExpected(pose: ExpectedPose, change: CoordinateChange): ExpectedPose {
  const matrix = conjugateRows(change);
  const matrices = { matrix, matrix_world: matrix, matrix_parent: matrix, matrix_skin: matrix };
  return mapFields(pose, {
    bones: (bones) =>
      bones.map((bone) =>
        mapFields(bone, {
          ...matrices,
          head: (head) => change.points([...head]),
          tail: (tail) => (change.keepsAxis(Y) ? change.points([...tail]) : undefined),
        }),
      ),
    objects: (objects) => objects.map((object) => mapFields(object, { matrix_world: matrix })),
    meshes: (meshes) => meshes.map((mesh) => mapFields(movedVertices(mesh, change), { matrix_world: matrix })),
  });
}

/** Where `C` went into the placement, only what is in the world changes. */
export function carryExpected(pose: ExpectedPose, change: CoordinateChange): ExpectedPose {
  const inWorld = { matrix_world: carryRows(change) };
  const verticesMove = (pose.space ?? "world") === "world";
  return mapFields(pose, {
    bones: (bones) => bones.map((bone) => mapFields(bone, inWorld)),
    objects: (objects) => objects.map((object) => mapFields(object, inWorld)),
    meshes: (meshes) => meshes.map((mesh) => mapFields(verticesMove ? movedVertices(mesh, change) : mesh, inWorld)),
  });
}
