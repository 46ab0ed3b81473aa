// The numbers of a glTF's accessors, decoded by glTF-Transform.
import { type Accessor, Logger, type PlatformIO, WebIO } from "@gltf-transform/core";
import type { DecoderModule } from "draco3dgltf";
import type { MeshoptDecoder } from "meshoptimizer/decoder";
import { refuse } from "../../../../core/issues/refusal.js";
import { reserveMemory } from "../../../../core/model/memory.js";
import { dracoSteps, meshoptSteps } from "./compression-steps.js";
import { type GltfJson, invalid } from "./schema.js";
import { COMPONENTS, DRACO, MESHOPT, type Subset } from "./subset.js";

type Shape = keyof typeof COMPONENTS;

/** The integer that stands for 1 in a normalised accessor. */
const ONE: Record<number, number | undefined> = { 5120: 127, 5121: 255, 5122: 32767, 5123: 65535 };
const FLOAT = 5126;
const UNSIGNED = [5121, 5123, 5125];

interface Decoders {
  readonly io: PlatformIO;
  meshopt?: typeof MeshoptDecoder;
  draco?: DecoderModule;
}

/** The decoders are loaded only for a file that needs them. */
async function decodersFor({ extensions }: Subset): Promise<Decoders> {
  const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT));
  const decoders: Decoders = { io };
  if (extensions.size === 0) return decoders;
  const { EXTMeshoptCompression, KHRDracoMeshCompression } = await import("@gltf-transform/extensions");
  if (extensions.has(MESHOPT)) {
    decoders.meshopt = (await import("meshoptimizer/decoder")).MeshoptDecoder;
    await decoders.meshopt.ready;
    io.registerExtensions([EXTMeshoptCompression]).registerDependencies({ "meshopt.decoder": decoders.meshopt });
  }
  if (extensions.has(DRACO)) {
    // Each file gets a module of its own, as bad data can leave one unusable.
    decoders.draco = await (await import("draco3dgltf")).default.createDecoderModule();
    io.registerExtensions([KHRDracoMeshCompression]).registerDependencies({ "draco3d.decoder": decoders.draco });
  }
  return decoders;
}

export class Accessors {
  readonly #floats = new Map<number, Float32Array>();

  private constructor(
    private readonly json: GltfJson,
    private readonly subset: Pick<Subset, "accessorIndex" | "sparseParts" | "plain">,
    private readonly decoded: readonly Accessor[],
    private readonly compressionSteps: ReadonlyMap<number, number>,
  ) {}

  static async decode(json: GltfJson, subset: Subset): Promise<Accessors> {
    // The numbers are held as decoded, as floats, in the document and in the rig.
    reserveMemory("Decompressing", 4 * subset.decodedBytes);
    const { io, meshopt, draco } = await decodersFor(subset);
    const document = await io.readJSON(subset.toDocument()).catch((error: unknown) => {
      if (subset.extensions.size === 0) throw error;
      return refuse("MALFORMED_BODY", `The glTF's ${[...subset.extensions].join(" or ")} data cannot be decoded.`);
    });
    const steps = new Map([
      ...(meshopt ? meshoptSteps(subset.filtered, meshopt) : []),
      ...(draco ? subset.dracoPrimitives.flatMap((primitive) => dracoSteps(primitive, draco)) : []),
    ]);
    return new Accessors(json, subset, document.getRoot().listAccessors(), steps);
  }

  /** The distance between neighbouring values that the accessor could have held. It is 0 for plain floats. */
  step(index: number): number {
    const { normalized, componentType } = this.json.get("accessors", index);
    const ofType = componentType === FLOAT ? 0 : 1 / ((normalized && ONE[componentType]) || 1);
    return Math.max(ofType, this.compressionSteps.get(index) ?? 0);
  }

  #array(index: number, shape: Shape, role: string, decoded = this.subset.accessorIndex.get(index)): ArrayLike<number> {
    const { type } = this.json.get("accessors", index);
    if (type !== shape) invalid(`/accessors/${index}/type`, `expected ${shape} for ${role}, got ${type}`);
    const array = (decoded === undefined ? this.subset.plain.get(index) : this.decoded[decoded].getArray()) ?? [];
    if (array.length % COMPONENTS[shape] !== 0) invalid(`/accessors/${index}`, `its data is not of the type ${type}`);
    return array;
  }

  /** Shared between callers: copy before changing it. */
  floats(index: number, shape: Shape, role: string): Float32Array {
    const array = this.#array(index, shape, role);
    const floats = this.#floats.get(index) ?? this.#toFloats(array, index, shape, role);
    this.#floats.set(index, floats);
    return floats;
  }

  /** Its offsets, with the rising indices of their vertices if it is sparse. */
  morphTarget(index: number): { vertices?: ArrayLike<number>; vectors: Float32Array } {
    const role = "a morph target";
    const [indices, values] = this.subset.sparseParts.get(index) ?? [];
    if (indices === undefined) return { vectors: this.floats(index, "VEC3", role) };
    const vertices: ArrayLike<number> = this.decoded[indices].getArray() ?? [];
    const { count } = this.json.get("accessors", index);
    for (let at = 0; at < vertices.length; at++) {
      if (vertices[at] >= (vertices[at + 1] ?? count))
        invalid(`/accessors/${index}/sparse/indices`, `they must rise, and stay below ${count}`);
    }
    const vectors = this.#toFloats(this.#array(index, "VEC3", role, values), index, "VEC3", role);
    return { vertices, vectors };
  }

  #toFloats(array: ArrayLike<number>, index: number, shape: Shape, role: string): Float32Array {
    const { normalized, componentType } = this.json.get("accessors", index);
    const one = normalized ? ONE[componentType] : undefined;
    const floats = array instanceof Float32Array ? array : Float32Array.from(array);
    for (let i = 0; i < floats.length; i++) {
      if (one) floats[i] = Math.max(floats[i] / one, -1);
      if (Number.isFinite(floats[i])) continue;
      const message = `The glTF's accessor ${index}, ${role}, holds ${floats[i]} in element ${Math.floor(i / COMPONENTS[shape])}.`;
      refuse("NON_FINITE", message, { pointer: `/accessors/${index}` });
    }
    return floats;
  }

  indices(index: number, shape: Shape, role: string): ArrayLike<number> {
    if (!UNSIGNED.includes(this.json.get("accessors", index).componentType)) {
      invalid(`/accessors/${index}/componentType`, `expected unsigned integers for ${role}`);
    }
    return this.#array(index, shape, role);
  }
}
