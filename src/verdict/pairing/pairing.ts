// A source rig and its export in; every correspondence between them, and everything left over, out.

import type { VerifyOptions } from "../../../schemas/options.js";
import type { LoadedFiles } from "../../assets/formats/load-files.js";
import { unitOfSmd } from "../../assets/formats/qc/engine-writer.js";
import { inverseOf, product } from "../../core/math/matrix.js";
import { blenderToSystem, type CoordinateSystem } from "../../core/model/coordinate-system.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Moment, Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { BoneRole } from "../../runtime/compare/comparison.js";
import { type Tolerances, tolerancesOf } from "../../runtime/compare/tolerances.js";
import { BindPose } from "./bind-pose.js";
import { type FrameChoice, momentsAt, type PairedClip } from "./clips/clip-frames.js";
import { isOnAnotherObject, namedClips } from "./clips/clip-names.js";
import type { FitSettings } from "./clips/fit-clip.js";
import { bestMarkers, type MarkerPair } from "./clips/markers.js";
import { clipsThatMove, pairClips, pairStillPose } from "./clips/pair-clips.js";
import { SourceActions } from "./clips/source-actions.js";
import { boneRoles } from "./joints/bone-roles.js";
import { type MomentPair, type PairedBone, pairAxes } from "./joints/joint-axes.js";
import { bonesOfJoints, jointsByName, withRenamedJoints } from "./joints/pair-joints.js";
import type { PairedGroup } from "./meshes/pair-group.js";
import { meshesByName, namesakes, pairMeshes, type UnappliedModifiers } from "./meshes/pair-meshes.js";
import { type PairedAtRest, pairShapeKeys } from "./meshes/pair-shape-keys.js";
import { renamerOf } from "./names.js";
import { type Precision, precisionAtRest, precisionInMotion, withPrecision } from "./precision.js";
import type { Sides } from "./sides.js";
import { spread } from "./spread.js";

/** It is built once and then only read. `source.rig` has each mesh in the form that was exported. */
export interface Pairing extends PairedAtRest {
  /** The rig as it was given. */
  readonly original: Rig;
  /** The axes and unit in which the export was read. */
  readonly declared: CoordinateSystem;
  /** The tolerance that was asked for. `tolerances` has `precision` added to it. */
  readonly askedTolerance: number;
  readonly precision: Precision;

  /** Parents first. */
  readonly bones: readonly PairedBone[];
  readonly roles: readonly BoneRole[];
  /** The meshes, with the faces and normals that differ. */
  readonly groups: readonly PairedGroup[];
  readonly clips: readonly PairedClip[];
  /** The export's clips that key anything of the rig, whether or not they were compared. */
  readonly movingClips: readonly Motion[];
  /** The frames of all the clips. If no clip paired, one moment for the still pose. */
  readonly moments: readonly MomentPair[];
  readonly markers: MarkerPair;
  /** The actions that a player would see, with or without a clip. */
  readonly neededActions: readonly Motion[];

  /** What paired under another name. */
  readonly renamed: {
    readonly bones: readonly number[];
    readonly meshes: readonly (readonly [source: Mesh, exported: Mesh])[];
  };
  readonly unapplied: readonly UnappliedModifiers[];
  /** What only the source has. A bone without a joint is NONE in `jointOf`, and a shape key has no `target`. */
  readonly missing: { readonly meshes: readonly Mesh[]; readonly actions: readonly Motion[] };
  /** What only the export has. Clips that move nothing of the rig are not listed. */
  readonly unpaired: { readonly meshes: readonly Mesh[]; readonly clips: readonly Motion[] };
}

export type PairingOptions = Pick<
  VerifyOptions,
  "action" | "clip" | "time_offset" | "fps" | "names" | "axes" | "meters_per_unit" | "tolerance"
>;

export interface PairingRequest extends FrameChoice {
  readonly rig: Rig;
  readonly files: LoadedFiles;
  readonly options: PairingOptions;
  /** The other armatures that were exported to the same files. */
  readonly others?: readonly Rig[];
}

function declaredSystem({ rig, files, options }: PairingRequest): CoordinateSystem {
  const own = files.rig.document.conventions;
  const unit = files.format.statesUnit ? own?.meters_per_unit : unitOfSmd(rig, files.rig);
  const sceneScale = files.format.appliesUnitScale ? rig.document.unit_scale : undefined;
  const scaled = sceneScale ? (unit ?? 1) / sceneScale : unit;
  return { axes: options.axes ?? own?.axes, meters_per_unit: options.meters_per_unit ?? scaled };
}

/** The rig with these meshes in place of its own. Its `expected` poses are of the old ones. */
function withMeshes(rig: Rig, meshes: readonly Mesh[]): Rig {
  if (meshes.every((mesh, index) => mesh === rig.meshes[index])) return rig;
  const document = { ...rig.document, meshes: meshes.map(({ entry }) => entry), expected: [] };
  return { ...rig, meshes, document, references: [] };
}

const AXIS_PROBES = 5;

export function buildPairing(request: PairingRequest): Pairing {
  const { rig, files, options, others = [] } = request;
  const declared = declaredSystem(request);
  const asked: Tolerances = tolerancesOf(rig, options.tolerance);
  const given: Sides = {
    source: new BindPose(rig),
    exported: new BindPose(files.rig),
    files,
    exportToWorld: product(blenderToSystem(rig.document.conventions), inverseOf(blenderToSystem(declared))),
    rename: renamerOf(options.names),
    tolerances: asked,
  };
  const first = { ...given, tolerances: withPrecision(asked, precisionAtRest(files.rig.meshes, given)) };

  // Weights tell vertices apart, and vertices tell renamed joints apart. So renaming takes a second pass.
  const foreign = new Set(
    others.flatMap((each) => [...namesakes({ ...first, source: new BindPose(each) }).values()].flat()),
  );
  const named = jointsByName([...meshesByName(first).values()].flat(), first);
  const provisional = pairMeshes(bonesOfJoints(named, first), foreign, first);
  const jointOf = withRenamedJoints(named, provisional.meshes, first);
  const renamedBones = [...jointOf.keys()].filter((bone) => named[bone] === NONE && jointOf[bone] !== NONE);
  const paired = renamedBones.length > 0 ? pairMeshes(bonesOfJoints(jointOf, first), foreign, first) : provisional;
  const { meshes, groups, unapplied } = paired;
  const formed = { ...first, source: new BindPose(withMeshes(rig, paired.sources)) };
  const sides: PairedAtRest = { ...formed, jointOf, meshes, shapeKeys: pairShapeKeys(meshes, formed) };
  const compared = groups.flatMap((group) => group.sources);
  const roles = boneRoles(sides.source, compared);

  // The joints' axes are needed to pair clips, so they are first taken from the clips' first frames.
  const actions = new SourceActions(sides.source.rig, rig);
  const moving = clipsThatMove(sides).filter((clip) => !isOnAnotherObject(clip, actions, sides));
  const names = namedClips(moving, actions, sides);
  const startOf = (motion: Motion): Moment => ({ motion, frame: motion.firstFrame });
  const starts = [...names].flatMap(([clip, { candidates }]) =>
    candidates.slice(0, 1).map((action): MomentPair => [startOf(action), startOf(clip)]),
  );
  const markers = bestMarkers(spread(starts, AXIS_PROBES), sides);
  const settings: FitSettings = {
    actions,
    markers,
    tolerance: sides.tolerances.tolerance,
    rate: files.rig.fps / (options.fps ?? rig.fps),
    offset: options.time_offset === undefined ? undefined : options.time_offset * files.rig.fps,
  };
  const { clips, needed, missing, unpaired } = pairClips({ ...request, names, roles }, settings, sides);
  const played = clips.flatMap((each) => each.frames.map((frame) => momentsAt(each, frame)));
  const moments: MomentPair[] = played.length > 0 ? played : [[pairStillPose(settings, meshes), {}]];
  const precision = precisionInMotion(moments, markers, sides);
  return {
    ...sides,
    original: rig,
    declared,
    tolerances: withPrecision(asked, precision),
    askedTolerance: asked.tolerance,
    precision,
    bones: pairAxes(spread(moments, AXIS_PROBES), sides),
    roles,
    groups,
    clips,
    movingClips: moving,
    moments,
    markers,
    neededActions: needed,
    renamed: { bones: renamedBones, meshes: paired.renamed },
    unapplied,
    missing: { meshes: paired.missing, actions: missing },
    unpaired: { meshes: paired.unpaired, clips: unpaired },
  };
}
