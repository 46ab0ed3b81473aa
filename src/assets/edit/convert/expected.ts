// Expected poses go along with a conversion, so that they still check the rig, and still stand in for its bones.
import type { ExpectedPose } from "../../../../schemas/expected.js";
import { Y } from "../../../core/math/axes.js";
import { boundsOf } from "../../../core/math/bounds.js";
import type { CoordinateChange } from "../../../core/model/coordinate-change.js";
import { carryRows, conjugateRows, mapFields } from "./fields.js";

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
