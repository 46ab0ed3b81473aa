// The parts of glTF's JSON that a rig is made from. Each entry is checked when it is first used.
import { z } from "zod";
import { refuse } from "../../../../core/issues/refusal.js";
import { counted, pointerTo } from "../../../../core/issues/wording.js";
import { isRecord } from "../../../document/read/reading.js";

export const DRACO = "KHR_draco_mesh_compression";
export const COMPONENTS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 } as const;
/** By `componentType`. */
export const ARRAYS = {
  5120: Int8Array,
  5121: Uint8Array,
  5122: Int16Array,
  5123: Uint16Array,
  5125: Uint32Array,
  5126: Float32Array,
};
export type Components = InstanceType<(typeof ARRAYS)[keyof typeof ARRAYS]>;

const whole = z.int().min(0);
const offset = whole.default(0);
const name = z.string().nullish();
const float = z.number().min(-3.4e38).max(3.4e38);

/** A list whose items are checked one by one later, so that a million bad ones make one issue. */
const list = z.custom<unknown[]>(Array.isArray, "expected an array");
const listOf = <Item>(item: z.ZodType<Item>, what: string): z.ZodType<Item[]> =>
  z.custom<Item[]>(
    (value) => Array.isArray(value) && value.every((each) => item.safeParse(each).success),
    `expected an array of ${what}`,
  );
const floats = (length: number): z.ZodType<number[]> =>
  listOf(float, "finite numbers").refine((value) => value.length === length, `expected ${length} numbers`);
const indices = listOf(whole, "indices");
const indexMap = z.custom<Record<string, number | undefined>>(
  (value) => isRecord(value) && Object.values(value).every((each) => whole.safeParse(each).success),
  "expected an object of indices",
);

const meshoptSchema = z.object({
  buffer: whole,
  byteOffset: offset,
  byteLength: whole,
  byteStride: z.int().min(1).max(256),
  count: whole,
  mode: z.enum(["ATTRIBUTES", "TRIANGLES", "INDICES"]),
  filter: z.enum(["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]).default("NONE"),
});
export type Meshopt = z.output<typeof meshoptSchema>;

export const primitiveSchema = z.object({
  attributes: indexMap,
  indices: whole.optional(),
  material: whole.optional(),
  mode: z.int().min(0).max(6).default(4),
  targets: listOf(indexMap, "objects of indices").default([]),
  extensions: z
    .object({ KHR_draco_mesh_compression: z.object({ bufferView: whole, attributes: indexMap }).optional() })
    .optional(),
});
export type Primitive = z.output<typeof primitiveSchema>;

export const channelSchema = z.object({
  sampler: whole,
  target: z.object({
    node: whole.optional(),
    path: z.string(),
    extensions: z.object({ KHR_animation_pointer: z.object({ pointer: z.string() }).optional() }).optional(),
  }),
});

const textureTransformSchema = z.object({ offset: floats(2), scale: floats(2), rotation: float, texCoord: whole });

export const textureInfoSchema = z.object({
  texCoord: offset,
  extensions: z.object({ KHR_texture_transform: textureTransformSchema.partial().optional() }).optional(),
});

export const samplerSchema = z.object({
  input: whole,
  output: whole,
  interpolation: z.enum(["LINEAR", "STEP", "CUBICSPLINE"]).default("LINEAR"),
});

const ENTRIES = {
  buffers: z.object({ uri: z.string().optional(), byteLength: whole }),
  bufferViews: z.object({
    buffer: whole,
    byteOffset: offset,
    byteLength: whole,
    byteStride: z.int().min(0).max(252).optional(),
    extensions: z
      .object({ EXT_meshopt_compression: meshoptSchema, KHR_meshopt_compression: meshoptSchema })
      .partial()
      .optional(),
  }),
  accessors: z.object({
    bufferView: whole.optional(),
    byteOffset: offset,
    componentType: z.literal([5120, 5121, 5122, 5123, 5125, 5126]),
    normalized: z.boolean().default(false),
    count: whole,
    type: z.enum(["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"]),
    sparse: z
      .object({
        count: whole,
        indices: z.object({ bufferView: whole, byteOffset: offset, componentType: z.literal([5121, 5123, 5125]) }),
        values: z.object({ bufferView: whole, byteOffset: offset }),
      })
      .optional(),
  }),
  materials: z.looseObject({ name }),
  meshes: z.object({
    name,
    primitives: list,
    weights: listOf(float, "finite numbers").optional(),
    extras: z
      .object({ targetNames: listOf(z.string(), "names") })
      .optional()
      .catch(undefined),
  }),
  nodes: z.object({
    name,
    children: indices.default([]),
    matrix: floats(16).optional(),
    translation: floats(3).optional(),
    rotation: floats(4).optional(),
    scale: floats(3).optional(),
    mesh: whole.optional(),
    skin: whole.optional(),
    weights: listOf(float, "finite numbers").optional(),
    extensions: z
      .object({
        EXT_mesh_gpu_instancing: z.object({ attributes: indexMap }),
        KHR_node_visibility: z.object({ visible: z.boolean().default(true) }),
      })
      .partial()
      .optional(),
  }),
  scenes: z.object({ nodes: indices.default([]) }),
  skins: z.object({ joints: indices, inverseBindMatrices: whole.optional() }),
  animations: z.object({ name, channels: list, samplers: list }),
};
type Kind = keyof typeof ENTRIES;
export type Entry<Of extends Kind> = z.output<(typeof ENTRIES)[Of]>;

const rootSchema = z.looseObject({
  asset: z.object({
    version: z.string().regex(/^2\.\d+$/, 'expected "2.0"'),
    minVersion: z
      .string()
      .regex(/^\d+\.\d+$/, 'expected a version such as "2.0"')
      .optional(),
    generator: z.string().optional().catch(undefined),
  }),
  scene: whole.optional(),
  extensionsUsed: listOf(z.string(), "names").default([]),
  extensionsRequired: listOf(z.string(), "names").default([]),
});

/** Refuses the file for what stands at a JSON pointer. */
export const invalid = (pointer: string, cause: string): never =>
  refuse("INVALID_FIELD", `The glTF's ${pointer || "JSON"}: ${cause}.`, { pointer });

export function checked<Value>(schema: z.ZodType<Value>, value: unknown, pointer: string): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  return invalid(pointer + pointerTo(path), message.replace(/^[^:]*: (?=expected)/, ""));
}

export class GltfJson {
  readonly root: z.output<typeof rootSchema>;
  readonly #entries = new Map<string, unknown>();

  constructor(json: unknown) {
    this.root = checked(rootSchema, json, "");
  }

  #list(kind: Kind): unknown[] {
    const entries = this.root[kind] ?? [];
    return Array.isArray(entries) ? entries : invalid(`/${kind}`, "expected an array");
  }

  count(kind: Kind): number {
    return this.#list(kind).length;
  }

  /** `from` points at what holds the index. */
  get<Of extends Kind>(kind: Of, index: number, from = ""): Entry<Of> {
    const pointer = `/${kind}/${index}`;
    if (!this.#entries.has(pointer)) {
      const entries = this.#list(kind);
      if (index >= entries.length) {
        invalid(from, `there is no ${pointer}; the list has ${counted(entries.length, "entry", "entries")}`);
      }
      this.#entries.set(pointer, checked<unknown>(ENTRIES[kind], entries[index], pointer));
    }
    return this.#entries.get(pointer) as Entry<Of>;
  }

  /** Whether any entry has one of the extensions. The entries are not checked for this. */
  hasExtension(kind: Kind, names: readonly string[]): boolean {
    return this.#list(kind).some((entry) => names.some((name) => name in Object(Object(entry).extensions)));
  }

  all<Of extends Kind>(kind: Of): Entry<Of>[] {
    return this.#list(kind).map((_, index) => this.get(kind, index));
  }
}
