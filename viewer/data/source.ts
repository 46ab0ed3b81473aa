// What the page shows, whether a service computes it or a file has recorded it.
// Nothing in this folder needs a browser: the command line uses it too.
import type { Bone } from "../../schemas/bone.js";
import type { PlayedArmature, PlayedMesh } from "../../schemas/play.js";
import type { PoseReply } from "../../schemas/replies.js";
import type { Report } from "../../schemas/report.js";
import type { Rows } from "../../src/core/math/matrix.js";
import { inheritScaleOf, type Rules, rulesFor } from "../../src/core/model/rules.js";
import type { Take } from "./takes.js";

export interface ModelBone {
  readonly armature: string;
  readonly name: string;
  /** −1 for a root. */
  readonly parent: number;
  /** 0 if the document gives none. */
  readonly length: number;
  readonly deforms: boolean;
  readonly rest?: Rows;
  /** Each flag or constraint, and its value in words. */
  readonly settings: readonly (readonly [string, string])[];
}

export interface ModelMesh extends PlayedMesh {
  readonly armature: string;
}

/** What is drawn or listed of the armatures, as one model. */
export interface Model {
  readonly axes: string;
  readonly fps: number;
  readonly armatures: readonly string[];
  readonly bones: readonly ModelBone[];
  readonly meshes: readonly ModelMesh[];
}

export const EMPTY_MODEL: Model = { axes: "blender", fps: 24, armatures: [], bones: [], meshes: [] };

function settingsOf(bone: Bone, rules: Rules): ModelBone["settings"] {
  const flags = {
    use_deform: bone.use_deform ?? true,
    use_connect: bone.use_connect ?? false,
    use_inherit_rotation: bone.use_inherit_rotation ?? true,
    inherit_scale: inheritScaleOf(bone, rules),
    use_local_location: bone.use_local_location ?? true,
    use_relative_parent: bone.use_relative_parent ?? false,
    bbone_segments: bone.bbone_segments ?? 1,
  };
  const constraints = (bone.constraints ?? []).map((constraint) => {
    const target = "subtarget" in constraint && constraint.subtarget ? ` → ${constraint.subtarget}` : "";
    return ["constraint", `${constraint.type}${target}${constraint.mute ? " (muted)" : ""}`] as const;
  });
  return [...Object.entries(flags).map(([name, value]) => [name, String(value)] as const), ...constraints];
}

/** `first` is the index that the armature's first bone has in the model. */
function bonesOf({ name: armature, bones, blender_version }: PlayedArmature, first: number): ModelBone[] {
  const rules = rulesFor(blender_version);
  const hasIds = bones.some(({ id }) => id !== undefined);
  const byReference = new Map<unknown, number>();
  bones.forEach(({ name, id }, index) => {
    if (name !== "") byReference.set(name, first + index);
    const number = hasIds ? id : index;
    if (number !== undefined) byReference.set(number, first + index);
  });
  return bones.map((bone) => ({
    armature,
    name: bone.name,
    parent: byReference.get(bone.parent) ?? -1,
    length: bone.length ?? 0,
    deforms: bone.use_deform ?? true,
    rest: bone.matrix_local,
    settings: settingsOf(bone, rules),
  }));
}

export function modelOf(armatures: readonly PlayedArmature[]): Model {
  const [{ axes = EMPTY_MODEL.axes, fps }] = armatures;
  return {
    axes,
    fps,
    armatures: armatures.map(({ name }) => name),
    bones: armatures.reduce((bones: ModelBone[], armature) => bones.concat(bonesOf(armature, bones.length)), []),
    meshes: armatures.flatMap(({ name, meshes }) => meshes.map((mesh) => ({ ...mesh, armature: name }))),
  };
}

export const vertexCountOf = ({ meshes }: Model): number => meshes.reduce((sum, mesh) => sum + mesh.vertex_count, 0);

/** About what one pose weighs: four matrices a bone, and seven numbers a vertex. */
export const poseBytesOf = (model: Model): number => 1024 + 256 * model.bones.length + 28 * vertexCountOf(model);

export const BONE_MATRICES = ["matrix", "matrix_world", "matrix_parent", "matrix_skin"] as const;

export interface MeshPose {
  readonly positions: Float32Array;
  /** At each vertex, the distance to `compared`; negative where there was nothing to compare. */
  readonly errors?: Float32Array;
  readonly compared?: Float32Array;
}

export interface DrawnPose {
  /** 16 numbers a bone, column-major. */
  readonly bones: Readonly<Record<(typeof BONE_MATRICES)[number], Float32Array>>;
  readonly objects: PoseReply["objects"];
  /** In the order of the model's meshes, in the rig's world. */
  readonly meshes: readonly MeshPose[];
}

export interface Subject {
  readonly title: string;
  /** A rig with its export, or either one alone. A rig alone is compared with its `expected` poses. */
  readonly checked: "pair" | "rig" | "export";
  readonly report: Report;
  readonly model: Model;
  readonly takes: readonly Take[];
  /** What cannot be shown, and why. */
  readonly note?: string;
}

/** A box in the space of one of the model's bones. */
export interface DrawnBox {
  readonly bone: number;
  readonly min: readonly number[];
  readonly max: readonly number[];
}

export interface PoseSource {
  readonly subject: Subject;
  /** A pose for each of `frames`, which are among the take's own. */
  poses(take: Take, frames: readonly number[]): Promise<DrawnPose[]>;
  /** A snapshot has none. */
  readonly hitboxes?: () => Promise<DrawnBox[]>;
}
