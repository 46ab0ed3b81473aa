// The export, played a frame at a time, as values to compare the rig with.

import { mat4 } from "gl-matrix";
import { createMatrix, createMatrixList, type Mat4, multiplyAffine } from "../../core/math/matrix.js";
import { gatherPoints } from "../../core/math/points.js";
import type { Mesh } from "../../core/model/mesh.js";
import type { Motion } from "../../core/model/motion.js";
import type { Reference, ReferenceBone, ReferenceMesh, References } from "../../core/model/reference.js";
import { ARMATURE } from "../../core/model/rig.js";
import { Evaluator } from "../../runtime/evaluate/evaluator.js";
import type { MomentPair } from "./joints/joint-axes.js";
import type { PairedMesh, VertexPairs } from "./meshes/pair-vertices.js";
import type { Pairing } from "./pairing.js";
import { type VertexBound, vertexBoundOf } from "./vertex-bound.js";

type Played = Pick<Pairing, "files" | "exportToWorld" | "bones" | "meshes" | "moments">;

/** Whether the indices are all of a mesh's vertices in order, as they mostly are on the export's side. */
const isInOrder = (indices: Uint32Array, { vertexCount }: Mesh): boolean =>
  indices.length === vertexCount && indices.every((vertex, at) => vertex === at);

export class ExportReferences implements References {
  readonly length: number;
  protected readonly player: Evaluator;
  readonly #inOrder = new Set<Uint32Array>();
  readonly #bones: readonly ReferenceBone[];
  readonly #armatureToWorld = createMatrix();

  constructor(private readonly pairing: Played) {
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
  peekAt(moments: MomentPair): Reference {
    return { ...this.pose(moments), meshes: this.pairing.meshes.flatMap((mesh) => this.played(mesh)) };
  }

  /** Poses the export, and gives its joints alone. */
  protected pose([moment, exportMoment]: MomentPair): Reference {
    const { exportToWorld, bones: paired } = this.pairing;
    const pose = this.player.evaluate(exportMoment);
    multiplyAffine(this.#armatureToWorld, exportToWorld, pose.objectToWorld.at[ARMATURE]);
    const bones = this.#bones;
    for (let at = 0; at < paired.length; at++) {
      const { value } = bones[at];
      multiplyAffine(value, pose.boneToArmature.at[paired[at].joint], paired[at].boneToJoint);
      multiplyAffine(value, this.#armatureToWorld, value);
    }
    return { moment, space: "world", bones, objects: [], meshes: [] };
  }

  protected played({ mesh, pairs }: PairedMesh): ReferenceMesh[] {
    if (pairs.length === 0) return [];
    const skinned = this.player.skin(mesh.index, this.pairing.exportToWorld).positions;
    return pairs.map(({ source, own, partners }) => ({
      mesh: source.index,
      positions: this.#inOrder.has(own) ? skinned : gatherPoints(skinned, own),
      vertices: this.#inOrder.has(partners) ? undefined : partners,
    }));
  }
}

/** Below this many vertices, skinning costs no more than bounding. */
const FEWEST_VERTICES_BOUNDED = 1000;
/** A mesh is skinned if it could be off by this share of the tolerance. */
const PROVEN_WITHIN = 0.25;
/** It is also skinned whenever its bound rises by this factor in an action, so that the worst error is a measured one. */
const NEW_RECORD = 1.25;

/** For one pass through all the frames. It skins a mesh only where its joints do not prove it right. */
export class BoundedReferences extends ExportReferences {
  readonly #bounds = new Map<VertexPairs, { at: VertexBound; record: number; motion?: Motion }>();

  constructor(private readonly whole: Pairing) {
    super(whole);
    for (const paired of whole.moments.length > 1 ? whole.meshes : []) {
      for (const pairs of paired.pairs) {
        const at = pairs.own.length >= FEWEST_VERTICES_BOUNDED && vertexBoundOf(paired, pairs, whole);
        if (at) this.#bounds.set(pairs, { at, record: -1 });
      }
    }
  }

  peekInDoubt(index: number, evaluate: (bones: Reference) => void, source: Evaluator): [Reference, proven: number] {
    const posed = this.pose(this.whole.moments[index]);
    evaluate(posed);
    let proven = 0;
    const isInDoubt = (pairs: VertexPairs): boolean => {
      const known = this.#bounds.get(pairs);
      if (!known) return true;
      const [bound, { motion }] = [known.at(source, this.player, posed.bones), posed.moment];
      if (!(bound <= PROVEN_WITHIN * this.whole.tolerances.tolerance)) return true;
      const isRecord = motion !== known.motion || bound > NEW_RECORD * known.record;
      if (isRecord) Object.assign(known, { motion, record: bound });
      else proven += pairs.own.length;
      return isRecord;
    };
    const meshes = this.whole.meshes.flatMap((mesh) => this.played({ ...mesh, pairs: mesh.pairs.filter(isInDoubt) }));
    return [{ ...posed, meshes }, proven];
  }
}
