// The export, played a frame at a time, as values to compare the rig with.
import { mat4 } from "gl-matrix";
import { createMatrix, createMatrixList, type Mat4, multiplyAffine } from "../../core/math/matrix.js";
import { gatherPoints } from "../../core/math/points.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Reference, ReferenceBone, ReferenceMesh, References } from "../../core/model/reference.js";
import { ARMATURE } from "../../core/model/rig.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { PairedMesh } from "./meshes/pair-vertices.js";
import type { Pairing } from "./pairing.js";

type Played = Pick<Pairing, "files" | "exportToWorld" | "bones" | "meshes" | "moments">;

/** Whether the indices are all of a mesh's vertices in order, as they mostly are on the export's side. */
const isInOrder = (indices: Uint32Array, { vertexCount }: Mesh): boolean =>
  indices.length === vertexCount && indices.every((vertex, at) => vertex === at);

export class ExportReferences implements References {
  readonly length: number;
  readonly #player: Evaluator;
  readonly #inOrder = new Set<Uint32Array>();
  readonly #bones: readonly ReferenceBone[];
  readonly #armatureToWorld = createMatrix();

  constructor(private readonly pairing: Played) {
    this.length = pairing.moments.length;
    this.#player = new Evaluator(pairing.files.rig);
    for (const { mesh, pairs } of pairing.meshes) {
      for (const { source, own, partners } of pairs) {
        if (isInOrder(own, mesh)) this.#inOrder.add(own);
        if (isInOrder(partners, source)) this.#inOrder.add(partners);
      }
    }
    const matrices = createMatrixList(pairing.bones.length);
    this.#bones = pairing.bones.map(({ bone }, at) => ({ bone, output: "matrix_world", value: matrices.at[at] }));
  }

  /** Its arrays are its own, and nothing here keeps them. */
  at(index: number): Reference | undefined {
    const reference = this.peek(index);
    if (!reference) return undefined;
    const matrices = createMatrixList(reference.bones.length);
    const bones = reference.bones.map((given, at) => ({
      ...given,
      value: mat4.copy(matrices.at[at], given.value) as Mat4,
    }));
    const meshes = reference.meshes.map((given) => ({ ...given, positions: given.positions?.slice() }));
    return { ...reference, bones, meshes };
  }

  peek(index: number): Reference | undefined {
    const moments = this.pairing.moments.at(index);
    return moments && this.peekAt(moments);
  }

  /** For any moment of the source and its partner in the export. It lasts until the next call. */
  peekAt([moment, exportMoment]: Played["moments"][number]): Reference {
    const { exportToWorld, bones: paired, meshes } = this.pairing;
    const pose = this.#player.evaluate(exportMoment);
    multiplyAffine(this.#armatureToWorld, exportToWorld, pose.objectToWorld.at[ARMATURE]);
    const bones = this.#bones;
    for (let at = 0; at < paired.length; at++) {
      const { value } = bones[at];
      multiplyAffine(value, pose.boneToArmature.at[paired[at].joint], paired[at].boneToJoint);
      multiplyAffine(value, this.#armatureToWorld, value);
    }
    return { moment, space: "world", bones, objects: [], meshes: meshes.flatMap((mesh) => this.#played(mesh)) };
  }

  #played({ mesh, pairs }: PairedMesh): ReferenceMesh[] {
    if (pairs.length === 0) return [];
    const skinned = this.#player.skin(mesh.index, this.pairing.exportToWorld).positions;
    return pairs.map(({ source, own, partners }) => ({
      mesh: source.index,
      positions: this.#inOrder.has(own) ? skinned : gatherPoints(skinned, own),
      vertices: this.#inOrder.has(partners) ? undefined : partners,
    }));
  }
}
