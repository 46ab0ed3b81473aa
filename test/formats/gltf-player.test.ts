import { type Document, VertexLayout } from "@gltf-transform/core";
import { draco, meshopt, quantize } from "@gltf-transform/functions";
import { MeshoptEncoder } from "meshoptimizer";
import { Matrix4, Quaternion, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { importRig, reconstruct, toJson } from "../../src/index.js";
import { editGlb, gltfIo, gltfScene } from "../support/gltf-scenes.js";
import { expectClose } from "../support/rigs.js";
import { errorAgainstThree } from "../support/three-player.js";

const io = gltfIo();
const TIMES = [0, 0.04, 0.21, 0.5, 0.75, 0.9, 1, 3];

/** `played` is for a file that three.js cannot open as it is. */
async function expectLikeThree(glb: Uint8Array, played = glb) {
  const rig = await importRig(glb);
  const { nodes, vertices, compared } = await errorAgainstThree(rig, played, TIMES);
  expect(rig.verification.ok).toBe(true);
  expect(compared).toBe(6 * 18 * (1 + 2 * TIMES.length));
  expect(nodes).toBeLessThan(1e-5);
  expect(vertices).toBeLessThan(1e-5);
}

const jsonOf = async (glb: Uint8Array) => (await io.binaryToJSON(glb)).json;

describe.each([1, 2])("scene %i plays as in three.js", (seed) => {
  test.each(["LINEAR", "STEP", "CUBICSPLINE"] as const)("with %s keys", async (interpolation) => {
    await expectLikeThree(await io.writeBinary(gltfScene(seed, { interpolation })));
  });

  test("with eight influences", async () => {
    await expectLikeThree(await io.writeBinary(gltfScene(seed, { influences: 8 })));
  });

  test("with matrices on the nodes that are not animated, one of them mirroring", async () => {
    const glb = editGlb(await io.writeBinary(gltfScene(seed)), ({ nodes }) => {
      for (const node of nodes.filter(({ name }) => ["Stage", "Socket", "Hat", "Body"].includes(name))) {
        const scale = new Vector3(...node.scale).multiply(new Vector3(1, node.name === "Stage" ? -1 : 1, 1));
        node.matrix = new Matrix4()
          .compose(new Vector3(...node.translation), new Quaternion(...node.rotation), scale)
          .toArray();
        node.translation = node.rotation = node.scale = undefined;
      }
    });
    await expectLikeThree(glb);
  });

  test("with a joint and a mesh that are scaled to nothing", async () => {
    const glb = editGlb(await io.writeBinary(gltfScene(seed)), ({ nodes }) => {
      nodes.find(({ name }) => name === "Joint3").scale = [0, 0, 0];
      nodes.find(({ name }) => name === "Joint8").scale = [2, 0, 1];
      nodes.find(({ name }) => name === "Gem").scale = [0, 0, 0];
    });
    await expectLikeThree(glb);
  });

  test("without inverse binds", async () => {
    await expectLikeThree(
      editGlb(await io.writeBinary(gltfScene(seed)), ({ skins }) => delete skins[1].inverseBindMatrices),
    );
  });

  test("with sparse accessors", async () => {
    const document = gltfScene(seed);
    for (const accessor of document.getRoot().listAccessors()) accessor.setSparse(accessor.getType() === "VEC3");
    const glb = await io.writeBinary(document);
    expect((await jsonOf(glb)).accessors?.some((accessor) => accessor.sparse)).toBe(true);
    await expectLikeThree(glb);
  });

  test("with separate attributes in place of interleaved ones", async () => {
    const separate = gltfIo().setVertexLayout(VertexLayout.SEPARATE);
    await expectLikeThree(await separate.writeBinary(gltfScene(seed)));
  });

  // These move a mesh to an unnamed child of its node, so the nodes are named again.
  async function transformed(transform): Promise<Uint8Array> {
    const document: Document = await gltfScene(seed).transform(transform);
    for (const [index, node] of document.getRoot().listNodes().entries())
      node.setName(node.getName() || `Added${index}`);
    return io.writeBinary(document);
  }

  test("quantised", async () => {
    const glb = await transformed(quantize({ quantizeWeight: 16 }));
    expect((await jsonOf(glb)).extensionsRequired).toContain("KHR_mesh_quantization");
    await expectLikeThree(glb);
  });

  test("compressed by meshopt, under either name of the extension", async () => {
    const glb = await transformed(meshopt({ encoder: MeshoptEncoder, level: "medium", quantizeWeight: 16 }));
    expect((await jsonOf(glb)).extensionsRequired).toContain("EXT_meshopt_compression");
    await expectLikeThree(glb);
    const renamed = Buffer.from(Buffer.from(glb).toString("latin1").replaceAll("EXT_meshopt", "KHR_meshopt"), "latin1");
    await expectLikeThree(renamed, glb);
  });

  test.each(["edgebreaker", "sequential"] as const)("compressed by Draco's %s method", async (method) => {
    const glb = await transformed(draco({ method, quantizeGeneric: 20 }));
    expect((await jsonOf(glb)).extensionsRequired).toContain("KHR_draco_mesh_compression");
    const unpacked = await io.readBinary(glb);
    for (const extension of unpacked.getRoot().listExtensionsUsed()) extension.dispose();
    await expectLikeThree(glb, await io.writeBinary(unpacked));
  });
});

test("the reply, as JSON, is a rig that gives the same poses and raises no issue", async () => {
  const rig = await importRig(await io.writeBinary(gltfScene(4)));
  const options = { action: "Wave", frame: 7.5 };
  const again = reconstruct(toJson(rig), options);
  expect(again.verification.issues).toEqual([]);
  for (const [index, { positions }] of reconstruct(rig, options).meshes.entries())
    expectClose(again.meshes[index].positions, positions, 1e-5);
});
