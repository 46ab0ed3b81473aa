// The coordinate system that an export's bind pose is really in, which may not be the declared one.
import { mat4 } from "gl-matrix";
import { inverseOf, type Mat4, product, scaling } from "../../../core/math/matrix.js";
import {
  blenderToSystem,
  CLOSE,
  type CoordinateSystem,
  coordinateSystemOf,
  scaleOf,
} from "../../../core/model/coordinate-system.js";
import { type PairedBone, pairAxes } from "../../pairing/joints/joint-axes.js";
import type { Pairing } from "../../pairing/pairing.js";
import { spread } from "../../pairing/spread.js";
import type { Stages } from "../mistakes/mistake.js";
import { NO_KINDS, undoSystemChange } from "../mistakes/reference-edits.js";

type System = Required<CoordinateSystem>;

export interface BindSystem {
  readonly declared: System;
  readonly found: System;
  /** The pairing's `exportToWorld` and `bones`, as they would be if the system that was found had been declared. */
  readonly exportToWorld: Mat4;
  readonly bones: readonly PairedBone[];
  /** Each is given if that part of the system differs. It takes the export's values back to the declared one. */
  readonly undoAxes?: Stages["undo"];
  readonly undoUnit?: Stages["undo"];
}

const AXIS_PROBES = 5;

const isSameUnit = (a: System, b: System): boolean => Math.abs(a.meters_per_unit / b.meters_per_unit - 1) < CLOSE;

/** The system on which the vertices and the nodes of every skinned mesh agree, if there is one. */
function systemOfMeshes({ source, exported, tolerances, meshes }: Pairing): System | undefined {
  const toSource = blenderToSystem(source.rig.document.conventions);
  const systems = meshes
    .filter(({ mesh, pairs }) => mesh.modifier && pairs.length > 0)
    .flatMap(({ mesh, toWorld }) => {
      const toMesh = product(inverseOf(toWorld), toSource);
      const toExport = product(exported.meshToWorld(mesh), toMesh);
      return mesh.inverseBinds ? [toExport, toMesh] : [toExport];
    })
    .map((matrix) => coordinateSystemOf(matrix, tolerances.size / scaleOf(toSource)));
  const [first] = systems;
  return first && systems.every((other) => other?.axes === first.axes && isSameUnit(other, first)) ? first : undefined;
}

/** Undoes a change of the world, and multiplies each bone's matrix by its correction. */
function undoing(change: Mat4, corrections: readonly Mat4[]): Stages["undo"] {
  const undoChange = undoSystemChange({ change, conjugates: false, turnsNormals: false }, NO_KINDS);
  return (reference, rig) => {
    const undone = undoChange(reference, rig);
    for (const { bone, value } of undone.bones) if (corrections[bone]) mat4.multiply(value, value, corrections[bone]);
    return undone;
  };
}

export function bindSystemOf(pairing: Pairing): BindSystem {
  const { source, jointOf, meshes, moments } = pairing;
  const declared = coordinateSystemOf(blenderToSystem(pairing.declared), 1) as System;
  const found = systemOfMeshes(pairing) ?? declared;
  const [hasOtherAxes, hasOtherUnit] = [found.axes !== declared.axes, !isSameUnit(found, declared)];
  if (!hasOtherAxes && !hasOtherUnit)
    return { declared, found, exportToWorld: pairing.exportToWorld, bones: pairing.bones };

  const actual = blenderToSystem({
    axes: found.axes,
    meters_per_unit: (hasOtherUnit ? found : declared).meters_per_unit,
  });
  const exportToWorld = product(blenderToSystem(source.rig.document.conventions), inverseOf(actual));
  // The joints' own axes were chosen to fit the declared system, so they are chosen again.
  const bones = pairAxes(jointOf, meshes, spread(moments, AXIS_PROBES), { ...pairing, exportToWorld });
  const [turns, growths]: Mat4[][] = [[], []];
  for (const [at, { bone, boneToJoint }] of bones.entries()) {
    const correction = product(inverseOf(pairing.bones[at].boneToJoint), boneToJoint);
    growths[bone] = hasOtherAxes ? scaling(hasOtherUnit ? scaleOf(correction) : 1) : correction;
    turns[bone] = product(correction, inverseOf(growths[bone]));
  }
  const change = product(pairing.exportToWorld, inverseOf(exportToWorld));
  const growth = scaling(scaleOf(change));
  return {
    declared,
    found,
    exportToWorld,
    bones,
    undoAxes: hasOtherAxes ? undoing(product(change, inverseOf(growth)), turns) : undefined,
    undoUnit: hasOtherUnit ? undoing(growth, growths) : undefined,
  };
}
