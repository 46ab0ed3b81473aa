// How coarsely Draco and meshopt's filters stored an accessor. Both decode to values that no longer show it.
import type { Attribute, Decoder, DecoderModule } from "draco3dgltf";
import type { MeshoptDecoder } from "meshoptimizer/decoder";
import type { DracoPrimitive, FilteredAccessor } from "./subset.js";

/** What the decoder has beyond its published types. */
interface DracoModule extends DecoderModule {
  AttributeQuantizationTransform: new () => {
    InitFromAttribute(attribute: Attribute): boolean;
    quantization_bits(): number;
    range(): number;
  };
}
type SkippingDecoder = Decoder & { SkipAttributeTransform(type: unknown): void };

/** Draco divides an attribute's range into 2^bits − 1 steps, and tells both if asked not to undo that. */
export function dracoSteps({ bytes, attributes }: DracoPrimitive, module: DecoderModule): [number, number][] {
  const draco = module as DracoModule;
  const decoder = new draco.Decoder() as SkippingDecoder;
  const [buffer, mesh] = [new draco.DecoderBuffer(), new draco.Mesh()];
  const transform = new draco.AttributeQuantizationTransform();
  for (const type of [draco.POSITION, draco.GENERIC]) decoder.SkipAttributeTransform(type);
  buffer.Init(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length), bytes.length);
  const isDecoded = decoder.DecodeBufferToMesh(buffer, mesh).ok();
  const steps = attributes.map(({ accessor, id }): [number, number] => {
    const isQuantized = isDecoded && transform.InitFromAttribute(decoder.GetAttributeByUniqueId(mesh, id));
    return [accessor, isQuantized ? transform.range() / (2 ** transform.quantization_bits() - 1) : 0];
  });
  for (const made of [transform, mesh, buffer, decoder]) draco.destroy(made);
  return steps;
}

/** A filtered number is a 24-bit integer under an 8-bit exponent of two. Zeros are exact at any exponent. */
function exponentialStep(words: Int32Array): number {
  let exponent = -Infinity;
  for (const word of words) if (word << 8 !== 0) exponent = Math.max(exponent, word >> 24);
  return 2 ** exponent;
}

/** A filtered quaternion's fourth short holds the integer that stands for 1/√2, apart from its lowest two bits. */
function quaternionStep(shorts: Int16Array): number {
  let coarsest = 0;
  for (let at = 3; at < shorts.length; at += 4) coarsest = Math.max(coarsest, Math.SQRT1_2 / (shorts[at] | 3));
  return coarsest;
}

export function meshoptSteps(
  accessors: readonly FilteredAccessor[],
  decoder: typeof MeshoptDecoder,
): [number, number][] {
  const unfiltered = new Map<Uint8Array, ArrayBuffer>();
  return accessors.map(({ accessor, bytes, packed: { count, byteStride, mode, filter }, start, end }) => {
    let view = unfiltered.get(bytes);
    if (!view) {
      view = new ArrayBuffer(count * byteStride);
      decoder.decodeGltfBuffer(new Uint8Array(view), count, byteStride, bytes, mode);
      unfiltered.set(bytes, view);
    }
    const step =
      filter === "QUATERNION"
        ? quaternionStep(new Int16Array(view).subarray(start / 2, end / 2))
        : exponentialStep(new Int32Array(view).subarray(start / 4, end / 4));
    return [accessor, step];
  });
}
