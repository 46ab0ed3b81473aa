// Decides what each node stands for. A joint and its inverse bind can make up for each other, so the keys decide
// which of the two is right: the reading that they fit best is taken, a joint at a time and parents first.
import { isSingular, longestAxis } from "../../core/math/axes.js";
import { createMatrix, IDENTITY, inverseOf, type Mat4, product, scaling } from "../../core/math/matrix.js";
import { coordinateSystemOf, scaleOf } from "../../core/model/coordinate-system.js";
import type { Pose } from "../../core/model/frame.js";
import { ARMATURE, objectNode } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import { matrixDistance } from "../../runtime/compare/differences.js";
import { restPose } from "../../runtime/pose/rest.js";
import type { PairedBone } from "../pairing/joints/joint-axes.js";
import type { Pairing } from "../pairing/pairing.js";
import type { MeshDifference } from "./meshes.js";
import { type NodeSource, type NodeTree, placeNode, within } from "./nodes.js";

/** One moment on both sides: the source's pose, and each node of the export in its parent. */
export interface Probe {
  readonly pose: Pose;
  readonly found: readonly Mat4[];
}

/** A later reading replaces an earlier one only if it leaves at most this share of the error. */
const MOST_LEFT = 0.5;

/** Each node in the source's world at rest. Making it fills the tree's `counterparts`. */
export class Rests {
  /** Where the source wants it, where the export's skeleton has it, and the wanted matrix in its parent. */
  readonly wanted: Mat4[] = [];
  readonly found: Mat4[] = [];
  readonly inParent: Mat4[] = [];
  /** For each probe, the wanted matrix to the world of each node whose counterpart is known. */
  readonly #worlds: Mat4[][];
  readonly #rest: Pose;
  readonly #defaults: readonly Mat4[];
  /** By joint, the matrix from the joint to its bone that the inverse binds of the largest mesh imply. */
  readonly #bySkin: ReadonlyMap<number, Mat4>;
  /** The one that most joints share, as when the exporter turns every bone's axes alike. */
  readonly #usual: { readonly matrix: Mat4; readonly count: number };

  constructor(
    private readonly pairing: Pairing,
    private readonly tree: NodeTree,
    differences: readonly MeshDifference[],
    private readonly probes: readonly Probe[],
  ) {
    const { meshes, source, exportToWorld } = pairing;
    this.#worlds = probes.map(() => []);
    this.#rest = restPose(source.rig);
    this.#defaults = tree.play({}).map((local) => local.slice());
    const bySize = meshes
      .filter(({ mesh, strays }) => 2 * strays.length < mesh.vertexCount)
      .sort((a, b) => Number(b.isMisplaced) - Number(a.isMisplaced) || a.mesh.vertexCount - b.mesh.vertexCount);
    const skins = bySize.flatMap(({ boneToJoint }) => [...boneToJoint]);
    this.#bySkin = new Map(skins.map(([joint, boneToJoint]) => [joint, inverseOf(boneToJoint)]));
    const implied = [...this.#bySkin.values()];
    const plain = implied.filter((matrix) => this.#isPlain(matrix)).slice(0, 8);
    this.#usual = [scaling(scaleOf(exportToWorld)), IDENTITY, ...plain]
      .map((matrix) => ({ matrix, count: implied.filter((other) => this.#isSame(matrix, other)).length }))
      .reduce((best, other) => (other.count > best.count ? other : best));
    this.#find(differences);
  }

  /** Whether a matrix into a bone's or the armature's space only changes the axes and the unit. */
  #isPlain(matrix: Mat4): boolean {
    const { source, tolerances } = this.pairing;
    return (
      coordinateSystemOf(matrix, tolerances.size / scaleOf(source.armatureToWorld) / scaleOf(matrix)) !== undefined
    );
  }

  #distance(above: Mat4, a: Mat4, b: Mat4): number {
    const [first, second] = [product(above, a), product(above, b)];
    return matrixDistance(first, second, longestAxis(second), this.pairing.tolerances.rotationRadius);
  }

  #isSame(a: Mat4, b: Mat4): boolean {
    return this.#distance(this.pairing.source.armatureToWorld, a, b) <= this.pairing.tolerances.tolerance / 10;
  }

  /** The mean error of a node within its parent. `aboveAt` gives the parent's wanted matrix in a probe. */
  #misfit(node: number, counterpart: NodeSource, aboveAt = (at: number) => this.tree.above(node, this.#worlds[at])) {
    const errors = this.probes.map(({ pose, found }, at) => {
      const wanted = within(found[node].slice(), aboveAt(at), placeNode(createMatrix(), counterpart, pose));
      return this.#distance(aboveAt(at), product(counterpart.restOffset ?? IDENTITY, wanted), found[node]);
    });
    return errors.reduce((sum, error) => sum + error, 0) / errors.length;
  }

  #readingsOf({ bone, joint, boneToJoint }: PairedBone): NodeSource[] {
    const [bySkin, { matrix, count }] = [this.#bySkin.get(joint), this.#usual];
    const { source, exported, exportToWorld, clips } = this.pairing;
    const byDefault = product(inverseOf(source.restToWorld(bone)), exportToWorld, exported.restToWorld(joint));
    const hasOwnAxes = bySkin && clips.length > 0 && 2 * count < this.#bySkin.size;
    return [bySkin, inverseOf(boneToJoint), count > 0 && matrix, hasOwnAxes && byDefault]
      .filter((each): each is Mat4 => !!each && !isSingular(each))
      .filter((each, at, all) => all.findIndex((other) => this.#isSame(each, other)) === at)
      .map((nodeToSource) => ({ kind: "bone", index: bone, nodeToSource }));
  }

  /** The reading with the rest at which the export's skin was bound, if that is not the source's. */
  #withRestOffset(joint: number, reading: NodeSource): NodeSource[] {
    const { files, clips, source } = this.pairing;
    const bySkin = this.#bySkin.get(joint);
    // A glTF's default pose is its rest. It cannot be told from the saved pose of a bone that has one.
    const isUnposed = this.#isSame(source.rig.baseChannels.bases.at[reading.index], IDENTITY);
    if (!bySkin && !(files.format.name === "gltf" && clips.length > 0 && isUnposed)) return [];
    const restIn = (worlds: Mat4[], nodeToSource: Mat4): Mat4 =>
      product(inverseOf(this.tree.above(joint, worlds)), source.restToWorld(reading.index), nodeToSource);
    const found = bySkin ? restIn(this.found, bySkin) : this.#defaults[joint];
    const restOffset = product(found, inverseOf(restIn(this.wanted, reading.nodeToSource)));
    return this.#isSame(restOffset, IDENTITY) || isSingular(restOffset) ? [] : [{ ...reading, restOffset }];
  }

  #bestReading(paired: PairedBone): NodeSource | undefined {
    const plain = this.#readingsOf(paired);
    const readings = [...plain, ...plain.flatMap((each) => this.#withRestOffset(paired.joint, each))];
    if (readings.length <= 1) return readings[0];
    const least = this.pairing.tolerances.tolerance / 20;
    return readings
      .map((reading) => ({ reading, misfit: this.#misfit(paired.joint, reading) + least }))
      .reduce((best, other) => (other.misfit < MOST_LEFT * best.misfit ? other : best)).reading;
  }

  /** The node above the first root joint stands for the armature object, unless the joints hold the object's transform. */
  #findArmature(root: PairedBone): void {
    const { tree, probes } = this;
    const node = tree.parents[root.joint];
    const worlds = probes.map(({ found }) => tree.chain(found.map((local) => local.slice()))[node]);
    const readings = this.#readingsOf(root);
    let least = Math.min(...readings.map((each) => this.#misfit(root.joint, each, (at) => worlds[at])));
    least += this.pairing.tolerances.tolerance;
    for (const reading of readings) {
      // A root whose keys are a little off still looks plain, so every moment's matrix is tried.
      for (const { pose, found } of [{ pose: this.#rest, found: this.#defaults }, ...probes]) {
        const nodeToSource = product(
          pose.boneToArmature.at[root.bone],
          reading.nodeToSource,
          inverseOf(found[root.joint]),
        );
        if (!this.#isPlain(nodeToSource)) continue;
        const armature: NodeSource = { kind: "object", index: ARMATURE, nodeToSource };
        const misfit = this.#misfit(root.joint, reading, (at) => placeNode(createMatrix(), armature, probes[at].pose));
        if (misfit <= least) [tree.counterparts[node], least] = [armature, misfit];
      }
    }
  }

  /** A rigid mesh's node stands for its object. If it is animated, that node is a joint, with the mesh on it. */
  #findObject(
    { paired: { mesh, toWorld, binding }, parts: [part] }: MeshDifference,
    aboveJoints: ReadonlySet<number>,
  ): void {
    const { source, exported } = this.pairing;
    const { counterparts, parents } = this.tree;
    const own = objectNode(exported.rig.skeleton, mesh.object);
    const bone = source.carrierOf(part.source);
    const boundAt = part.rebound && binding?.boneToWorld.get(bone);
    const toRest = boundAt ? product(source.restToWorld(bone), inverseOf(boundAt)) : IDENTITY;
    const meshToSource = product(inverseOf(source.meshToWorld(part.source)), toRest, toWorld);
    const carrier = parents[own];
    const isOwn = carrier !== NONE && !aboveJoints.has(carrier) && !counterparts[carrier];
    const onCarrier = isOwn && !isSingular(this.#defaults[own]);
    const nodeToSource = onCarrier ? product(meshToSource, inverseOf(this.#defaults[own])) : meshToSource;
    counterparts[onCarrier ? carrier : own] = { kind: "object", index: part.source.object, nodeToSource };
  }

  #find(meshes: readonly MeshDifference[]): void {
    const { tree, pairing } = this;
    const paired = new Map(pairing.bones.map((each) => [each.joint, each]));
    const aboveJoints = new Set([objectNode(pairing.exported.rig.skeleton, ARMATURE), ...paired.keys()]);
    for (const node of aboveJoints) if (tree.parents[node] !== NONE) aboveJoints.add(tree.parents[node]);
    const root = tree.order.find((node) => paired.has(node));
    if (root !== undefined) this.#findArmature(paired.get(root) as PairedBone);
    for (const mesh of meshes) if (mesh.isRigid) this.#findObject(mesh, aboveJoints);

    for (const node of tree.order) {
      const bone = paired.get(node);
      if (bone) tree.counterparts[node] = this.#bestReading(bone);
      const counterpart = tree.counterparts[node];
      const worldOf = (pose: Pose, found: readonly Mat4[], worlds: Mat4[]): Mat4 =>
        counterpart ? placeNode(createMatrix(), counterpart, pose) : product(tree.above(node, worlds), found[node]);
      for (const [at, { pose, found }] of this.probes.entries())
        this.#worlds[at][node] = worldOf(pose, found, this.#worlds[at]);
      this.wanted[node] = worldOf(this.#rest, this.#defaults, this.wanted);
      const rest = within(this.#defaults[node].slice(), tree.above(node, this.wanted), this.wanted[node]);
      this.inParent[node] = rest;
      this.found[node] = product(tree.above(node, this.found), counterpart?.restOffset ?? IDENTITY, rest);
    }
  }
}
