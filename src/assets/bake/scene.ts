import type { Floats } from "../../../schemas/values.js";
import type { Mat4 } from "../../core/math/matrix.js";
import type { Transform } from "../../core/math/transform.js";
import type { CoordinateSystem } from "../../core/model/coordinate-system.js";
import type { Surface } from "../../core/model/mesh.js";
import type { Track } from "../../core/model/motion.js";

export interface BakedNode {
  readonly name: string;
  /** An earlier node, or NONE. */
  readonly parent: number;
  /** A joint becomes a bone; any other node, an object. */
  readonly isJoint: boolean;
  /** The rig's bone or object that it was made from, numbered as the rig's nodes are. NONE for one that was added. */
  readonly source: number;
  readonly id?: number;
  readonly length?: number;
  /** Relative to the parent, wherever a clip has no track. */
  readonly rest: Transform;
  /** Relative to the parent, in the document's own pose. */
  readonly posed: Transform;
  /** From the space of the bind pose to its own, for meshes that have no inverse binds of their own. */
  readonly inverseBind: Mat4;
  /** From the space of its source to its own. */
  readonly sourceToNode: Mat4;
}

/** Vertex `v` has the influences from `offsets[v]` up to `offsets[v + 1]`: heaviest first, and summing to 1. */
export interface JointWeights {
  readonly offsets: Uint32Array;
  readonly joints: Uint32Array;
  readonly weights: Float32Array;
}

export interface MorphTarget {
  readonly name: string;
  /** What it adds to the positions at weight 1. */
  readonly offsets: Float32Array;
  readonly weight: number;
}

export interface BakedMesh extends Readonly<Surface> {
  readonly name: string;
  /** The node that carries a rigid mesh. NONE for a skinned one, whose positions are those of the bind pose. */
  readonly node: number;
  readonly positions: Float32Array;
  /** One for each vertex. A writer prefers `corner_normals`, which has one for each corner of a triangle. */
  readonly normals?: Float32Array;
  readonly skin?: JointWeights;
  /** By joint, where the mesh has its own. */
  readonly inverseBinds?: ReadonlyMap<number, Mat4>;
  readonly preservesVolume: boolean;
  /** True while it deforms by the very weights and method of the rig's mesh, so that only joints and morphs can differ. */
  readonly skinsAsSource: boolean;
  /** The rig's shape keys without the basis, in their order, and then any correctives. */
  readonly targets: readonly MorphTarget[];
}

export const TRANSFORM_PATHS = ["location", "rotation", "scale"] as const;
export type TransformPath = (typeof TRANSFORM_PATHS)[number];

/** Keys are float32, as in a file, so what is measured is what is written. Rotations are x, y, z, w. */
export interface BakedTrack extends Pick<Track, "size" | "interpolation"> {
  /** Tracks may share these arrays, so nothing writes to them. */
  readonly seconds: Float32Array;
  readonly values: Float32Array;
  readonly path: TransformPath | "weights";
  /** A node; for `weights`, a mesh, with one number for each of its targets. */
  readonly target: number;
  /** True if its values are whole multiples of 1 / 32767. */
  readonly isQuantized?: boolean;
}

export interface BakedClip {
  readonly name: string;
  /** The times of the frames that were baked. */
  readonly seconds: Float32Array;
  readonly tracks: readonly BakedTrack[];
}

export interface BakedScene {
  readonly name: string;
  readonly fps: number;
  readonly system: Required<CoordinateSystem>;
  /** From the rig's world to the scene's. */
  readonly sourceToScene: Mat4;
  readonly nodes: readonly BakedNode[];
  /** The node that every joint descends from. NONE if the joints stand in the world. */
  readonly armature: number;
  readonly meshes: readonly BakedMesh[];
  readonly clips: readonly BakedClip[];
  /** True if the skins' weights are whole multiples of 1 / 65535. */
  readonly hasQuantizedWeights: boolean;
}

/** What a track keys. */
export type KeyedProperty = Pick<BakedTrack, "path" | "target">;

/** One number for each channel that a track can key. */
export function channelOf({ path, target }: KeyedProperty): number {
  return 4 * target + (path === "weights" ? 3 : TRANSFORM_PATHS.indexOf(path));
}

/** What the channel holds where a clip has no track for it. */
export function restValue(
  { nodes, meshes }: Pick<BakedScene, "nodes" | "meshes">,
  { path, target }: KeyedProperty,
): Float64Array {
  if (path !== "weights") return nodes[target].rest[path];
  return Float64Array.from(meshes[target].targets, ({ weight }) => weight);
}

/** The joints that a skin's weights name, in rising order. */
export function jointsOf({ joints }: JointWeights): number[] {
  const isUsed: boolean[] = [];
  for (let i = 0; i < joints.length; i++) isUsed[joints[i]] = true;
  return isUsed.flatMap((_, joint) => joint);
}

/** The scene with other values for each node: at rest, in the document's pose and in every clip. */
export function withNodeValues(
  scene: BakedScene,
  change: <List extends Floats>(node: number, path: TransformPath, values: List) => List,
): BakedScene {
  const changed = (node: number, { location, rotation, scale }: Transform): Transform => ({
    location: change(node, "location", location),
    rotation: change(node, "rotation", rotation),
    scale: change(node, "scale", scale),
  });
  const changeTrack = (track: BakedTrack): BakedTrack =>
    track.path === "weights" ? track : { ...track, values: change(track.target, track.path, track.values) };
  const nodes = scene.nodes.map((each, node) => ({
    ...each,
    rest: changed(node, each.rest),
    posed: changed(node, each.posed),
  }));
  return { ...scene, nodes, clips: scene.clips.map((clip) => ({ ...clip, tracks: clip.tracks.map(changeTrack) })) };
}
