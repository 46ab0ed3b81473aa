// The export, played a frame at a time, as values to compare the rig with.

import { createMatrix, createMatrixList, multiplyAffine } from "../../core/math/matrix.js";
import { gatherPoints } from "../../core/math/points.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Reference, ReferenceBone, References } from "../../core/model/reference.js";
import { ARMATURE } from "../../core/model/rig.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { MomentPair } from "./joints/joint-axes.js";
import type { VertexPairs } from "./meshes/pair-vertices.js";
import type { Pairing } from "./pairing.js";

/** Whether the indices are all of a mesh's vertices in order, as they mostly are on the export's side. */
const isInOrder = (indices: Uint32Array, { vertexCount }: Mesh): boolean =>
  indices.length === vertexCount && indices.every((vertex, at) => vertex === at);

const armatureToWorld = createMatrix();

/** Each reference lasts until the next one is made. */
export class ExportReferences implements References {
  readonly length: number;
  readonly player: Evaluator;
  readonly #inOrder = new Set<Uint32Array>();
  readonly #bones: readonly ReferenceBone[];

  constructor(private readonly pairing: Pairing) {
    this.length = pairing.moments.length;
    this.player = new Evaluator(pairing.files.rig);
    for (const { mesh, pairs } of pairing.meshes) {
      for (const { source, own, partners } of pairs) {
        if (isInOrder(own, mesh)) this.#inOrder.add(own);
        if (isInOrder(partners, source)) this.#inOrder.add(partners);
      }
    }
    const matrices = createMatrixList(pairing.bones.length);
    this.#bones = pairing.bones.map(({ bone }, at) => ({ bone, output: "matrix_world", value: matrices.at[at] }));
  }

  at(index: number): Reference {
    return this.withMeshes(this.jointsAt(this.pairing.moments[index]));
  }

  /** Poses the export, and gives its joints alone. */
  jointsAt([moment, exportMoment]: MomentPair): Reference {
    const { exportToWorld, bones: paired } = this.pairing;
    const pose = this.player.evaluate(exportMoment);
    multiplyAffine(armatureToWorld, exportToWorld, pose.objectToWorld.at[ARMATURE]);
    for (let at = 0; at < paired.length; at++) {
      const { value } = this.#bones[at];
      multiplyAffine(value, pose.boneToArmature.at[paired[at].joint], paired[at].boneToJoint);
      multiplyAffine(value, armatureToWorld, value);
    }
    return { moment, space: "world", bones: this.#bones, objects: [], meshes: [] };
  }

  /** Adds the wanted vertices to what `jointsAt` gave last. */
  withMeshes(joints: Reference, isWanted = (_: VertexPairs) => true): Reference {
    const meshes = this.pairing.meshes.flatMap(({ mesh, pairs }) => {
      let skinned: Float32Array | undefined;
      return pairs.filter(isWanted).map(({ source, own, partners }) => {
        skinned ??= this.player.skin(mesh.index, this.pairing.exportToWorld).positions;
        const positions = this.#inOrder.has(own) ? skinned : gatherPoints(skinned, own);
        return { mesh: source.index, positions, vertices: this.#inOrder.has(partners) ? undefined : partners };
      });
    });
    return { ...joints, meshes };
  }
}
