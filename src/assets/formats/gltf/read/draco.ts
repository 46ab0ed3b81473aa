// Primitives that Draco has compressed.
import type { Attribute, Decoder, DecoderModule, Mesh } from "draco3dgltf";
import { startsWith } from "../../../document/decode/text.js";
import { ARRAYS, type Components } from "./schema.js";

const MAGIC = [0x44, 0x52, 0x41, 0x43, 0x4f];
const [MESH, SEQUENTIAL, HAS_METADATA] = [1, 0, 0x80];

/**
 * The counts in the header, which decide how much the decoder allocates.
 * Undefined unless the bytes start a mesh in version 2.2 of the bitstream, the one that glTF allows.
 */
export function dracoCounts(bytes: Uint8Array): { points: number; faces: number } | undefined {
  const [major, minor, geometry, method, , flags] = bytes.subarray(MAGIC.length, MAGIC.length + 6);
  if (!startsWith(bytes, MAGIC) || major !== 2 || minor !== 2 || geometry !== MESH) return undefined;
  let at = MAGIC.length + 6;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; scale < 2 ** 35; scale *= 128) {
      value += (bytes[at] & 0x7f) * scale;
      if (!(bytes[at++] & 0x80)) break;
    }
    return value;
  };
  const skip = (length: number): void => {
    at += length;
  };
  const skipName = (): void => skip(1 + (bytes[at] ?? 0));
  // A block is its entries, then its named blocks.
  const skipBlock = (): void => {
    for (let blocks = 1; blocks > 0 && at < bytes.length; ) {
      for (let entries = varint(); entries > 0 && at < bytes.length; entries--) {
        skipName();
        skip(varint());
      }
      blocks += varint() - 1;
      if (blocks > 0) skipName();
    }
  };
  if (flags & HAS_METADATA) {
    for (let attributes = varint(); attributes > 0 && at < bytes.length; attributes--) {
      varint();
      skipBlock();
    }
    skipBlock();
  }
  if (method !== SEQUENTIAL) skip(1);
  const [first, second] = [varint(), varint()];
  if (at > bytes.length) return undefined;
  return method === SEQUENTIAL ? { faces: first, points: second } : { points: first, faces: second };
}

/** What the decoder has beyond its published types. */
interface DracoModule extends DecoderModule {
  Decoder: new () => Decoder & { SkipAttributeTransform(type: unknown): void };
  AttributeQuantizationTransform: new () => {
    InitFromAttribute(attribute: Attribute): boolean;
    quantization_bits(): number;
    range(): number;
  };
}

/** Draco's names for the values of `componentType`. */
const DATA_TYPES = {
  5120: "DT_INT8",
  5121: "DT_UINT8",
  5122: "DT_INT16",
  5123: "DT_UINT16",
  5125: "DT_UINT32",
  5126: "DT_FLOAT32",
} as const;

/** The triangles' corners and the wanted attributes, each with how coarsely it was stored. Throws if the data is bad. */
export function decodeDraco(
  module: DecoderModule,
  bytes: Uint8Array,
  wanted: readonly { id: number; componentType: keyof typeof ARRAYS }[],
): { corners: Components; attributes: { values: Components; step: number }[] } {
  const draco = module as DracoModule;
  const [decoder, transform] = [new draco.Decoder(), new draco.AttributeQuantizationTransform()];
  const decode = (): Mesh => {
    const [buffer, mesh] = [new draco.DecoderBuffer(), new draco.Mesh()];
    buffer.Init(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length), bytes.length);
    if (!decoder.DecodeBufferToMesh(buffer, mesh).ok()) throw new Error("The mesh is damaged.");
    draco.destroy(buffer);
    return mesh;
  };
  const copyOut = (type: keyof typeof ARRAYS, length: number, write: (size: number, at: number) => unknown) => {
    const size = length * ARRAYS[type].BYTES_PER_ELEMENT;
    const address = draco._malloc(size);
    if (!write(size, address)) throw new Error("An attribute does not fit its accessor.");
    const copy = draco.HEAPU8.slice(address, address + size);
    draco._free(address);
    return new ARRAYS[type](copy.buffer);
  };
  const mesh = decode();
  // Draco divides an attribute's range into 2^bits − 1 steps, and tells both only if asked not to undo that.
  for (const type of [draco.POSITION, draco.GENERIC]) decoder.SkipAttributeTransform(type);
  const quantized = decode();
  const attributes = wanted.map(({ id, componentType }) => {
    const attribute = decoder.GetAttributeByUniqueId(mesh, id);
    if (attribute.num_components() === 0) throw new Error("An attribute is missing.");
    const values = copyOut(componentType, mesh.num_points() * attribute.num_components(), (size, at) =>
      decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, draco[DATA_TYPES[componentType]], size, at),
    );
    const isQuantized = transform.InitFromAttribute(decoder.GetAttributeByUniqueId(quantized, id));
    return { values, step: isQuantized ? transform.range() / (2 ** transform.quantization_bits() - 1) : 0 };
  });
  const corners = copyOut(5125, 3 * mesh.num_faces(), (size, at) => decoder.GetTrianglesUInt32Array(mesh, size, at));
  for (const made of [mesh, quantized, transform, decoder]) draco.destroy(made);
  return { corners, attributes };
}
