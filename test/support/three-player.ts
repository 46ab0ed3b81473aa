// A glTF as three.js plays it: the peer that our importer and clips are held to.
import { MeshoptDecoder } from "meshoptimizer";
import { AnimationMixer, LoopOnce, Matrix4, Mesh, SkinnedMesh, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { type RigReply, reconstruct } from "../../src/index.js";

/** three.js skins with four weights, and scales them to sum to 1. With more, its matrices are blended here. */
function worldPositions(mesh: any, isUnaided: boolean): number[] {
  const { attributes } = mesh.geometry;
  const sets = [[attributes.skinIndex, attributes.skinWeight]];
  while (!isUnaided && attributes[`joints_${sets.length}`])
    sets.push([attributes[`joints_${sets.length}`], attributes[`weights_${sets.length}`]]);
  return Array.from({ length: attributes.position.count }, (_, vertex) => {
    if (sets.length === 1)
      return mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld).toArray();
    const morphed = Mesh.prototype.getVertexAttribute.call(mesh, "position", vertex, new Vector3());
    const sum = new Vector3();
    for (const [joints, weights] of sets) {
      for (let i = 0; i < 4; i++) {
        const joint = joints.getComponent(vertex, i);
        const skin = new Matrix4().multiplyMatrices(
          mesh.skeleton.bones[joint].matrixWorld,
          mesh.skeleton.boneInverses[joint],
        );
        sum.addScaledVector(morphed.clone().applyMatrix4(skin), weights.getComponent(vertex, i));
      }
    }
    return sum.toArray();
  }).flat();
}

const { normalizeSkinWeights } = SkinnedMesh.prototype;
SkinnedMesh.prototype.normalizeSkinWeights = function (this: SkinnedMesh) {
  if (!this.geometry.attributes.joints_1) normalizeSkinWeights.call(this);
};

/**
 * The pose of each node, by the name that the contract gives it, at a time of one animation or with none.
 * With `isUnaided`, a vertex has only the weights that three.js itself reads.
 */
export async function loadInThree(file: Uint8Array | string, isUnaided = false) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder as any);
  loader.register(() => ({ name: "no_textures", loadTexture: () => Promise.resolve(null) }) as any);
  const gltf = await loader.parseAsync(typeof file === "string" ? file : new Uint8Array(file).buffer, "");
  gltf.scene.traverse((object) => isUnaided && object instanceof SkinnedMesh && normalizeSkinWeights.call(object));
  const { json } = gltf.parser;
  const nodes: any[] = await gltf.parser.getDependencies("node");
  const primitivesOf = (object: any): any[] => [
    ...(object.isMesh ? [object] : []),
    ...object.children.filter((child) => !nodes.includes(child)).flatMap(primitivesOf),
  ];
  const mixer = new AnimationMixer(gltf.scene);
  return (animation?: number, seconds = 0) => {
    mixer.stopAllAction();
    if (animation !== undefined) {
      const action = mixer.clipAction(gltf.animations[animation]).setLoop(LoopOnce, 1);
      action.clampWhenFinished = true;
      action.play();
      mixer.update(seconds);
    }
    for (const node of nodes) node.updateWorldMatrix(true, false);
    gltf.scene.updateMatrixWorld(true);
    const matrices = new Map<string, number[]>();
    const positions = new Map<string, number[]>();
    json.nodes.forEach(({ name, mesh }, index) => {
      matrices.set(name ?? `node_${index}`, nodes[index].matrixWorld.clone().transpose().toArray());
      if (mesh === undefined) return;
      positions.set(
        name ?? json.meshes[mesh].name ?? `mesh_${mesh}`,
        primitivesOf(nodes[index]).flatMap((each) => worldPositions(each, isUnaided)),
      );
    });
    return { matrices, positions };
  };
}

/** The largest difference between two lists, as a share of the second's largest magnitude, or of 1. */
function relativeError(ours: ArrayLike<number>, theirs: number[] | undefined): number {
  if (ours.length !== theirs?.length) return Infinity;
  const size = theirs.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
  return theirs.reduce((most, value, at) => Math.max(most, Math.abs(value - ours[at])), 0) / size;
}

/** How far a rig is from three.js's playing of the file: in its default pose, and at some times of each clip. */
export async function errorAgainstThree(rig: RigReply, file: Uint8Array | string, times: number[]) {
  const poseAt = await loadInThree(file);
  const moments = (rig.clips ?? []).flatMap(({ name }, index) => times.map((time) => ({ name, index, time })));
  let [nodes, vertices, compared] = [0, 0, 0];
  for (const moment of [undefined, ...moments]) {
    const theirs = poseAt(moment?.index, moment?.time);
    const ours = reconstruct(rig, moment && { action: moment.name, frame: moment.time * (rig.fps as number) });
    for (const { name, matrix_world = [] } of [...(ours.bones ?? []), ...ours.objects]) {
      nodes = Math.max(nodes, relativeError(matrix_world.flat(), theirs.matrices.get(name)));
    }
    for (const { name, positions = [] } of ours.meshes) {
      vertices = Math.max(vertices, relativeError(positions, theirs.positions.get(name)));
      compared += positions.length / 3;
    }
  }
  return { nodes, vertices, compared };
}
