// From a polygon's corners to triangles that cover it and face the same way.
import type { Budget } from "../../budget.js";

/** The polygon in the coordinate plane that it faces most, as x, y pairs that run anticlockwise. */
function flatten(points: ArrayLike<number>, vertices: ArrayLike<number>, first: number, count: number): Float64Array {
  const coordinate = (corner: number, axis: number): number =>
    points[3 * vertices[first + (corner % count)] + (axis % 3)];
  let [facing, largest] = [0, 0];
  for (let axis = 0; axis < 3; axis++) {
    let area = 0;
    for (let i = 0; i < count; i++) {
      area +=
        (coordinate(i, axis + 1) - coordinate(i + 1, axis + 1)) *
        (coordinate(i, axis + 2) + coordinate(i + 1, axis + 2));
    }
    if (Math.abs(area) > Math.abs(largest)) [facing, largest] = [axis, area];
  }
  const flat = new Float64Array(2 * count);
  for (let i = 0; i < count; i++) {
    flat[2 * i] = coordinate(i, facing + 1);
    flat[2 * i + 1] = Math.sign(largest) * coordinate(i, facing + 2);
  }
  return flat;
}

/** Ear clipping. Every corner is kept, even one on a straight edge, since skinning can bend the edge there. */
function clipEars(flat: Float64Array, work: Budget, emit: (a: number, b: number, c: number) => void): void {
  const turn = (a: number, b: number, c: number): number =>
    (flat[2 * b] - flat[2 * a]) * (flat[2 * c + 1] - flat[2 * a + 1]) -
    (flat[2 * b + 1] - flat[2 * a + 1]) * (flat[2 * c] - flat[2 * a]);
  const isAt = (a: number, b: number): boolean => flat[2 * a] === flat[2 * b] && flat[2 * a + 1] === flat[2 * b + 1];
  const left = Array.from({ length: flat.length / 2 }, (_, corner) => corner);
  for (let at = 1, failures = 0; left.length > 3; ) {
    work.spend(left.length);
    at %= left.length;
    const [a, b, c] = [left.at(at - 1) as number, left[at], left[(at + 1) % left.length]];
    const isInside = (p: number): boolean =>
      turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && !isAt(p, a) && !isAt(p, b) && !isAt(p, c);
    // A polygon that crosses itself may have no ear, and then loses any corner.
    if (failures < left.length && (turn(a, b, c) <= 0 || left.some(isInside))) {
      failures++;
      at++;
      continue;
    }
    emit(a, b, c);
    left.splice(at, 1);
    failures = 0;
  }
  emit(left[0], left[1], left[2]);
}

/** Whether the diagonal from a quad's first corner lies inside it: the two halves then face the same way. */
function splitsAtFirst(points: ArrayLike<number>, vertices: ArrayLike<number>, first: number): boolean {
  const edge = (corner: number, axis: number): number =>
    points[3 * vertices[first + corner] + (axis % 3)] - points[3 * vertices[first] + (axis % 3)];
  let agreement = 0;
  for (let axis = 0; axis < 3; axis++) {
    const one = edge(1, axis) * edge(2, axis + 1) - edge(1, axis + 1) * edge(2, axis);
    agreement += one * (edge(2, axis) * edge(3, axis + 1) - edge(2, axis + 1) * edge(3, axis));
  }
  return agreement >= 0;
}

/** Appends three corners for each triangle of the polygon that has `count` corners from `first` on. */
export function triangulate(
  out: number[],
  points: ArrayLike<number>,
  vertices: ArrayLike<number>,
  first: number,
  count: number,
  work: Budget,
): void {
  if (count === 3) out.push(first, first + 1, first + 2);
  else if (count === 4) {
    if (splitsAtFirst(points, vertices, first)) out.push(first, first + 1, first + 2, first, first + 2, first + 3);
    else out.push(first, first + 1, first + 3, first + 1, first + 2, first + 3);
  } else if (count > 4) {
    clipEars(flatten(points, vertices, first, count), work, (a, b, c) => out.push(first + a, first + b, first + c));
  }
}
