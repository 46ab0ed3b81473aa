// Compares the bones and objects of a rig with those of an edited rig, pose after pose.
import { mat4 } from "gl-matrix";
import { longestAxis } from "../../core/math/axes.js";
import { createMatrix, IDENTITY, inverseOf, type Mat4, multiplyAffine } from "../../core/math/matrix.js";
import type { Pose } from "../../core/model/frame.js";
import { ARMATURE, type Rig } from "../../core/model/rig.js";
import { restPose } from "../pose/rest.js";
import { matrixDifference, raise } from "./differences.js";
import { nodeToWorld } from "./pose-differences.js";

/** One of the rig's nodes, and the result's node that corresponds to it. */
export interface Counterpart {
  readonly source: number;
  readonly result: number;
  /** From the first one's space to the second's. */
  readonly sourceToResult: Mat4;
  /** Two opposite corners of a box, in the first one's space, that holds the vertices which it moves. */
  readonly box?: Float64Array;
}

const squares = new Float64Array(8);

/** The furthest apart that two matrices put any corner of a box. */
export function cornerError(a: Mat4, b: Mat4, box: Float64Array): number {
  squares.fill(0);
  for (let row = 0; row < 3; row++) {
    const x = a[row] - b[row];
    const y = a[4 + row] - b[4 + row];
    const z = a[8 + row] - b[8 + row];
    const first = x * box[0] + y * box[1] + z * box[2] + a[12 + row] - b[12 + row];
    const alongX = x * (box[3] - box[0]);
    const alongY = y * (box[4] - box[1]);
    const alongZ = z * (box[5] - box[2]);
    for (let half = 0, gap = first; half < 8; half += 4, gap += alongZ) {
      squares[half] += gap ** 2;
      squares[half + 1] += (gap + alongX) ** 2;
      squares[half + 2] += (gap + alongY) ** 2;
      squares[half + 3] += (gap + alongX + alongY) ** 2;
    }
  }
  let worst = 0;
  for (let corner = 0; corner < 8; corner++) if (squares[corner] > worst) worst = squares[corner];
  return Math.sqrt(worst);
}

const [wanted, reached, armatureToSource] = [createMatrix(), createMatrix(), createMatrix()];

export class NodeMeter {
  /** The largest differences in any pose so far. */
  readonly largest = { position: 0, rotation: 0, scale: 0 };
  /** The furthest that a node has come from the world's origin. */
  furthest = 0;
  /** In the last pose: the rig's node that is furthest off, and the largest error of a point in any node's `box`. */
  worstNode = 0;
  vertexBound = 0;
  readonly #resultToSource: Mat4;
  readonly #restLengths: number[];
  readonly #sharesSpace: boolean[];

  constructor(
    source: Rig,
    private readonly nodes: readonly Counterpart[],
    sourceToResult: Mat4,
    private readonly rotationRadius: number,
  ) {
    const rest = restPose(source);
    this.#resultToSource = inverseOf(sourceToResult);
    this.#restLengths = nodes.map((node) => longestAxis(nodeToWorld(wanted, rest, node.source)));
    this.#sharesSpace = nodes.map((node) => mat4.exactEquals(node.sourceToResult, IDENTITY));
  }

  /** The largest distance in this pose, as the tolerance judges it. */
  add(sourcePose: Pose, { boneToArmature, objectToWorld }: Pose): number {
    const { nodes, rotationRadius, largest } = this;
    const count = boneToArmature.at.length;
    multiplyAffine(armatureToSource, this.#resultToSource, objectToWorld.at[ARMATURE]);
    let error = 0;
    let vertexBound = 0;
    for (let index = 0; index < nodes.length; index++) {
      const { source, result, sourceToResult, box } = nodes[index];
      nodeToWorld(wanted, sourcePose, source);
      if (result < count) multiplyAffine(reached, armatureToSource, boneToArmature.at[result]);
      else multiplyAffine(reached, this.#resultToSource, objectToWorld.at[result - count]);
      if (!this.#sharesSpace[index]) multiplyAffine(reached, reached, sourceToResult);

      const difference = matrixDifference(wanted, reached, this.#restLengths[index], rotationRadius);
      if (difference.distance > error) this.worstNode = source;
      error = Math.max(error, difference.distance);
      if (box) vertexBound = Math.max(vertexBound, cornerError(wanted, reached, box));
      raise(largest, difference);
      this.furthest = Math.max(this.furthest, Math.abs(wanted[12]), Math.abs(wanted[13]), Math.abs(wanted[14]));
    }
    this.vertexBound = vertexBound;
    return error;
  }
}
