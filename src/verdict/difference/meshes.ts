// The layers that lie in one exported mesh: its vertices at rest, its inverse binds, its weights and its morph targets.
import { bindMesh } from "../../assets/bake/binding.js";
import type { JointWeights } from "../../assets/bake/scene.js";
import { editWeights, type Influence, influencesOf } from "../../assets/bake/weights.js";
import { boundsOf } from "../../core/math/bounds.js";
import { createMatrixList, IDENTITY, inverseOf, type Mat4, product, transformPoints } from "../../core/math/matrix.js";
import type { Mesh, ShapeKey } from "../../core/model/mesh.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { pointsDifference } from "../../runtime/compare/differences.js";
import { restPose } from "../../runtime/pose/rest.js";
import { wholeOffsets } from "../../runtime/skin/shape-keys.js";
import { weightedBones } from "../pairing/bind-pose.js";
import { bonesOfJoints } from "../pairing/joints/pair-joints.js";
import type { PairedMesh, VertexPairs } from "../pairing/meshes/pair-vertices.js";
import type { Pairing } from "../pairing/pairing.js";
import type { NodeTree } from "./nodes.js";

/** A vertex's weights by the source's bones, heaviest first. They sum to 1, and NONE holds what no bone moves. */
type BoneWeights = (vertex: number) => Influence[];

function byBone(given: JointWeights, boneOf: (joint: number) => number): BoneWeights {
  // Packed joints have no sign, so each is stored as its distance from NONE.
  const summed = editWeights(given, (list) => list.map(([joint, weight]) => [boneOf(joint) - NONE, weight]));
  return (vertex) => {
    const list = influencesOf(summed, vertex).map(([joint, weight]): Influence => [joint + NONE, weight]);
    return list.length > 0 ? list : [[NONE, 1]];
  };
}

/** The largest difference between two vertices' weights on any one bone. */
export function weightDistance(a: readonly Influence[], b: readonly Influence[]): number {
  let most = 0;
  for (const [bone, weight] of a) most = Math.max(most, Math.abs(weight - (b.find(([of]) => of === bone)?.[1] ?? 0)));
  for (const [bone, weight] of b) if (!a.some(([of]) => of === bone)) most = Math.max(most, weight);
  return most;
}

export class MeshDifference {
  /** Whether its node alone should place it. */
  readonly isRigid: boolean;
  /** The part that has the most vertices first. */
  readonly parts: readonly VertexPairs[];
  readonly #corners: Float64Array;

  constructor(
    private readonly pairing: Pairing,
    private readonly tree: NodeTree,
    readonly paired: PairedMesh,
  ) {
    this.parts = paired.pairs.toSorted((a, b) => b.own.length - a.own.length);
    const isDeformed = ({ source }: VertexPairs): boolean =>
      !!source.modifier?.usesEnvelopes || weightedBones(pairing.source.rig, [source]).size > 0;
    this.isRigid = !paired.mesh.modifier && !this.parts.some(isDeformed);
    const { min, max } = boundsOf(paired.mesh.positions);
    this.#corners = new Float64Array(24).map((_, at) => (((at / 3) >> (at % 3)) & 1 ? max : min)[at % 3]);
  }

  /** The exported mesh with inverse binds of its own, which a rig document need not have. */
  bound(): Mesh {
    const { mesh } = this.paired;
    if (!mesh.modifier || mesh.inverseBinds) return mesh;
    const [binds, inverseBinds] = [this.pairing.exported.meshToBones(mesh), createMatrixList(mesh.groupBones.length)];
    for (const [group, joint] of mesh.groupBones.entries()) inverseBinds.at[group].set(binds.get(joint) ?? IDENTITY);
    return { ...mesh, inverseBinds };
  }

  /** From the space of one of the source's meshes to this one's. */
  fromSource(source: Mesh): Mat4 {
    return product(inverseOf(this.paired.toWorld), this.pairing.source.meshToWorld(source));
  }

  /** `values` with the source's vector in place for each vertex that has a partner in the part. */
  #withWanted(values: Float32Array, { own, partners }: VertexPairs, given: Float32Array, toOwn: Mat4): Float32Array {
    const moved = new Float32Array(given.length);
    transformPoints(moved, given, toOwn);
    for (let at = 0; at < 3 * own.length; at++)
      values[3 * own[Math.floor(at / 3)] + (at % 3)] = moved[3 * partners[Math.floor(at / 3)] + (at % 3)];
    return values;
  }

  /** The vertices at rest. */
  wantedPositions(): Float32Array {
    return this.parts.reduce<Float32Array>(
      (values, part) =>
        this.#withWanted(values, part, (part.rebound ?? part.source).positions, this.fromSource(part.source)),
      this.paired.mesh.positions.slice(),
    );
  }

  /** What a morph target should add at full value, if it is that shape key's. */
  wantedOffsets(target: ShapeKey, key: ShapeKey, source: Mesh): Float32Array {
    const part = this.parts.find((each) => each.source === source) as VertexPairs;
    const { rebound = source } = part;
    const offsets = wholeOffsets(rebound, {
      ...rebound.shapeKeys[source.shapeKeys.findIndex(({ slot }) => slot === key.slot)],
      group: key.group,
    });
    const turn = this.fromSource(source).fill(0, 12, 15);
    return this.#withWanted(wholeOffsets(this.paired.mesh, target), part, offsets, turn);
  }

  /** The inverse bind with which a bone's joint moves the mesh as the bone does. Without a joint, the bone's own. */
  wantedBind(bone: number): Mat4 {
    const { source, jointOf } = this.pairing;
    const mesh = this.parts[0].source;
    const given = mesh.inverseBinds?.at[mesh.groupBones.indexOf(bone)];
    const boneToWorld =
      bone === NONE ? source.armatureToWorld : (this.paired.binding?.boneToWorld.get(bone) ?? source.restToWorld(bone));
    const meshToBone =
      given && bone !== NONE
        ? product(given, inverseOf(this.fromSource(mesh)))
        : product(inverseOf(boneToWorld), this.paired.toWorld);
    return product(inverseOf(this.tree.counterparts[jointOf[bone]]?.nodeToSource ?? IDENTITY), meshToBone);
  }

  /** How far apart two matrices to the world put the corners of the mesh's box. */
  distance(a: Mat4, b: Mat4): number {
    const [first, second] = [this.#corners.slice(), this.#corners.slice()];
    transformPoints(first, first, a);
    transformPoints(second, second, b);
    return pointsDifference(first, second, IDENTITY, 0).distance;
  }

  /** By the vertices of one of the source's meshes. `rig` may be a variant of the source. */
  wantedWeights(source: Mesh, rig: Rig = this.pairing.source.rig): BoneWeights {
    const mesh = rig.meshes[source.index];
    const { deformers, influences } = bindMesh(rig, mesh, restPose(rig), { isRigid: false }, new Map());
    if (!influences) return () => [[this.pairing.source.carrierOf(source), 1]];
    return byBone(influences, (deformer) => deformers[deformer].bone);
  }

  /** By the exported vertices. A joint that the exporter added, as for a segment of a B-Bone, counts as its parent. */
  foundWeights(): BoneWeights {
    const { exported, jointOf } = this.pairing;
    const { mesh } = this.paired;
    const boneOf = bonesOfJoints(jointOf, this.pairing);
    for (const [joint, parent] of exported.rig.skeleton.parents.entries())
      if (boneOf[joint] === NONE) boneOf[joint] = boneOf[parent] ?? NONE;
    if (!mesh.modifier) return () => [[boneOf[exported.carrierOf(mesh)] ?? NONE, 1]];
    const { offsets, groups: joints, values: weights } = mesh.weights;
    return byBone({ offsets, joints, weights }, (group) => boneOf[mesh.groupBones[group]] ?? NONE);
  }
}
