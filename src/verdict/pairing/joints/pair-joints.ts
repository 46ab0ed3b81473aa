import { leastBy, listAt } from "../../../core/math/lists.js";
import { inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { distanceAt } from "../../../runtime/compare/differences.js";
import type { PairedMesh } from "../meshes/pair-vertices.js";
import { VertexSignatures } from "../meshes/vertex-signatures.js";
import { outsideScene, pairingRadius, type Sides } from "../sides.js";

/** For each joint, its bone or NONE. */
export function bonesOfJoints(jointOf: Int32Array, { exported }: Sides): Int32Array {
  const boneOf = new Int32Array(exported.rig.skeleton.count).fill(NONE);
  for (const [bone, joint] of jointOf.entries()) if (joint !== NONE) boneOf[joint] = bone;
  return boneOf;
}

/** Where joints share a name, as those of two characters do, the lowest rank is this rig's. */
function jointRanks(exports: readonly Mesh[], sides: Sides): Uint8Array {
  const { source, files } = sides;
  const { bones, parents, count } = files.rig.skeleton;
  const armature = source.rig.objects[ARMATURE].name;
  const ranks = new Uint8Array(count).fill(2);
  for (let joint = 0; joint < count; joint++) {
    const parent = parents[joint];
    if (parent !== NONE && (ranks[parent] === 1 || files.boneNames.get(bones[parent].name) === armature))
      ranks[joint] = 1;
  }
  const outside = outsideScene("bone", sides);
  for (let joint = 0; joint < count; joint++) if (outside.has(bones[joint].name)) ranks[joint] += 2;
  for (const { groupBones } of exports) for (const joint of groupBones) if (joint !== NONE) ranks[joint] = 0;
  return ranks;
}

/** For each bone, the joint of its name or NONE. `exports` are the meshes that are known to be this rig's. */
export function jointsByName(exports: readonly Mesh[], sides: Sides): Int32Array {
  const { source, files, rename } = sides;
  const fold = (name: string): string => (files.format.ignoresCase ? name.toLowerCase() : name);
  const { bones, inDocumentOrder } = files.rig.skeleton;
  const ranks = jointRanks(exports, sides);
  const byName = new Map<string, number[]>();
  for (const joint of inDocumentOrder.toSorted((a, b) => ranks[a] - ranks[b]).reverse()) {
    const name = files.boneNames.get(bones[joint].name);
    if (name === undefined) continue;
    // A rig that was imported from this file has the changed name.
    for (const known of new Set([fold(name), fold(bones[joint].name)])) listAt(byName, known).push(joint);
  }
  const { skeleton } = source.rig;
  const jointOf = new Int32Array(skeleton.count);
  for (const bone of skeleton.inDocumentOrder) {
    const candidates = rename(skeleton.bones[bone].name).map((name) => byName.get(fold(name)));
    jointOf[bone] = candidates.find((joints) => joints?.length)?.pop() ?? NONE;
  }
  return jointOf;
}

/** The least cosine between a bone's and a joint's weights, over all vertices, at which they are the same. */
const LEAST_LIKENESS = 0.8;

/** Pairs each free bone with the free joint that has its weights. Among equals, the nearest wins. */
function pairByWeights(jointOf: Int32Array, meshes: readonly PairedMesh[], sides: Sides): void {
  const { source, exported, files, tolerances } = sides;
  const boneOf = bonesOfJoints(jointOf, sides);
  const [boneSquares, jointSquares] = [new Float64Array(jointOf.length), new Float64Array(boneOf.length)];
  const products = new Map<number, number>();
  const boundAt = new Map<number, Mat4>();
  const isFree = (joint: number): boolean =>
    boneOf[joint] === NONE && files.boneNames.has(files.rig.skeleton.bones[joint].name);
  for (const { mesh, pairs, toWorld } of meshes) {
    for (const [joint, meshToJoint] of exported.meshToBones(mesh))
      boundAt.set(joint, product(toWorld, inverseOf(meshToJoint)));
    const theirs = new VertexSignatures(mesh, exported, (joint) => (isFree(joint) ? joint : NONE));
    for (const pair of pairs) {
      const ours = new VertexSignatures(pair.source, source, (bone) => (jointOf[bone] === NONE ? bone : NONE));
      pair.own.forEach((vertex, at) => {
        const [bones, joints] = [ours.influences(pair.partners[at]), theirs.influences(vertex)];
        for (const [joint, share] of joints) jointSquares[joint] += share ** 2;
        for (const [bone, own] of bones) {
          boneSquares[bone] += own ** 2;
          for (const [joint, share] of joints) {
            const key = bone * boneOf.length + joint;
            products.set(key, (products.get(key) ?? 0) + own * share);
          }
        }
      });
    }
  }
  const candidates = [...products].flatMap(([key, sum]) => {
    const [bone, joint] = [Math.floor(key / boneOf.length), key % boneOf.length];
    const likeness = sum / Math.sqrt(boneSquares[bone] * jointSquares[joint]);
    if (likeness < LEAST_LIKENESS) return [];
    const apart = distanceAt(source.restToWorld(bone), boundAt.get(joint) as Mat4, 12);
    return { bone, joint, score: likeness - apart / (tolerances.size || 1) };
  });
  for (const { bone, joint } of candidates.sort((a, b) => b.score - a.score)) {
    if (jointOf[bone] === NONE && boneOf[joint] === NONE) [jointOf[bone], boneOf[joint]] = [joint, bone];
  }
}

function descendantCounts({ count, parents }: Skeleton): Uint32Array {
  const counts = new Uint32Array(count);
  for (let bone = count - 1; bone >= 0; bone--) if (parents[bone] !== NONE) counts[parents[bone]] += counts[bone] + 1;
  return counts;
}

/** Every free bone is held against every free joint, so very large rigs are left to their names. */
const MOST_PLACE_TESTS = 4e6;

/** Pairs each free bone with a free joint at its head. Among several, the one with as many joints below it wins. */
function pairByPlace(jointOf: Int32Array, sides: Sides): void {
  const { source, exported, files, exportToWorld } = sides;
  const { skeleton } = exported.rig;
  const boneOf = bonesOfJoints(jointOf, sides);
  const bones = [...jointOf.keys()].filter((bone) => jointOf[bone] === NONE);
  const joints = [...boneOf.keys()].filter(
    (joint) => boneOf[joint] === NONE && files.boneNames.has(skeleton.bones[joint].name),
  );
  if (bones.length * joints.length > MOST_PLACE_TESTS) return;
  const heads = joints.map((joint) => product(exportToWorld, exported.restToWorld(joint)));
  const [below, belowJoint] = [descendantCounts(source.rig.skeleton), descendantCounts(skeleton)];
  const radius = pairingRadius(sides);
  for (const bone of bones) {
    const head = source.restToWorld(bone);
    const parent = jointOf[source.rig.skeleton.parents[bone]] ?? NONE;
    const isFree = (joint: number): boolean =>
      boneOf[joint] === NONE && (parent === NONE || skeleton.parents[joint] === parent);
    const near = joints.filter((each, at) => isFree(each) && distanceAt(head, heads[at], 12) <= radius);
    if (near.length === 0) continue;
    const joint = leastBy(near, (each) => Math.abs(belowJoint[each] - below[bone]));
    [jointOf[bone], boneOf[joint]] = [joint, bone];
  }
}

/** `named` with the bones that pair under other names added. */
export function withRenamedJoints(named: Int32Array, meshes: readonly PairedMesh[], sides: Sides): Int32Array {
  const jointOf = named.slice();
  const boneOf = bonesOfJoints(named, sides);
  const usesFreeJoint = ({ mesh }: PairedMesh): boolean =>
    [...sides.exported.meshToBones(mesh).keys()].some((joint) => boneOf[joint] === NONE);
  if (!named.includes(NONE)) return jointOf;
  if (meshes.some(usesFreeJoint)) pairByWeights(jointOf, meshes, sides);
  // Without a sign of renaming, a joint at a missing bone's head is more likely the leaf joint of its neighbour.
  const isRenamed = jointOf.some((joint, bone) => joint !== named[bone]);
  if (isRenamed || (sides.source.rig.meshes.length === 0 && named.every((joint) => joint === NONE)))
    pairByPlace(jointOf, sides);
  return jointOf;
}
