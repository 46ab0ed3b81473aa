import { EXTMeshGPUInstancing, KHRTextureTransform } from "@gltf-transform/extensions";
import { draco, quantize } from "@gltf-transform/functions";
import { pack } from "gltfpack";
import { Matrix3, Matrix4, Quaternion, Vector2, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../schemas/limits.js";
import { loadModels } from "../../src/assets/formats/load-files.js";
import { importRig, reconstruct } from "../../src/index.js";
import { editGlb, gltfIo, gltfScene } from "../support/gltf-scenes.js";
import { codesOf, expectClose } from "../support/rigs.js";
import { REFERENCE_SMD } from "../support/smd.js";

const io = gltfIo();
const GLB = await io.writeBinary(gltfScene(1));
const load = async (content: Uint8Array) => (await loadModels([{ content }], {}, DEFAULT_LIMITS))[0];
const loadEdited = (edit: (json: any) => unknown) => load(editGlb(GLB, edit));
const indexOf = (json, name: string): number => json.nodes.findIndex((node) => node.name === name);
const pointerTo = (pointer: string) => ({ path: "pointer", extensions: { KHR_animation_pointer: { pointer } } });
const played = (rig) => reconstruct(rig, { action: "Walk", frame: 9 }).meshes.map((mesh) => mesh.positions);
const nodeNamed = (document, name: string) =>
  document
    .getRoot()
    .listNodes()
    .find((node) => node.getName() === name);

describe("KHR_animation_pointer", () => {
  test.each(["nodes", "meshes"])("plays as the plain channels do, with the weights of %s", async (list) => {
    const pointed = editGlb(GLB, (json) => {
      for (const channel of json.animations[0].channels) {
        const { node, path } = channel.target;
        const owner = path === "weights" && list === "meshes" ? `meshes/${json.nodes[node].mesh}` : `nodes/${node}`;
        channel.target = pointerTo(`/${owner}/${path}`);
      }
    });
    expect(played(await importRig(pointed))).toEqual(played(await importRig(GLB)));
  });

  test("keys one morph target, and passes over a material", async () => {
    const { rig, issues } = await loadEdited((json) => {
      const [{ input }] = json.animations[0].samplers;
      json.animations[0].samplers = [{ input, output: input }];
      json.animations[0].channels = [`/nodes/${indexOf(json, "Body")}/weights/1`, "/materials/0/alphaCutoff"].map(
        (pointer) => ({ sampler: 0, target: pointerTo(pointer) }),
      );
    });
    expect(rig.document.clips![0].tracks).toMatchObject([{ mesh: "Body", shape_key: "Blink" }]);
    expect(issues.toArray()).toMatchObject([{ code: "DATA_DROPPED", severity: "info" }]);
  });
});

test("a channel without a node is ignored, as the specification says", async () => {
  const { rig, issues } = await loadEdited((json) => {
    json.animations[0].channels = [{ sampler: 0, target: { path: "rotation" } }];
  });
  expect([rig.document.clips![0].tracks, issues.toArray()]).toEqual([[], []]);
});

describe("what a viewer does not show", () => {
  const hiddenNames = ({ hidden }, kind: string) => hidden.filter((each) => each.kind === kind).map(({ name }) => name);

  test("is nothing in a plain file", async () => expect((await load(GLB)).hidden).toEqual([]));

  test("is whatever the default scene lacks", async () => {
    const files = await loadEdited((json) => {
      json.scenes.push({ nodes: [indexOf(json, "Coat")] });
      json.scene = 1;
    });
    expect(hiddenNames(files, "mesh").sort()).toEqual(["Badge", "Body", "Gem", "Hat", "Propeller"]);
    expect(hiddenNames(files, "bone")).toContain("Joint8");
  });

  test("is each mesh below an invisible node, and `import` says so", async () => {
    const glb = editGlb(GLB, (json) => {
      json.nodes[indexOf(json, "Body")].extensions = { KHR_node_visibility: { visible: false } };
    });
    expect((await load(glb)).hidden).toEqual(
      ["Body", "Badge"].map((name) => ({ kind: "mesh", name, reason: "invisible" })),
    );
    expect(codesOf((await importRig(glb)).verification)).toEqual(["DATA_DROPPED"]);
  });

  test("is a mesh that a clip hides", async () => {
    const { hidden } = await loadEdited((json) => {
      const { samplers, channels } = json.animations[1];
      const output = json.accessors.push({ componentType: 5121, type: "SCALAR", count: 4 }) - 1;
      const sampler = samplers.push({ input: samplers[0].input, output, interpolation: "STEP" }) - 1;
      const pointer = `/nodes/${indexOf(json, "Socket")}/extensions/KHR_node_visibility/visible`;
      channels.push({ sampler, target: pointerTo(pointer) });
    });
    expect(hidden).toEqual([{ kind: "mesh", name: "Gem", reason: "invisible", clip: "Wave" }]);
  });
});

test("KHR_texture_transform moves the texture coordinates as in three.js", async () => {
  const document = gltfScene(1);
  const [primitive] = nodeNamed(document, "Hat").getMesh().listPrimitives();
  const given = Float32Array.from({ length: 24 }, (_, at) => at / 24);
  primitive.setAttribute("TEXCOORD_0", document.createAccessor().setType("VEC2").setArray(given));
  const texture = document.createTexture().setImage(Uint8Array.of(0)).setMimeType("image/png");
  const material = document.createMaterial().setBaseColorTexture(texture);
  const transform = document.createExtension(KHRTextureTransform).createTransform();
  transform.setOffset([0.1, 0.2]).setScale([16, 16]).setRotation(0.3);
  material.getBaseColorTextureInfo()!.setExtension("KHR_texture_transform", transform);
  primitive.setMaterial(material);

  const hat = (await importRig(await io.writeBinary(document))).meshes!.find(({ name }) => name === "Hat")!;
  const matrix = new Matrix3().setUvTransform(0.1, 0.2, 16, 16, 0.3, 0, 0);
  const { x, y } = new Vector2().fromArray(given, 2 * hat.triangles![0]).applyMatrix3(matrix);
  expect(hat.omitted).toEqual(["textures"]);
  expectClose(hat.uvs!.slice(0, 2), [x, 1 - y], 1e-5);
});

test("each instance of a mesh stands below its node", async () => {
  const document = gltfScene(1);
  const hat = nodeNamed(document, "Hat");
  const accessor = (type, values) => document.createAccessor().setType(type).setArray(Float32Array.from(values));
  const instances = document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
  instances.setAttribute("TRANSLATION", accessor("VEC3", [0, 0, 0, 1, 2, 3]));
  instances.setAttribute("ROTATION", accessor("VEC4", [0, 0, 0, 1, 0.6, 0, 0, 0.8]));
  instances.setAttribute("SCALE", accessor("VEC3", [1, 1, 1, -2, 1, 1]));
  hat.setExtension("EXT_mesh_gpu_instancing", instances);
  const glb = await io.writeBinary(document);

  const positionsOf = (rig, name: string) => reconstruct(rig).meshes.find((mesh) => mesh.name === name)!.positions!;
  const [plain, rig] = [positionsOf(await importRig(GLB), "Hat"), await importRig(glb)];
  expectClose(positionsOf(rig, "Hat_0"), plain, 1e-5);
  const toWorld = new Matrix4().fromArray(hat.getWorldMatrix());
  const own = new Matrix4().compose(new Vector3(1, 2, 3), new Quaternion(0.6, 0, 0, 0.8), new Vector3(-2, 1, 1));
  const moved = new Vector3().fromArray(plain).applyMatrix4(toWorld.clone().multiply(own).multiply(toWorld.invert()));
  expectClose(positionsOf(rig, "Hat_1").slice(0, 3), moved.toArray(), 1e-4);
  expect((await load(glb)).mirrored).toEqual(new Set(["Hat_1"]));
});

describe("the declared quantisation", () => {
  test("is none for floats", async () => {
    expect((await load(GLB)).steps).toEqual({ meshes: new Map(), bones: new Map() });
  });

  test("is the step of integer accessors", async () => {
    const { steps } = await load(await io.writeBinary(await gltfScene(1).transform(quantize())));
    expect(steps!.meshes.get("Coat")).toMatchObject({ position: 1 / 32767, weight: 1 / 255 });
  });

  test("is Draco's range over its steps", async () => {
    const document = gltfScene(1);
    const extents = nodeNamed(document, "Coat")
      .getMesh()
      .listPrimitives()
      .flatMap((primitive) => {
        const position = primitive.getAttribute("POSITION");
        return position.getMax([]).map((most, axis) => most - position.getMin([])[axis]);
      });
    const { steps } = await load(await io.writeBinary(await document.transform(draco({ quantizePosition: 10 }))));
    expect(steps!.meshes.get("Coat")!.position).toBeCloseTo(Math.max(...extents) / 1023, 6);
    expect(steps!.meshes.get("Coat")!.weight).toBeGreaterThan(0);
  });

  test("is read from gltfpack's filters", async () => {
    let packed = new Uint8Array();
    const write = (_: string, bytes) => {
      packed = bytes.slice();
    };
    await pack(["-i", "a.glb", "-o", "b.glb", "-cc", "-kn", "-ar", "10", "-at", "12"], { read: () => GLB, write });
    const bones = [...(await load(packed)).steps!.bones.values()];
    expect(Math.max(...bones.map(({ rotation }) => rotation))).toBeCloseTo(Math.SQRT1_2 / 511, 9);
    // The keys are under 1 in size, and have 11 bits beside the sign.
    expect(Math.max(...bones.map(({ location }) => location))).toBe(2 ** -11);
  });
});

test("the document's parts lead back to the file's", async () => {
  const files = await loadEdited((json) => {
    json.animations[1].name = "Walk";
    json.nodes[indexOf(json, "Body")].scale = [-1, 1, 1];
    json.accessors[json.meshes[0].primitives[1].attributes.WEIGHTS_0].bufferView = undefined;
  });
  expect([...files.clipNames!]).toEqual([
    ["Walk", "Walk"],
    ["Walk_2", "Walk"],
  ]);
  expect([[...files.rig.motions.keys()].indexOf("Walk_2"), files.gltf!.bones.get("Joint0")]).toEqual([1, 2]);
  expect(files.gltf!.meshes.get("Body")).toEqual({
    node: 11,
    mesh: 0,
    skin: 0,
    primitives: [
      { primitive: 0, first: 0, count: 12 },
      { primitive: 1, first: 12, count: 6 },
    ],
  });
  expectClose(files.weightSums!.get("Body")!.slice(11, 13), [1, 0], 1e-6);
  expect(files.mirrored).toEqual(new Set(["Body", "Badge"]));
  expect(files.generator).toMatch(/glTF-Transform/);
});

test("a file with no mesh and no skin has all its nodes as bones", async () => {
  const rig = await importRig({ asset: { version: "2.0" }, nodes: [{ name: "Hip", children: [1] }, { name: "Knee" }] });
  expect(rig.armature.bones).toMatchObject([{ name: "Hip" }, { name: "Knee", parent: "Hip" }]);
});

test("several files give one model for each GLB, and one for all SMDs", async () => {
  const files = [GLB, REFERENCE_SMD, GLB, REFERENCE_SMD].map((content, at) => ({ name: `file${at}`, content }));
  const models = await loadModels(files, {}, DEFAULT_LIMITS);
  expect(models.map(({ format, file }) => `${format.name} ${file}`)).toEqual(["gltf file0", "smd file1", "gltf file2"]);
});
