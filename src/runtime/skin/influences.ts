// From a mesh's groups, envelopes and B-Bones to what moves each vertex, and by how much.
import { vec3 } from "gl-matrix";
import { refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import { createVector, type Mat4, product } from "../../core/math/matrix.js";
import { type BendyBone, jointBefore } from "../../core/model/bendy-bone.js";
import { type Mesh, totalVertices } from "../../core/model/mesh.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { envelopeFactor } from "./envelope.js";
import { basisPositions } from "./shape-keys.js";

/** One thing that moves vertices. */
export interface Deformer {
  /** NONE for the first deformer, which holds the vertices that nothing moves. */
  readonly bone: number;
  /** Which of a B-Bone's joints, or NONE. A B-Bone's joints are all listed, in order. */
  readonly joint: number;
  /** Where the mesh has inverse binds, the group whose matrix applies; else NONE. */
  readonly group: number;
}

/**
 * Vertex `v` has the influences from `offsets[v]` up to `offsets[v + 1]`: at least one, with weights that sum to 1.
 * A weight on a B-Bone is split over two joints, of which one may get 0. The modifier's mask is not in them.
 */
export interface Influences {
  readonly deformers: readonly Deformer[];
  readonly offsets: Uint32Array;
  /** Indices into `deformers`. */
  readonly indices: Uint32Array;
  readonly weights: Float32Array;
}

/** The deformer of the vertices that stay put. */
export const STILL = 0;

/** Blender leaves a vertex alone if its weights sum to no more than this. */
const LEAST_TOTAL = 1e-4;
const MOST_FROM_ENVELOPES = 8_000_000;

/** A bone as a group or its envelope reaches it. */
interface BoneSource {
  readonly bone: number;
  readonly firstDeformer: number;
  readonly bendy: BendyBone | undefined;
  readonly multipliesEnvelope: boolean;
  /** From an inverse bind: it replaces the mesh's placement. */
  readonly meshToArmature: Mat4 | undefined;
}

const point = createVector();

/** Works out a mesh's influences, again if need be: envelopes and B-Bones depend on where a vertex lies. */
export class InfluenceResolver {
  readonly deformers: Deformer[] = [{ bone: NONE, joint: NONE, group: NONE }];
  readonly #plainSources = new Map<number, BoneSource>();
  readonly #groupSources: (BoneSource | undefined)[];
  readonly #envelopeSources: BoneSource[] = [];
  readonly #offsets: Uint32Array;
  #indices: Uint32Array;
  #weights: Float32Array;
  #count = 0;
  /** Whether the result depends on the positions and the placement. */
  readonly isSpatial: boolean;

  constructor(
    private readonly rig: Rig,
    private readonly mesh: Mesh,
  ) {
    const { deforms, inDocumentOrder } = rig.skeleton;
    const { groups } = mesh.weights;
    const isUsed = new Uint8Array(mesh.groupBones.length);
    if (mesh.modifier?.usesGroups) for (let i = 0; i < groups.length; i++) isUsed[groups[i]] = 1;
    this.#groupSources = Array.from(mesh.groupBones, (bone, group) =>
      isUsed[group] && bone !== NONE && deforms[bone] ? this.#source(bone, group) : undefined,
    );
    if (mesh.modifier?.usesEnvelopes) {
      for (const bone of inDocumentOrder) if (deforms[bone]) this.#envelopeSources.push(this.#source(bone, NONE));
    }
    this.isSpatial =
      this.#envelopeSources.length > 0 ||
      this.#groupSources.some((source) => source?.bendy || source?.multipliesEnvelope);
    this.#offsets = new Uint32Array(mesh.vertexCount + 1);
    this.#indices = new Uint32Array(Math.max(groups.length, mesh.vertexCount) + 2);
    this.#weights = new Float32Array(this.#indices.length);
  }

  /** The result lasts until the next call. Its deformers are always the same. */
  resolve(positions: Float32Array, meshToArmature: Mat4): Influences {
    this.#count = 0;
    for (let vertex = 0; vertex < this.mesh.vertexCount; vertex++) {
      this.#addVertex(vertex, positions, meshToArmature);
      this.#offsets[vertex + 1] = this.#count;
    }
    return this.#result();
  }

  /** As `resolve`, when only some vertices differ from `before`, the positions of the last call. */
  revise(positions: Float32Array, before: Float32Array, meshToArmature: Mat4): Influences {
    for (let vertex = 0, at = 0; at < positions.length; vertex++, at += 3) {
      if (positions[at] === before[at] && positions[at + 1] === before[at + 1] && positions[at + 2] === before[at + 2])
        continue;
      this.#count = this.#offsets[vertex];
      this.#addVertex(vertex, positions, meshToArmature);
      if (this.#count !== this.#offsets[vertex + 1]) return this.resolve(positions, meshToArmature);
    }
    return this.#result();
  }

  #result(): Influences {
    const count = this.#offsets[this.mesh.vertexCount];
    return {
      deformers: this.deformers,
      offsets: this.#offsets,
      indices: this.#indices.subarray(0, count),
      weights: this.#weights.subarray(0, count),
    };
  }

  #addVertex(vertex: number, positions: Float32Array, meshToArmature: Mat4): void {
    const start = this.#count;
    if (!this.#addGroups(vertex, positions, meshToArmature)) this.#addEnvelopes(vertex, positions, meshToArmature);
    this.#normalize(start);
  }

  #source(bone: number, group: number): BoneSource {
    const { skeleton, bendyBones } = this.rig;
    const inverseBind = group === NONE ? undefined : this.mesh.inverseBinds?.at[group];
    const known = inverseBind ? undefined : this.#plainSources.get(bone);
    if (known) return known;
    const source = {
      bone,
      firstDeformer: this.deformers.length,
      bendy: bendyBones.get(bone),
      multipliesEnvelope: skeleton.bones[bone].use_envelope_multiply === true,
      meshToArmature: inverseBind && product(skeleton.restToArmature.at[bone], inverseBind),
    };
    for (let joint = 0; joint <= (source.bendy?.segments ?? 0); joint++) {
      this.deformers.push({ bone, joint: source.bendy ? joint : NONE, group: inverseBind ? group : NONE });
    }
    if (!inverseBind) this.#plainSources.set(bone, source);
    return source;
  }

  /** False if none of the vertex's groups names a deforming bone. */
  #addGroups(vertex: number, positions: Float32Array, meshToArmature: Mat4): boolean {
    const { offsets, groups, values } = this.mesh.weights;
    let found = false;
    for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
      const source = this.#groupSources[groups[i]];
      if (source === undefined) continue;
      found = true;
      let weight = values[i];
      if (source.bendy || source.multipliesEnvelope) {
        place(positions, vertex, source.meshToArmature ?? meshToArmature);
        if (source.multipliesEnvelope) weight *= envelopeFactor(this.rig.skeleton, source.bone, point);
      }
      if (weight !== 0) this.#add(source, weight);
    }
    return found;
  }

  #addEnvelopes(vertex: number, positions: Float32Array, meshToArmature: Mat4): void {
    if (this.#envelopeSources.length === 0) return;
    const { skeleton } = this.rig;
    place(positions, vertex, meshToArmature);
    for (const source of this.#envelopeSources) {
      const factor = envelopeFactor(skeleton, source.bone, point);
      const weight = factor > 0 ? factor * (skeleton.bones[source.bone].envelope_weight ?? 1) : 0;
      if (weight > 0) this.#add(source, weight);
    }
  }

  #add({ firstDeformer, bendy }: BoneSource, weight: number): void {
    if (bendy) {
      const along = bendy.locate(point);
      const joint = jointBefore(bendy, along);
      this.#push(firstDeformer + joint, weight * (1 - (along - joint)));
      this.#push(firstDeformer + joint + 1, weight * (along - joint));
    } else this.#push(firstDeformer, weight);
  }

  #push(deformer: number, weight: number): void {
    if (this.#count === this.#indices.length) this.#grow();
    this.#indices[this.#count] = deformer;
    this.#weights[this.#count++] = weight;
  }

  #grow(): void {
    if (this.#count > 2 * this.mesh.weights.groups.length + this.mesh.vertexCount) this.#checkEnvelopeCount();
    const indices = new Uint32Array(2 * this.#count);
    const weights = new Float32Array(2 * this.#count);
    indices.set(this.#indices);
    weights.set(this.#weights);
    this.#indices = indices;
    this.#weights = weights;
  }

  /** Envelopes can give every vertex every bone. A mesh may have its vertices' share of what a rig may. */
  #checkEnvelopeCount(): void {
    const { rig, mesh } = this;
    if (this.#count < 8 * mesh.vertexCount) return;
    const vertices = totalVertices(rig.meshes);
    if (this.#count * vertices <= MOST_FROM_ENVELOPES * mesh.vertexCount) return;
    const message = `Too many envelopes reach the vertices of ${quote(mesh.name)}. Turn them into vertex groups.`;
    refuse("LIMIT_EXCEEDED", message, { pointer: `${rig.objects[mesh.object].pointer}/modifier`, mesh: mesh.name });
  }

  #normalize(start: number): void {
    const weights = this.#weights;
    let total = 0;
    for (let i = start; i < this.#count; i++) total += weights[i];
    if (Math.fround(total) > LEAST_TOTAL) for (let i = start; i < this.#count; i++) weights[i] /= total;
    else {
      this.#count = start;
      this.#push(STILL, 1);
    }
  }
}

function place(positions: Float32Array, vertex: number, meshToArmature: Mat4): void {
  vec3.set(point, positions[3 * vertex], positions[3 * vertex + 1], positions[3 * vertex + 2]);
  vec3.transformMat4(point, point, meshToArmature);
}

/** What moves each vertex of a mesh that lies so in the armature's space. */
export function resolveInfluences(
  rig: Rig,
  mesh: Mesh,
  meshToArmature: Mat4,
  positions: Float32Array = basisPositions(mesh),
): Influences {
  return new InfluenceResolver(rig, mesh).resolve(positions, meshToArmature);
}
