import { draco, meshopt } from "@gltf-transform/functions";
import { MeshoptEncoder } from "meshoptimizer";
import { importRig, toJson } from "../../../src/index.js";
import { editGlb, embedded, gltfIo, gltfScene } from "../../support/gltf-scenes.js";
import { BEND_SMD, REFERENCE_SMD } from "../../support/smd.js";
import type { Seed } from "../seed.js";

const file = (name: string, content: Uint8Array | string) => ({
  name,
  base64: Buffer.from(content).toString("base64"),
});

/** The JSON of a GLB is changed as a value and put back beside its bytes. */
function jsonSeed(glb: Uint8Array): Pick<Seed, "content"> & { encode(json: object): Uint8Array } {
  let content = {};
  editGlb(glb, (json) => {
    content = structuredClone(json);
  });
  const replace = (changed: object) => (json: any) => {
    for (const key of Object.keys(json)) delete json[key];
    Object.assign(json, changed);
  };
  return { content, encode: (changed) => editGlb(glb, replace(changed)) };
}

/** Only the bytes after a GLB's JSON are damaged, so that the decoders are reached. */
function binarySeed(glb: Uint8Array): Pick<Seed, "content" | "encode"> {
  const start = 28 + Buffer.from(glb).readUInt32LE(12);
  return {
    content: glb.slice(start),
    encode: (changed) => Buffer.concat([glb.subarray(0, start), changed], glb.length),
  };
}

export default async function (): Promise<Seed[]> {
  const io = gltfIo();
  const sparse = gltfScene(2, { interpolation: "CUBICSPLINE" });
  for (const accessor of sparse.getRoot().listAccessors()) accessor.setSparse(accessor.getType() === "VEC3");
  const scenes = [
    gltfScene(1, { influences: 8 }),
    sparse,
    await gltfScene(3).transform(meshopt({ encoder: MeshoptEncoder })),
    await gltfScene(4).transform(draco()),
  ];
  const glbs = await Promise.all(scenes.map((scene) => io.writeBinary(scene)));
  const rig = JSON.parse(toJson(await importRig(glbs[0])));
  const arm = JSON.parse(toJson(await importRig([REFERENCE_SMD, BEND_SMD])));
  const { content, encode } = jsonSeed(glbs[0]);
  const operations = ["import"];
  return [
    ...glbs.flatMap((glb) => [
      { kind: "glb", operations, content: glb },
      { kind: "glb", operations, ...binarySeed(glb) },
      { kind: "gltf", operations, ...jsonSeed(glb) },
    ]),
    { kind: "gltf", operations, content: await embedded(gltfScene(5)) },
    ...[REFERENCE_SMD, BEND_SMD].map((text) => ({ kind: "smd", operations, content: Buffer.from(text) })),
    ...[
      { content, encode: (json) => JSON.stringify({ rig, export: file("a.glb", encode(json)) }) },
      { content: rig, encode: (changed) => JSON.stringify({ rig, export: changed }) },
      { content: rig, encode: (changed) => JSON.stringify({ rig: changed, export: file("a.glb", glbs[0]) }) },
      {
        content: Buffer.from(REFERENCE_SMD),
        encode: (bytes) => JSON.stringify({ rig: arm, export: [file("a.smd", bytes), file("b.smd", BEND_SMD)] }),
      },
    ].map((seed) => ({ kind: "export check", operations: ["verify"], ...seed })),
  ];
}
