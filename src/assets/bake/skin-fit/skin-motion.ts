// What a skin is fitted to: frames that are asked for one at a time, so that memory does not grow with their number.

/** One frame of a mesh. The next call of `SkinMotion.at` may overwrite it. */
export interface SkinFrame {
  /** For each joint, 16 numbers: from the bind pose to the world. */
  readonly palette: Float64Array;
  /** The bind positions, with the mesh's own morph targets mixed in. */
  readonly positions: Float32Array;
  /** Where the vertices should be, in the world. */
  readonly wanted: Float32Array;
}

/** The frames of all clips, end to end. A fit goes through them several times, in rising order. */
export interface SkinMotion {
  readonly vertexCount: number;
  readonly frameCount: number;
  at(frame: number): SkinFrame;
}

/** The vertices whose error is over the bound, in rising order. */
export function verticesOver(errors: Float32Array, bound: number): Uint32Array {
  return Uint32Array.from(errors.keys()).filter((vertex) => errors[vertex] > bound);
}

export const largest = (values: Float32Array): number => values.reduce((most, value) => Math.max(most, value), 0);
