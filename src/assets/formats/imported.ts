import type { RigDocument } from "../../../schemas/document.js";
import type { InputFile } from "../document/parts.js";
import type { SourceFile } from "./source-file.js";

/** A mesh or bone that a viewer would not show. */
export interface Hidden {
  readonly kind: "mesh" | "bone";
  /** The document's name for it. */
  readonly name: string;
  readonly reason: "outside-scene" | "invisible";
  /** The document's name of a clip that hides it for some time. Without this, it is hidden as the file opens. */
  readonly clip?: string;
}

/** The distance between neighbouring values that a file can store. It is 0 for plain floats. */
export interface MeshSteps {
  /** In the mesh's own space. */
  readonly position: number;
  /** Of a shape key's offsets, in the mesh's own space. */
  readonly shapeKeyOffset: number;
  readonly shapeKeyValue: number;
  readonly weight: number;
}

/** The same for a bone's keys: the coarsest of any clip. */
export interface BoneSteps {
  /** In the parent's space. */
  readonly location: number;
  /** Of a unit quaternion's components. */
  readonly rotation: number;
  readonly scale: number;
}

/** Where a glTF primitive's vertices are in the document's mesh. Primitives that share vertices share a range. */
export interface PrimitiveRange {
  readonly primitive: number;
  readonly first: number;
  readonly count: number;
}

export interface GltfMeshIndices {
  readonly node: number;
  readonly mesh: number;
  /** With a skin, vertex group i is its joint i. */
  readonly skin: number | undefined;
  readonly primitives: readonly PrimitiveRange[];
}

/** Indices into the glTF's lists, by the document's names. */
export interface GltfIndices {
  /** The node of each bone. */
  readonly bones: ReadonlyMap<string, number>;
  readonly meshes: ReadonlyMap<string, GltfMeshIndices>;
}

/** What a glTF asks of a reader beyond the core of the format. */
export interface GltfExtensions {
  readonly required: readonly string[];
  readonly used: readonly string[];
  /** The `values` of each track whose channel uses KHR_animation_pointer. */
  readonly pointerValues: ReadonlySet<ArrayLike<number>>;
  /** For each mesh, the joints and weights that its Draco primitives keep outside their compressed data. */
  readonly besideDraco: ReadonlyMap<string, readonly string[]>;
}

/** One of the files of an export, which an engine imports by itself. */
export interface ModelFile {
  readonly name: string | undefined;
  /** The name of its format. */
  readonly format: string;
  readonly settings: readonly InputFile[];
  readonly extensions: GltfExtensions | undefined;
  /** The document's names for what came from it. */
  readonly clips: ReadonlySet<string>;
  readonly meshes: ReadonlySet<string>;
  /** The file itself, then those that are no model, such as its buffers. */
  readonly sources: readonly SourceFile[];
  /** Its meshes are by the document's names, so a copy of the model's mesh has that one's. */
  readonly gltf: GltfIndices | undefined;
}

/** What a reader makes of its files. A document's names are unique, and a file's need not be. */
export interface Imported {
  readonly document: RigDocument;
  /** The file's own name for each bone that can stand for one of a rig's, by the document's name. */
  readonly boneNames: ReadonlyMap<string, string>;
  /** For each mesh, the names that it goes by in the file, the surest first. */
  readonly meshNames: ReadonlyMap<string, readonly string[]>;
  /** The file's own name for each clip, by the document's name. Left out where they are the same. */
  readonly clipNames?: ReadonlyMap<string, string>;
  /** The program that the file says wrote it. */
  readonly generator?: string;
  readonly hidden?: readonly Hidden[];
  /** The meshes whose nodes mirror, in a format that `flipsMirroredFaces`. Skinned meshes count too. */
  readonly mirrored?: ReadonlySet<string>;
  /** The quantisation that the file declares, by the document's names. What has none is left out. */
  readonly steps?: {
    readonly meshes: ReadonlyMap<string, MeshSteps>;
    readonly bones: ReadonlyMap<string, BoneSteps>;
  };
  /** For each skinned mesh of a format that `playsRawWeights`, the sum of each vertex's weights as they are stored. */
  readonly weightSums?: ReadonlyMap<string, Float32Array>;
  readonly gltf?: GltfIndices;
  readonly extensions?: GltfExtensions;
  /** Set when the files are read as an export. The model's comes first. */
  readonly modelFiles?: readonly ModelFile[];
}
