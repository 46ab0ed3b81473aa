// A k-d tree over points that have a position and three more numbers, which tell apart those at one place.
import { type Bounds, boundsOf } from "../../../core/math/bounds.js";

export const DIMENSIONS = 6;
const LEAF = 8;
const MOST_NEIGHBOURS = 8;
/** Bounds one search whatever the points are. The nearest boxes are visited first. */
const MOST_LEAVES = 256;

function swap(points: Float64Array, ids: Uint32Array, a: number, b: number): void {
  const id = ids[a];
  ids[a] = ids[b];
  ids[b] = id;
  for (let axis = 0; axis < DIMENSIONS; axis++) {
    const held = points[DIMENSIONS * a + axis];
    points[DIMENSIONS * a + axis] = points[DIMENSIONS * b + axis];
    points[DIMENSIONS * b + axis] = held;
  }
}

/** Reorders a run of points so that its middle splits them along an axis. Equal keys split evenly. */
function split(points: Float64Array, ids: Uint32Array, axis: number, from: number, to: number): void {
  const middle = (from + to) >>> 1;
  let [low, high, seed] = [from, to - 1, to];
  while (low < high) {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    const pivot = points[DIMENSIONS * (low + ((seed >>> 8) % (high - low + 1))) + axis];
    let left = low;
    let right = high;
    while (left <= right) {
      while (points[DIMENSIONS * left + axis] < pivot) left++;
      while (points[DIMENSIONS * right + axis] > pivot) right--;
      if (left <= right) swap(points, ids, left++, right--);
    }
    if (middle <= right) high = right;
    else if (middle >= left) low = left;
    else return;
  }
}

/**
 * Writes the box round a run of points to `boxes` at `box`, and returns its widest axis. Inside the recursion, V8
 * would compile these loops before the code after them had run, and then discard that work at every node.
 */
function measureBox(boxes: Float64Array, box: number, points: Float64Array, from: number, to: number): number {
  let widest = 0;
  let width = 0;
  for (let axis = 0; axis < DIMENSIONS; axis++) {
    let low = Infinity;
    let high = -Infinity;
    for (let at = from; at < to; at++) {
      const value = points[DIMENSIONS * at + axis];
      if (value < low) low = value;
      if (value > high) high = value;
    }
    boxes[box + axis] = low;
    boxes[box + DIMENSIONS + axis] = high;
    if (high - low > width) widest = axis;
    width = Math.max(width, high - low);
  }
  return widest;
}

/** Node 1 is the root, and node n has the children 2n and 2n + 1, each with half its points. */
export class PointTree {
  /** What the last search found, nearest first. */
  readonly found = new Uint32Array(MOST_NEIGHBOURS);
  readonly #squares = new Float64Array(MOST_NEIGHBOURS);
  /** Where each of `points` was when it was given. */
  readonly ids: Uint32Array;
  /** For each node, its box's low corner and then its high one. */
  readonly #boxes: Float64Array;
  #query: Float64Array = new Float64Array(DIMENSIONS);
  #count = 0;
  #leaves = 0;
  #bound = 0;
  #slack = 0;

  /** It reorders `points`, so that neighbours lie together in memory. */
  constructor(readonly points: Float64Array) {
    const count = points.length / DIMENSIONS;
    this.ids = new Uint32Array(count).map((_, index) => index);
    const depth = Math.ceil(Math.log2(Math.max(1, count / LEAF)));
    this.#boxes = new Float64Array(2 * DIMENSIONS * 2 ** (depth + 1));
    this.#build(1, 0, count);
  }

  /** The box round the positions. */
  get bounds(): Bounds {
    const root = this.#boxes.subarray(2 * DIMENSIONS);
    return boundsOf([...root.subarray(0, 3), ...root.subarray(DIMENSIONS, DIMENSIONS + 3)]);
  }

  /** Recurses as deep as the logarithm of the count, as does `#visit`. */
  #build(node: number, from: number, to: number): void {
    const { points } = this;
    const widest = measureBox(this.#boxes, 2 * DIMENSIONS * node, points, from, to);
    if (to - from <= LEAF) return;
    const middle = (from + to) >>> 1;
    split(points, this.ids, widest, from, to);
    this.#build(2 * node, from, middle);
    this.#build(2 * node + 1, middle, to);
  }

  /** Fills `found` with points within `radius`, including any within `slack` of the nearest, and returns how many. */
  search(query: Float64Array, radius: number, slack: number): number {
    this.#query = query;
    this.#count = this.#leaves = 0;
    this.#bound = radius * radius;
    this.#slack = slack;
    this.#visit(1, 0, this.ids.length, this.#squareTo(1));
    return this.#count;
  }

  #squareTo(node: number): number {
    const box = 2 * DIMENSIONS * node;
    let square = 0;
    for (let axis = 0; axis < DIMENSIONS; axis++) {
      const value = this.#query[axis];
      const below = this.#boxes[box + axis] - value;
      const above = value - this.#boxes[box + DIMENSIONS + axis];
      if (below > 0) square += below * below;
      else if (above > 0) square += above * above;
    }
    return square;
  }

  #visit(node: number, from: number, to: number, square: number): void {
    if (!(square < this.#bound) || this.#leaves >= MOST_LEAVES) return;
    if (to - from <= LEAF) {
      this.#leaves++;
      for (let at = from; at < to; at++) this.#consider(at);
      return;
    }
    const middle = (from + to) >>> 1;
    const toLeft = this.#squareTo(2 * node);
    const toRight = this.#squareTo(2 * node + 1);
    if (toLeft <= toRight) this.#visit(2 * node, from, middle, toLeft);
    this.#visit(2 * node + 1, middle, to, toRight);
    if (toLeft > toRight) this.#visit(2 * node, from, middle, toLeft);
  }

  #consider(point: number): void {
    const { found, points } = this;
    const squares = this.#squares;
    let square = 0;
    for (let axis = 0; axis < DIMENSIONS; axis++) {
      const gap = points[DIMENSIONS * point + axis] - this.#query[axis];
      square += gap * gap;
    }
    if (!(square < this.#bound)) return;
    this.#count = Math.min(this.#count + 1, MOST_NEIGHBOURS);
    let at = this.#count - 1;
    for (; at > 0 && squares[at - 1] > square; at--) {
      squares[at] = squares[at - 1];
      found[at] = found[at - 1];
    }
    squares[at] = square;
    found[at] = point;
    if (at === 0) this.#bound = Math.min(this.#bound, (Math.sqrt(square) + this.#slack) ** 2);
    if (this.#count === MOST_NEIGHBOURS) this.#bound = Math.min(this.#bound, squares[MOST_NEIGHBOURS - 1]);
  }
}
