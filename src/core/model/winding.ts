import type { Floats } from "../../../schemas/values.js";

interface Surface {
  readonly triangles?: Uint32Array;
  readonly uvs?: Floats;
  readonly corner_normals?: Floats;
}

function swapCorners<List extends Uint32Array | Floats>(corners: List, width: number): List {
  const swapped = corners.slice() as List;
  for (let second = width; second < corners.length; second += 3 * width) {
    for (let i = 0; i < width; i++) {
      swapped[second + i] = corners[second + width + i];
      swapped[second + width + i] = corners[second + i];
    }
  }
  return swapped;
}

/** The same triangles, facing the other way. */
export function reversedWinding({ triangles, uvs, corner_normals }: Surface): Surface {
  return {
    ...(triangles && { triangles: swapCorners(triangles, 1) }),
    ...(uvs && { uvs: swapCorners(uvs, 2) }),
    ...(corner_normals && { corner_normals: swapCorners(corner_normals, 3) }),
  };
}
