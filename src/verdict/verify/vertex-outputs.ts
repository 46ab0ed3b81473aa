// For a heat map and a ghost: at each of the rig's vertices, what it was compared with and how far off that is.
import type { Limits } from "../../../schemas/limits.js";
import type { VerifyOutput } from "../../../schemas/options.js";
import type { Report } from "../../../schemas/report.js";
import { refuse } from "../../core/issues/refusal.js";
import { sumOf } from "../../core/math/lists.js";
import { transformPoints } from "../../core/math/matrix.js";
import { totalVertices } from "../../core/model/mesh.js";
import type { Reference, ReferenceMesh, References } from "../../core/model/reference.js";
import type { Rig } from "../../core/model/rig.js";
import { spaceToWorldOf } from "../../runtime/compare/pose-differences.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";

const NOT_COMPARED = -1;
/** A float32 as JSON, with its comma. */
export const BYTES_A_NUMBER = 12;

interface VertexValues {
  readonly vertex_errors: Float32Array;
  readonly compared_positions: Float32Array;
}

/** Where several given vertices have one partner, the farthest is kept. */
function keepWorst(values: VertexValues, own: Float32Array, given: Float64Array, { vertices }: ReferenceMesh): void {
  for (let i = 0; 3 * i < given.length; i++) {
    const vertex = vertices ? vertices[i] : i;
    let square = 0;
    for (let axis = 0; axis < 3; axis++) square += (own[3 * vertex + axis] - given[3 * i + axis]) ** 2;
    if (Math.sqrt(square) <= values.vertex_errors[vertex]) continue;
    values.vertex_errors[vertex] = Math.sqrt(square);
    for (let axis = 0; axis < 3; axis++) values.compared_positions[3 * vertex + axis] = given[3 * i + axis];
  }
}

/** `own` are the mesh's vertices in the evaluator's pose. There are no values if no reference has the mesh. */
export function vertexValues(
  evaluator: Evaluator,
  mesh: number,
  own: Float32Array,
  references: readonly Reference[],
): VertexValues | undefined {
  const { vertexCount } = evaluator.rig.meshes[mesh];
  let values: VertexValues | undefined;
  for (const { space, meshes } of references) {
    for (const entry of meshes) {
      if (entry.mesh !== mesh || !entry.positions) continue;
      const given = Float64Array.from(entry.positions);
      if (space !== "world") transformPoints(given, given, spaceToWorldOf(evaluator, space, mesh));
      values ??= { vertex_errors: new Float32Array(vertexCount).fill(NOT_COMPARED), compared_positions: own.slice() };
      keepWorst(values, own, given, entry);
    }
  }
  return values;
}

export function vertexOutputs(
  rig: Rig,
  references: References,
  outputs: readonly VerifyOutput[] | undefined,
  limits: Limits,
): Pick<Report, "poses"> {
  if (!outputs?.length) return {};
  const wanted = [...new Set(outputs)];
  const numbersAVertex = sumOf(wanted, (output) => (output === "vertex_errors" ? 1 : 3));
  const bytes = references.length * totalVertices(rig.meshes) * numbersAVertex * BYTES_A_NUMBER;
  if (bytes > limits.reply_bytes) {
    const message = `With these outputs the reply would have about ${bytes} bytes; the limit is ${limits.reply_bytes}. Choose one pose with \`action\` and \`frame\`.`;
    refuse("LIMIT_EXCEEDED", message);
  }
  const evaluator = new Evaluator(rig);
  const poses = Array.from({ length: references.length }, (_, index) => {
    const reference = references.at(index) as Reference;
    evaluator.evaluate(reference.moment);
    const meshes = [...new Set(reference.meshes.map(({ mesh }) => mesh))].flatMap((mesh) => {
      const values = vertexValues(evaluator, mesh, evaluator.skin(mesh, "world").positions, [reference]);
      if (!values) return [];
      return { name: rig.meshes[mesh].name, ...Object.fromEntries(wanted.map((output) => [output, values[output]])) };
    });
    return { action: reference.moment.motion?.name, frame: reference.moment.frame, meshes };
  });
  return { poses };
}
