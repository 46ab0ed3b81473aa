// A GLB as Babylon.js plays it, with the same interface as `loadInThree`.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { DracoDecoder } from "@babylonjs/core/Meshes/Compression/dracoDecoder.js";
import { MeshoptCompression } from "@babylonjs/core/Meshes/Compression/meshoptCompression.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import { MeshoptDecoder } from "meshoptimizer";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/EXT_meshopt_compression.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_animation_pointer.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_draco_mesh_compression.js";
import "@babylonjs/loaders/glTF/2.0/Extensions/KHR_mesh_quantization.js";

/** The loader counts an animation's time in frames, at this many a second. */
const FRAMES_A_SECOND = 60;

const require = createRequire(import.meta.url);
Logger.LogLevels = Logger.ErrorLogLevel;
DracoDecoder.DefaultConfiguration = {
  numWorkers: 0,
  wasmUrl: "unused",
  wasmBinaryUrl: "unused",
  jsModule: require("draco3dgltf").createDecoderModule,
  wasmBinary: new Uint8Array(readFileSync(require.resolve("draco3dgltf/draco_decoder_gltf.wasm"))).buffer,
};

// Babylon.js would fetch this decoder from its CDN.
(MeshoptCompression as any)._Default = {
  decodeGltfBufferAsync: (source: Uint8Array, count: number, stride: number, mode: string, filter?: string) =>
    MeshoptDecoder.decodeGltfBufferAsync(count, stride, source, mode, filter),
};

function worldPositions(mesh: any): number[] {
  mesh.skeleton?.prepare(true);
  const [local, world] = [mesh.getPositionData(true, true), mesh.computeWorldMatrix(true)];
  return Array.from({ length: local.length / 3 }, (_, vertex) =>
    Vector3.TransformCoordinates(Vector3.FromArray(local, 3 * vertex), world).asArray(),
  ).flat();
}

/** The world matrix (in rows) and vertices of each node, by name, at a time of one animation or with none. */
export async function loadInBabylon(file: Uint8Array) {
  const scene = new Scene(new NullEngine());
  scene.useRightHandedSystem = true;
  let json: any;
  const loaded = await LoadAssetContainerAsync(new Uint8Array(file), scene, {
    pluginExtension: ".glb",
    pluginOptions: { gltf: { animationStartMode: 0, skipMaterials: true, onParsed: (data) => (json = data.json) } },
  });
  loaded.addAllToScene();
  // The loader notes on the parsed JSON what it made of each node.
  const nodes = json.nodes.filter((node) => node._babylonTransformNode);
  const defaults = loaded.animationGroups
    .flatMap((group) => group.targetedAnimations)
    .map(({ target, animation: { targetProperty: key } }) => ({ target, key, value: target[key] }))
    .map((each) => ({ ...each, value: each.value.clone?.() ?? each.value }));
  return (animation?: number, seconds = 0) => {
    for (const { target, key, value } of defaults) target[key] = value.clone?.() ?? value;
    if (animation !== undefined) {
      const group = loaded.animationGroups[animation];
      group.start().goToFrame(seconds * FRAMES_A_SECOND);
      group.stop();
    }
    for (const node of loaded.rootNodes.flatMap((root) => root.getDescendants())) node.computeWorldMatrix(true);
    const matrices = new Map<string, number[]>();
    const positions = new Map<string, number[]>();
    for (const { name, index, mesh, _babylonTransformNode: node, _primitiveBabylonMeshes: primitives } of nodes) {
      matrices.set(name ?? `node_${index}`, [...node.getWorldMatrix().transpose().asArray()]);
      if (mesh !== undefined)
        positions.set(name ?? json.meshes[mesh].name ?? `mesh_${mesh}`, primitives.flatMap(worldPositions));
    }
    return { matrices, positions };
  };
}
