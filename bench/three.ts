import { Bone, BufferAttribute, BufferGeometry, Matrix4, Skeleton, SkinnedMesh, Vector3 } from "three";
import { leastTime } from "./measuring.js";
import type { Document } from "./workload.js";

const FRAMES = 10;

/** For a mesh with four weights on every vertex, and a group for each bone. */
function skinnedMesh(
  { armature, meshes: [{ positions, weights, vertex_groups }] }: Document,
  pose: number[],
): SkinnedMesh {
  const indices = vertex_groups.map((name) => armature.bones.findIndex((bone) => bone.name === name));
  const bones = indices.map((index) => {
    const bone = new Bone();
    bone.matrixWorld.fromArray(pose, 16 * index);
    return bone;
  });
  const inverseBinds = indices.map((index) =>
    new Matrix4().fromArray(armature.bones[index].matrix_local.flat()).transpose().invert(),
  );
  const geometry = new BufferGeometry()
    .setAttribute("position", new BufferAttribute(new Float32Array(positions), 3))
    .setAttribute("skinIndex", new BufferAttribute(new Uint16Array(weights.groups), 4))
    .setAttribute("skinWeight", new BufferAttribute(new Float32Array(weights.values), 4));
  const mesh = new SkinnedMesh(geometry);
  mesh.bind(new Skeleton(bones, inverseBinds), new Matrix4());
  mesh.normalizeSkinWeights();
  return mesh;
}

/** three.js skinning one pose on the CPU. It is handed the bones' matrices, so it is not charged for animating. */
export async function threeLoop(
  document: Document,
  pose: number[],
): Promise<{ milliseconds: number; last: Float32Array }> {
  const mesh = skinnedMesh(document, pose);
  const last = new Float32Array(document.meshes[0].positions.length);
  const point = new Vector3();
  const total = await leastTime(() => {
    for (let frame = 0; frame < FRAMES; frame++) {
      for (let at = 0; at < last.length; at += 3) mesh.getVertexPosition(at / 3, point).toArray(last, at);
    }
  });
  return { milliseconds: total / FRAMES, last };
}
