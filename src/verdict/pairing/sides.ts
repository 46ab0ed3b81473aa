import type { Hidden } from "../../assets/formats/imported.js";
import type { LoadedFiles } from "../../assets/formats/load-files.js";
import { type Mat4, product } from "../../core/math/matrix.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Tolerances } from "../../runtime/compare/tolerances.js";
import type { BindPose } from "./bind-pose.js";
import type { Renamer } from "./names.js";

/** The two things that are being paired. A "bone" is the source's, and a "joint" the export's. */
export interface Sides {
  readonly source: BindPose;
  readonly exported: BindPose;
  readonly files: LoadedFiles;
  /** From the export's world to the source's, as their axes and units are declared. */
  readonly exportToWorld: Mat4;
  readonly rename: Renamer;
  /** The tolerance here includes the rounding that the file's storage allows. */
  readonly tolerances: Tolerances;
}

/** How far a vertex's partner may be, as a share of the rig's size. */
const REACH = 1e-3;

export const pairingRadius = ({ tolerances: { tolerance, size } }: Pick<Sides, "tolerances">): number =>
  Math.max(tolerance, REACH * (size || 1));

/** Where the file's default pose puts an exported mesh. */
export const placeInFile = (mesh: Mesh, { exported, exportToWorld }: Sides): Mat4 =>
  product(exportToWorld, exported.meshToWorld(mesh));

/** The names of the export's meshes or joints that are not in the scene that a viewer opens. */
export function outsideScene(kind: Hidden["kind"], { files: { hidden = [] } }: Sides): Set<string> {
  return new Set(
    hidden.filter((each) => each.kind === kind && each.reason === "outside-scene").map(({ name }) => name),
  );
}
