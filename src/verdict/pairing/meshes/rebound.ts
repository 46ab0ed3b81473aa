// An exporter may make any pose the bind pose, as avatar exporters do. To pair its vertices, the source is put in that pose.

import { mat4 } from "gl-matrix";
import { longestAxis } from "../../../core/math/axes.js";
import { leastBy, sumOf } from "../../../core/math/lists.js";
import { createMatrixList, inverseOf, type Mat4, product } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import { oncePer } from "../../../core/model/once-per.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import { distanceAt, matrixDistance } from "../../../runtime/compare/differences.js";
import { Evaluator } from "../../../runtime/evaluate/evaluator.js";
import { jointConventions } from "../joints/joint-axes.js";
import { pairingRadius, placeInFile, type Sides } from "../sides.js";
import type { Binding } from "./group-alignment.js";
import type { PairedMesh } from "./pair-vertices.js";
import { VertexSignatures } from "./vertex-signatures.js";

/** Each trial pairs the meshes again. */
const MOST_POSES_TRIED = 3;

/** How far a bone is from where it rests. */
const fromRest = ({ source, tolerances }: Sides, [bone, boneToWorld]: readonly [number, Mat4]): number =>
  matrixDistance(boneToWorld, source.restToWorld(bone), longestAxis(boneToWorld), tolerances.rotationRadius);

const isPosed = ({ boneToWorld }: Binding, sides: Sides): boolean =>
  [...boneToWorld].some((each) => fromRest(sides, each) > pairingRadius(sides));

/** The saved pose, and the start of each action. */
const shownPoses = oncePer((sides: Sides): Binding[] => {
  const { rig } = sides.source;
  const evaluator = new Evaluator(rig);
  const starts = [...rig.motions.values()].map((motion) => ({ motion, frame: motion.firstFrame }));
  const poses = [{}, ...starts].map((moment) => {
    const { objectToWorld, boneToArmature } = evaluator.evaluate(moment);
    const inWorld = boneToArmature.at.map((m, bone) => [bone, product(objectToWorld.at[ARMATURE], m)] as const);
    return { moment, boneToWorld: new Map(inWorld) };
  });
  return poses.filter((pose) => isPosed(pose, sides));
});

/** The shown poses that have their bones where the meshes' joints were bound, and then the joints' own pose. */
export function bindingsOf(meshes: readonly PairedMesh[], boneOf: Int32Array, sides: Sides): Binding[] {
  const jointsAt = (meshToWorld: (paired: PairedMesh) => Mat4): [bone: number, jointToWorld: Mat4][] =>
    meshes.flatMap((paired) => {
      const toWorld = meshToWorld(paired);
      const binds = [...sides.exported.meshToBones(paired.mesh)].filter(([joint]) => boneOf[joint] !== NONE);
      return binds.map(([joint, bind]): [number, Mat4] => [boneOf[joint], product(toWorld, inverseOf(bind))]);
    });
  const [asPaired, asInFile] = [jointsAt(({ toWorld }) => toWorld), jointsAt(({ mesh }) => placeInFile(mesh, sides))];
  if (asPaired.length === 0) return [];
  const isAtHead = (a: Mat4, b: Mat4): boolean => distanceAt(a, b, 12) <= pairingRadius(sides);
  const shown = shownPoses(sides).filter(({ boneToWorld }) =>
    [asInFile, asPaired].some((joints) => joints.every(([bone, m]) => isAtHead(m, boneToWorld.get(bone) as Mat4))),
  );
  const poses = jointConventions(sides).map((boneToJoint) => ({
    boneToWorld: new Map(asPaired.map(([bone, m]) => [bone, product(m, boneToJoint)])),
  }));
  const own = leastBy(poses, ({ boneToWorld }) => sumOf([...boneToWorld], (each) => fromRest(sides, each)));
  return [...shown.slice(0, MOST_POSES_TRIED), ...(isPosed(own, sides) ? [own] : [])];
}

/** The mesh, its normals and its shape keys, skinned linearly into the pose and bound there. */
export function rebound(mesh: Mesh, { boneToWorld }: Binding, { source }: Sides): Mesh {
  const posed = (bone: number): Mat4 => boneToWorld.get(bone) ?? source.restToWorld(bone);
  const meshToWorld = source.meshToWorld(mesh);
  const worldToMesh = inverseOf(meshToWorld);
  const palette = new Map(
    [...source.meshToBones(mesh)].map(([bone, bind]) => [bone, product(worldToMesh, posed(bone), bind)]),
  );
  const weights = new VertexSignatures(mesh, source);
  const matrices = createMatrixList(mesh.vertexCount).at;
  for (const [vertex, matrix] of matrices.entries()) {
    const influences = weights.influences(vertex);
    if (influences.length > 0) matrix.fill(0);
    for (const [bone, share] of influences) mat4.multiplyScalarAndAdd(matrix, matrix, palette.get(bone) as Mat4, share);
  }
  /** `vertices` has the vertex of each vector. Without it they are the vertices' own places. */
  const moved = (vectors: ArrayLike<number>, vertices?: ArrayLike<number>): Float32Array => {
    const out = Float32Array.from(vectors);
    for (let at = 0; at < out.length; at += 3) {
      const [m, [x, y, z]] = [matrices[vertices?.[at / 3] ?? at / 3], out.subarray(at, at + 3)];
      for (let i = 0; i < 3; i++) out[at + i] = m[i] * x + m[4 + i] * y + m[8 + i] * z + (vertices ? 0 : m[12 + i]);
    }
    return out;
  };
  const { triangles, corner_normals } = mesh.surface;
  return {
    ...mesh,
    positions: moved(mesh.positions),
    surface: { ...mesh.surface, corner_normals: corner_normals && moved(corner_normals, triangles) },
    shapeKeys: mesh.shapeKeys.map(({ offsets: { vertices, vectors }, ...key }) => ({
      ...key,
      offsets: { vertices, vectors: moved(vectors, vertices) },
    })),
  };
}
