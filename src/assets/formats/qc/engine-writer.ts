// The unit and the bone axes in which a rig is written as SMD files.
import type { Rig } from "../../../core/model/rig.js";
import { tolerancesOf } from "../../../runtime/compare/tolerances.js";
import type { Writer } from "../format.js";
import { SMD_WRITER } from "../smd/format.js";
import { withSmdNames } from "../smd/write/names.js";
import { withLimbsAlongX } from "./ik-chains.js";

/** The unit of Source and GoldSrc, in metres. */
const INCH = 0.0254;

/** A Blender scene states its unit, unless its unit system is None. A rig that was read from SMD files only has a 1. */
export function statesUnit({ document: { conventions, unit_system, unit_scale, blender_version } }: Rig): boolean {
  if (conventions?.meters_per_unit === undefined) return unit_system !== "NONE" && !!(unit_scale ?? blender_version);
  return conventions.axes !== "source" || conventions.meters_per_unit !== 1;
}

/** The `meters_per_unit` of a file in units of this real length. A coordinate system leaves out the Unit Scale. */
const unitOfFile = ({ document }: Rig, meters = INCH): number => meters / (document.unit_scale ?? 1);

/** An SMD states no unit. It has the rig's or the engine's, whichever brings the two nearer in size. */
export function unitOfSmd(rig: Rig, exported: Rig): number | undefined {
  const own = rig.document.conventions?.meters_per_unit;
  const ratio = tolerancesOf(exported).size / tolerancesOf(rig).size;
  const misfit = (unit = 1): number => Math.abs(Math.log((ratio * unit) / (own ?? 1)));
  return statesUnit(rig) && misfit(unitOfFile(rig)) < misfit(own) ? unitOfFile(rig) : own;
}

export function smdWriterFor(rig: Rig, metersPerUnit: number | undefined): Writer {
  const converts = metersPerUnit !== undefined || statesUnit(rig);
  return {
    ...SMD_WRITER,
    coordinates: { ...SMD_WRITER.coordinates, ...(converts && { meters_per_unit: unitOfFile(rig, metersPerUnit) }) },
    withNames: (scene, issues, compiler) =>
      withSmdNames(compiler === "source" ? withLimbsAlongX(rig, scene) : scene, issues, compiler),
  };
}
