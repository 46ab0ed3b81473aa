// The numbers of a glTF's accessors, decoded by glTF-Transform.
import { type Accessor, Logger, type PlatformIO, WebIO } from "@gltf-transform/core";
import { refuse } from "../../../issues/refusal.js";
import { COMPONENTS, DRACO, type Extract, MESHOPT } from "./extract.js";
import { type GltfJson, invalid } from "./schema.js";

type Shape = keyof typeof COMPONENTS;

/** The integer that stands for 1 in a normalised accessor. */
const ONE: Record<number, number | undefined> = { 5120: 127, 5121: 255, 5122: 32767, 5123: 65535 };
const UNSIGNED = [5121, 5123, 5125];

/** The decoders are loaded only for a file that needs them. */
async function readerFor({ extensions }: Extract): Promise<PlatformIO> {
  const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT));
  if (extensions.size === 0) return io;
  const { EXTMeshoptCompression, KHRDracoMeshCompression } = await import("@gltf-transform/extensions");
  if (extensions.has(MESHOPT)) {
    const { MeshoptDecoder } = await import("meshoptimizer/decoder");
    await MeshoptDecoder.ready;
    io.registerExtensions([EXTMeshoptCompression]).registerDependencies({ "meshopt.decoder": MeshoptDecoder });
  }
  if (extensions.has(DRACO)) {
    // A module of its own for each file, as bad data can leave one unusable.
    const decoder = await (await import("draco3dgltf")).default.createDecoderModule();
    io.registerExtensions([KHRDracoMeshCompression]).registerDependencies({ "draco3d.decoder": decoder });
  }
  return io;
}

export class Accessors {
  readonly #floats = new Map<number, Float32Array>();

  private constructor(
    private readonly json: GltfJson,
    private readonly indexOf: ReadonlyMap<number, number>,
    private readonly decoded: readonly Accessor[],
  ) {}

  static async decode(json: GltfJson, extract: Extract): Promise<Accessors> {
    const io = await readerFor(extract);
    const document = await io.readJSON(extract.toDocument()).catch((error: unknown) => {
      if (extract.extensions.size === 0) throw error;
      return refuse("MALFORMED_BODY", `The glTF's ${[...extract.extensions].join(" or ")} data cannot be decoded.`);
    });
    return new Accessors(json, extract.accessorIndex, document.getRoot().listAccessors());
  }

  #array(index: number, shape: Shape, role: string): ArrayLike<number> {
    const { type } = this.json.get("accessors", index);
    if (type !== shape) invalid(`/accessors/${index}/type`, `expected ${shape} for ${role}, got ${type}`);
    const array = this.decoded[this.indexOf.get(index) as number].getArray() ?? [];
    if (array.length % COMPONENTS[shape] !== 0) invalid(`/accessors/${index}`, `its data is not of the type ${type}`);
    return array;
  }

  /** Shared between callers: copy before changing it. */
  floats(index: number, shape: Shape, role: string): Float32Array {
    const array = this.#array(index, shape, role);
    const known = this.#floats.get(index);
    if (known) return known;
    const { normalized, componentType } = this.json.get("accessors", index);
    const one = normalized ? ONE[componentType] : undefined;
    const floats = array instanceof Float32Array ? array : Float32Array.from(array);
    for (let i = 0; i < floats.length; i++) {
      if (one) floats[i] = Math.max(floats[i] / one, -1);
      if (Number.isFinite(floats[i])) continue;
      const message = `The glTF's accessor ${index}, ${role}, holds ${floats[i]} in element ${Math.floor(i / COMPONENTS[shape])}.`;
      refuse("NON_FINITE", message, { pointer: `/accessors/${index}` });
    }
    this.#floats.set(index, floats);
    return floats;
  }

  indices(index: number, shape: Shape, role: string): ArrayLike<number> {
    if (!UNSIGNED.includes(this.json.get("accessors", index).componentType)) {
      invalid(`/accessors/${index}/componentType`, `expected unsigned integers for ${role}`);
    }
    return this.#array(index, shape, role);
  }
}
