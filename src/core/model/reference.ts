import type { SpaceName } from "../../../schemas/expected.js";
import type { BoneOutput } from "../../../schemas/options.js";
import type { Floats } from "../../../schemas/values.js";
import type { Bounds } from "../math/bounds.js";
import type { Mat4 } from "../math/matrix.js";
import type { Moment } from "./motion.js";

export interface ReferenceBone {
  readonly bone: number;
  readonly output: BoneOutput;
  /** 16 numbers, column-major; 3 for `head` and `tail`. */
  readonly value: Float64Array;
  readonly pointer?: string;
}

export interface ReferenceObject {
  readonly object: number;
  readonly objectToWorld: Mat4;
  readonly pointer?: string;
}

export interface ReferenceMesh {
  readonly mesh: number;
  readonly positions?: Floats;
  readonly normals?: Floats;
  readonly bounds?: Bounds;
  /** The rig's vertex for each of `positions`, where they are not one to one, as in an export. */
  readonly vertices?: Uint32Array;
  readonly pointer?: string;
}

/** One pose as somebody else computed it, with its names resolved: what our own result is compared with. */
export interface Reference {
  readonly moment: Moment;
  /** Of the meshes' values. */
  readonly space: SpaceName;
  /** Parents first. */
  readonly bones: readonly ReferenceBone[];
  readonly objects: readonly ReferenceObject[];
  readonly meshes: readonly ReferenceMesh[];
}

/** References by position, so that they can be made on demand, as an export's frames are. An array is one. */
export interface References {
  readonly length: number;
  at(index: number): Reference | undefined;
}
