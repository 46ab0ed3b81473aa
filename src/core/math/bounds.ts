export interface Bounds {
  min: [number, number, number];
  max: [number, number, number];
}

/** The box round flat x, y, z points; all zeros if there are none. */
export function boundsOf(points: ArrayLike<number>): Bounds {
  const bounds: Bounds = { min: [0, 0, 0], max: [0, 0, 0] };
  for (let axis = 0; axis < 3 && points.length > 0; axis++) {
    let low = points[axis];
    let high = low;
    for (let i = axis; i < points.length; i += 3) {
      if (points[i] < low) low = points[i];
      else if (points[i] > high) high = points[i];
    }
    bounds.min[axis] = low;
    bounds.max[axis] = high;
  }
  return bounds;
}

export const diagonalOf = ({ min, max }: Bounds): number =>
  Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
