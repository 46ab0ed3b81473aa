// What a repair must leave as it was.
import type { Transform } from "@gltf-transform/core";
import { draco, meshopt } from "@gltf-transform/functions";
import { MeshoptEncoder } from "meshoptimizer";
import { describe, expect, it } from "vitest";
import { packGlb } from "../../src/assets/formats/gltf/container.js";
import { repair, verify } from "../../src/index.js";
import { StableList } from "../../src/verdict/repair/gltf/references.js";
import { loadInBabylon } from "../support/babylon-player.js";
import {
  character,
  editDocument,
  editJson,
  errorInThree,
  glbOf,
  gltfIo,
  nodeNamed,
  partsOf,
  repaired,
  tube,
  validatorErrors,
  withVolume,
} from "../support/repairs.js";
import { codesOf } from "../support/rigs.js";

const right = glbOf(character());
const volume = withVolume(character());
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

function viewBytes(glb: Uint8Array, index: number) {
  const { json, binary } = partsOf(glb);
  const { byteOffset = 0, byteLength } = json.bufferViews[index];
  return [...binary.subarray(byteOffset, byteOffset + byteLength)];
}

async function surfacesOf(glb: Uint8Array) {
  const meshes = (await (await gltfIo()).readBinary(glb)).getRoot().listMeshes();
  return meshes
    .flatMap((mesh) => mesh.listPrimitives())
    .map((primitive) => {
      const names = primitive.listSemantics().filter((name) => !/^(JOINTS|WEIGHTS)_/.test(name));
      return [
        primitive.getIndices()?.getArray(),
        ...names.sort().map((name) => [name, primitive.getAttribute(name)?.getArray()]),
      ];
    });
}

/** The export with a texture, a custom attribute, and one vertex's weights damaged, so that those are rewritten. */
const dressed = () =>
  editDocument(right, (document) => {
    const [primitive] = document.getRoot().listMeshes()[0].listPrimitives();
    const count = primitive.getAttribute("POSITION")?.getCount() ?? 0;
    const accessor = (type, size) =>
      document
        .createAccessor()
        .setType(type)
        .setArray(new Float32Array(size * count).map((_, i) => (i % 7) / 7));
    const texture = document.createTexture().setMimeType("image/png").setImage(PNG);
    primitive.setMaterial(document.createMaterial("Skin").setBaseColorTexture(texture));
    primitive.setAttribute("TEXCOORD_0", accessor("VEC2", 2)).setAttribute("_HEAT", accessor("SCALAR", 1));
    primitive.getAttribute("WEIGHTS_0")?.setElement(20, [1, 0, 0, 0]);
  });

it("keeps materials, images, attributes, nodes, extras and unknown extensions, at their indices", async () => {
  const glb = editJson(await dressed(), (json) => {
    const own = json.bufferViews.push({ buffer: 0, byteOffset: 8, byteLength: 16 }) - 1;
    json.extensionsUsed = ["ACME_physics"];
    json.extensions = { ACME_physics: { shapes: own, root: nodeNamed(json, "Mid") } };
    for (const each of [
      json.nodes[0],
      json.skins[0],
      json.animations[0],
      json.animations[0].channels[0],
      json.meshes[0].primitives[0],
    ]) {
      Object.assign(each, { extras: { tag: "kept" }, extensions: { ACME_physics: { mass: 2.5 } } });
    }
  });
  const { json, bytes, kinds } = await repaired(volume, glb);
  const old = partsOf(glb).json;
  expect(kinds).toEqual(["weights", "correctives"]);
  for (const part of [
    "asset",
    "scenes",
    "nodes",
    "skins",
    "materials",
    "textures",
    "images",
    "extensions",
    "extensionsUsed",
  ]) {
    expect(json[part], part).toEqual(old[part]);
  }
  expect(json.animations[0]).toMatchObject({
    ...old.animations[0],
    channels: expect.arrayContaining(old.animations[0].channels),
    samplers: expect.any(Array),
  });
  expect(json.meshes[0].primitives[0]).toMatchObject({
    extras: { tag: "kept" },
    extensions: { ACME_physics: { mass: 2.5 } },
  });
  for (const view of [old.images[0].bufferView, old.extensions.ACME_physics.shapes])
    expect(viewBytes(bytes, view)).toEqual(viewBytes(glb, view));
  expect(await surfacesOf(bytes)).toEqual(await surfacesOf(glb));
});

it("keeps the spelling of numbers in extras, and a chunk that it does not know", async () => {
  const extras = '"extras":{"id":12345678901234567890,"speed":1.0}';
  const { text, binary } = partsOf(right);
  const chunk = Buffer.from([4, 0, 0, 0, 65, 66, 67, 68, 1, 2, 3, 4]);
  const glb = Buffer.concat([packGlb(new TextEncoder().encode(`{${extras},${text.slice(1)}`), binary), chunk]);
  glb.writeUInt32LE(glb.length, 8);
  const { bytes } = await repaired(volume, glb);
  expect(partsOf(bytes).text).toContain(extras);
  expect([...bytes.subarray(-12)]).toEqual([...chunk]);
});

it("leaves alone another node that shares the mesh and the skin", async () => {
  const glb = editJson(right, (json) => {
    delete json.skins[0].inverseBindMatrices;
    json.scenes[0].nodes.push(json.nodes.push({ ...json.nodes[nodeNamed(json, "Body")], name: "Double" }) - 1);
  });
  const twins = character([volume.meshes[0], tube("Double")]);
  const { json } = await repaired(twins, glb);
  const [body, double] = ["Body", "Double"].map((name) => json.nodes[nodeNamed(json, name)]);
  expect(json.meshes[body.mesh].primitives[0].targets.length).toBeGreaterThan(0);
  expect(json.meshes[double.mesh]).toEqual(partsOf(glb).json.meshes[0]);
  expect(json.skins).toHaveLength(1);
});

describe("a compressed file", () => {
  const compressed = async (glb: Uint8Array, compress: Transform) =>
    editDocument(glb, (document) => document.transform(compress));
  const requiredBy = (glb: Uint8Array) => partsOf(glb).json.extensionsRequired;

  it.each([
    ["meshopt", meshopt({ encoder: MeshoptEncoder })],
    ["Draco", draco()],
    ["coarse Draco", draco({ quantizePosition: 11 })],
  ])("keeps its skin in Babylon.js when its weights are rewritten: %s", async (name, compress) => {
    const glb = await compressed(await dressed(), compress);
    const { bytes, verification } = await repair(volume, glb);
    expect(verification.issues.filter(({ severity }) => severity === "error")).toEqual([]);
    expect(await validatorErrors(bytes)).toEqual([]);
    expect(requiredBy(bytes)).toEqual(name === "meshopt" ? requiredBy(glb) : undefined);
    expect(await surfacesOf(bytes)).toEqual(await surfacesOf(glb));
    expect(await errorInThree(volume, bytes, loadInBabylon)).toBeLessThan(verification.tolerance);
  });

  it("stays Draco if only its tracks change, unless the engine lacks Draco", async () => {
    const glb = editJson(await compressed(right, draco({ quantizeGeneric: 20, quantizePosition: 20 })), (json) =>
      json.animations.pop(),
    );
    const { bytes, verification } = await repair(character(), glb);
    expect(requiredBy(bytes)).toEqual(["KHR_draco_mesh_compression"]);
    expect(await errorInThree(character(), bytes, loadInBabylon)).toBeLessThan(verification.tolerance);
    const forGodot = await repair(character(), bytes, { target: "godot", allow: ["ENGINE_RESAMPLES"] });
    expect([forGodot.verification.ok, requiredBy(forGodot.bytes)]).toEqual([true, undefined]);
  });
});

describe("a glTF with files of its own", () => {
  const { json, binary } = partsOf(right);
  json.buffers[0].uri = "hero.bin";
  json.images = [{ uri: "maps/my%20skin.png", extras: { tag: "kept" } }];
  const text = new TextEncoder().encode(JSON.stringify(json));
  const [model, buffer, image] = [
    { name: "hero.gltf", content: text },
    { name: "hero.bin", content: binary },
    { name: "my skin.png", content: PNG },
  ];

  it("becomes a GLB that holds its images", async () => {
    const { bytes, verification } = await repair(volume, [model, buffer, image]);
    const [held] = partsOf(bytes).json.images;
    expect(held).toEqual({ bufferView: expect.any(Number), mimeType: "image/png", extras: { tag: "kept" } });
    expect(viewBytes(bytes, held.bufferView)).toEqual([...PNG]);
    expect(codesOf(verification)).not.toContain("FILES_OUTSIDE");
    expect(await validatorErrors(bytes)).toEqual([]);
  });

  it("says so if an image did not come with it", async () => {
    const { bytes, verification } = await repair(volume, [model, buffer]);
    expect(partsOf(bytes).json.images).toEqual(json.images);
    expect(codesOf(verification)).toContain("FILES_OUTSIDE");
  });

  it("keeps the paths of its images as a glTF", async () => {
    const { bytes, verification } = await repair(volume, [model, buffer, image], { format: "gltf" });
    expect(JSON.parse(new TextDecoder().decode(bytes)).images).toEqual(json.images);
    expect(codesOf(verification)).toContain("FILES_OUTSIDE");
    expect((await verify(volume, { export: bytes })).ok).toBe(true);
  });

  it("comes back as it was if it is right, and is said to need its buffer", async () => {
    const { bytes, verification } = await repair(character(), [model, buffer], { format: "gltf" });
    expect(bytes).toEqual(text);
    expect(verification.repair).toMatchObject({ bytes_before: text.length, bytes_after: text.length });
    expect(verification.issues.find(({ code }) => code === "FILES_OUTSIDE")?.message).toContain("hero.bin");
  });
});

it("fills the gaps in a list with new entries, and never moves an old one", () => {
  const holder = { kept: 2, first: 0, second: 1 };
  const references = (...keys) => keys.map((key) => [holder, key] as const);
  const list = new StableList<any>(
    [["a"], ["b"], ["c"], ["unknown"]],
    references("kept", "first", "second"),
    new Set(),
    () => ["gap"],
  );
  list.add(["dropped"]);
  holder.second = list.add(["new"]);
  list.collect(references("kept", "second"));
  expect(list.entries.flat()).toEqual(["new", "gap", "c", "unknown"]);
  expect(holder).toMatchObject({ kept: 2, second: 0 });
});
