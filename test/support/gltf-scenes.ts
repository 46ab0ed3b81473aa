// Seeded glTF scenes, built with glTF-Transform.
import { type Accessor, Document, Logger, type Node, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";
import { Matrix4, Quaternion } from "three";

export function seeded(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) / 2 ** 24;
  };
}

const silent = new Logger(Logger.Verbosity.SILENT);

const [dracoEncoder, dracoDecoder] = await Promise.all([
  draco.createEncoderModule(),
  draco.createDecoderModule(),
  MeshoptEncoder.ready,
  MeshoptDecoder.ready,
]);

export function gltfIo(): NodeIO {
  return new NodeIO().setLogger(silent).registerExtensions(ALL_EXTENSIONS).registerDependencies({
    "meshopt.encoder": MeshoptEncoder,
    "meshopt.decoder": MeshoptDecoder,
    "draco3d.encoder": dracoEncoder,
    "draco3d.decoder": dracoDecoder,
  });
}

interface SceneOptions {
  influences?: 4 | 8;
  interpolation?: "LINEAR" | "STEP" | "CUBICSPLINE";
}

/**
 * Two skins that share joints, under an animated node that is not one; meshes of two primitives with morph targets;
 * and rigid meshes on a joint, on an animated node, below an empty and below a skinned mesh's node.
 */
export function gltfScene(seed: number, { influences = 4, interpolation = "LINEAR" }: SceneOptions = {}): Document {
  const random = seeded(seed);
  const document = new Document().setLogger(silent);
  const buffer = document.createBuffer();
  const scene = document.createScene();
  const numbers = (count: number, low = -1, high = 1): any =>
    Array.from({ length: count }, () => low + (high - low) * random());
  const turn = (): any => new Quaternion(...numbers(4)).normalize().toArray();
  const accessor = (type: any, values: number[], Type: any = Float32Array): Accessor =>
    document.createAccessor("", buffer).setType(type).setArray(new Type(values));

  const node = (name: string, parent?: Node): Node => {
    const made = document.createNode(name).setTranslation(numbers(3)).setRotation(turn());
    (parent ?? scene).addChild(made.setScale(numbers(3, 0.7, 1.4)));
    return made;
  };
  const mover = node("Mover", node("Stage"));
  const joints = [node("Joint0", mover)];
  for (let i = 1; i < 9; i++) joints.push(node(`Joint${i}`, joints[Math.floor(i * random())]));

  const primitive = (jointCount: number, vertices = 12) => {
    const made = document.createPrimitive().setAttribute("POSITION", accessor("VEC3", numbers(3 * vertices)));
    made.setIndices(accessor("SCALAR", [...Array(vertices).keys()].reverse(), Uint16Array));
    const weights = Array.from({ length: vertices }, () => {
      const raw = numbers(influences, 0.05, 1);
      return raw.map((weight) => weight / raw.reduce((sum, each) => sum + each));
    });
    for (let set = 0; jointCount > 0 && set < influences / 4; set++) {
      const used = weights.flatMap((_, vertex) => [0, 1, 2, 3].map((i) => (vertex + 4 * set + i) % jointCount));
      made.setAttribute(`JOINTS_${set}`, accessor("VEC4", used, Uint8Array));
      made.setAttribute(
        `WEIGHTS_${set}`,
        accessor(
          "VEC4",
          weights.flatMap((row) => row.slice(4 * set, 4 * set + 4)),
        ),
      );
    }
    for (const name of influences === 4 ? ["Smile", "Blink"] : []) {
      const offsets = numbers(3 * vertices, -0.3, 0.3).map((value, at) => (at % 9 < 3 ? value : 0));
      made.addTarget(document.createPrimitiveTarget(name).setAttribute("POSITION", accessor("VEC3", offsets)));
    }
    return made;
  };
  const mesh = (jointCount: number) =>
    document
      .createMesh()
      .addPrimitive(primitive(jointCount))
      .addPrimitive(primitive(jointCount, 6))
      .setWeights(influences === 4 ? numbers(2, 0, 1) : []);
  const skinned = (name: string, own: Node[]): Node => {
    const binds = own.flatMap((joint) => new Matrix4().fromArray(joint.getWorldMatrix()).invert().toArray());
    const skin = document.createSkin().setInverseBindMatrices(accessor("MAT4", binds));
    for (const joint of own) skin.addJoint(joint);
    return node(name).setMesh(mesh(own.length)).setSkin(skin);
  };
  const body = skinned("Body", joints);
  for (const joint of joints) joint.setRotation(turn());
  skinned("Coat", joints.slice(1).reverse());
  node("Hat", joints[3]).setMesh(mesh(0));
  node("Gem", node("Socket", joints[5])).setMesh(mesh(0));
  node("Badge", body).setMesh(mesh(0));
  const propeller = node("Propeller", joints[2]).setMesh(mesh(0));

  for (const name of ["Walk", "Wave"]) {
    const animation = document.createAnimation(name);
    const key = (target: Node, path: any, type: string, value: () => number[]): void => {
      const times = [0.1 * random(), 0.3 + 0.1 * random(), 0.75, 1];
      const tangent = (): number[] => numbers(value().length, -0.3, 0.3);
      const values = times.flatMap(() =>
        interpolation === "CUBICSPLINE" ? [...tangent(), ...value(), ...tangent()] : value(),
      );
      const sampler = document.createAnimationSampler().setInterpolation(interpolation);
      animation.addSampler(sampler.setInput(accessor("SCALAR", times)).setOutput(accessor(type, values)));
      animation.addChannel(
        document.createAnimationChannel().setTargetNode(target).setTargetPath(path).setSampler(sampler),
      );
    };
    for (const target of [mover, propeller, ...joints]) {
      if (random() < 0.6) key(target, "translation", "VEC3", () => numbers(3));
      if (random() < 0.8) key(target, "rotation", "VEC4", turn);
      if (random() < 0.4) key(target, "scale", "VEC3", () => numbers(3, 0.7, 1.4));
    }
    if (influences === 4) key(body, "weights", "SCALAR", () => numbers(2, 0, 1));
  }
  return document;
}

/** The document as glTF text's JSON, with its buffer as a data URI. */
export async function embedded(document: Document): Promise<any> {
  const { json, resources } = await gltfIo().writeJSON(document);
  for (const buffer of json.buffers ?? []) {
    if (buffer.uri)
      buffer.uri = `data:application/octet-stream;base64,${Buffer.from(resources[buffer.uri]).toString("base64")}`;
  }
  return json;
}

/** A GLB whose JSON has been changed. */
export function editGlb(glb: Uint8Array, edit: (json: any) => void): Uint8Array {
  const bytes = Buffer.from(glb);
  const end = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.toString("utf8", 20, end));
  edit(json);
  const text = Buffer.from(JSON.stringify(json));
  const padding = Buffer.alloc(-text.length & 3, " ");
  const edited = Buffer.concat([bytes.subarray(0, 20), text, padding, bytes.subarray(end)]);
  edited.writeUInt32LE(edited.length, 8);
  edited.writeUInt32LE(text.length + padding.length, 12);
  return edited;
}
