// Rewrites what a file holds through an extension in the core of glTF, where a repair or the engine needs that.

import type { GLTF } from "@gltf-transform/core";
import type { EngineProfile } from "../../../../schemas/targets.js";
import { COMPONENTS, DRACO } from "../../../assets/formats/gltf/read/schema.js";
import type { GltfFile } from "./gltf-file.js";
import {
  accessorReferences,
  dracoOf,
  type IndexField,
  MESHOPT_EXTENSIONS,
  referencesIn,
  viewReferences,
} from "./references.js";

const [QUANTIZATION, POINTER] = ["KHR_mesh_quantization", "KHR_animation_pointer"];
const FLOAT = 5126;

/** Babylon.js and Unity read only the attributes within Draco's data, so new ones cannot stand beside it. */
function hasAttributesOutside(primitive: GLTF.IMeshPrimitive): boolean {
  return Object.keys(primitive.attributes).some((semantic) => dracoOf(primitive)?.attributes[semantic] === undefined);
}

const withinDraco = (primitive: GLTF.IMeshPrimitive): IndexField[] => [
  ...Object.keys(dracoOf(primitive)?.attributes ?? {}).map((key): IndexField => [primitive.attributes, key]),
  ...referencesIn(primitive, "indices"),
];

const hasMeshopt = (entry?: GLTF.IProperty): boolean => MESHOPT_EXTENSIONS.some((name) => entry?.extensions?.[name]);

/** Points each reference at a plain copy of its accessor. `primitives` are the Draco primitives that hold some. */
async function writePlain(file: GltfFile, primitives: GLTF.IMeshPrimitive[], others: IndexField[]): Promise<void> {
  const accessors = await file.decode(primitives);
  const copyOf = (index: number, key: string): number => {
    const type = file.json.accessors[index].type as "VEC4";
    const use = key === "indices" ? key : /^[A-Z_]/.test(key) ? "vertices" : undefined;
    const whole =
      key === "indices" || key.startsWith("JOINTS_")
        ? Uint32Array.from(accessors.indices(index, type, key))
        : undefined;
    const values = whole?.every((each) => each < 0xffff)
      ? new Uint16Array(whole)
      : (whole ?? accessors.floats(index, type, key));
    return file.addAccessor((out) =>
      out.add(values, COMPONENTS[type], use, { withRange: key === "POSITION" || key === "input" }),
    );
  };
  const copies = new Map<number, number>();
  for (const [holder, key] of [...primitives.flatMap(withinDraco), ...others]) {
    copies.set(holder[key], copies.get(holder[key]) ?? copyOf(holder[key], key));
    holder[key] = copies.get(holder[key]) as number;
  }
  for (const primitive of primitives) {
    delete primitive.extensions?.[DRACO];
    if (Object.keys(primitive.extensions ?? {}).length === 0) delete primitive.extensions;
  }
}

/** Does without the extensions that the engine lacks, and without Draco where attributes lie outside it. False if nothing changed. */
export async function decompress(file: GltfFile, { lacksExtension }: EngineProfile): Promise<boolean> {
  const { json } = file;
  const lacked = new Set(json.extensionsUsed?.filter((name) => lacksExtension?.test(name)));
  const packed = json.meshes.flatMap(({ primitives }) => primitives).filter(dracoOf);
  const primitives = packed.filter((primitive) => lacked.has(DRACO) || hasAttributesOutside(primitive));
  const isWithinDraco = new Set(primitives.flatMap(withinDraco).map(([holder, key]) => holder[key]));
  const lacksMeshopt = MESHOPT_EXTENSIONS.some((name) => lacked.has(name));
  const others = accessorReferences(json).filter(([holder, key]) => {
    const accessor = json.accessors[holder[key]];
    if (isWithinDraco.has(holder[key])) return false;
    const views = viewReferences({ accessors: [accessor] }).map(([each, view]) => json.bufferViews[each[view]]);
    const isQuantized = /^(POSITION|NORMAL|TANGENT|TEXCOORD_)/.test(key) && accessor.componentType !== FLOAT;
    return (lacked.has(QUANTIZATION) && isQuantized) || (lacksMeshopt && views.some(hasMeshopt));
  });
  if (primitives.length + others.length > 0) await writePlain(file, primitives, others);

  const channels = lacked.has(POINTER) ? json.animations.flatMap((animation) => animation.channels) : [];
  for (const channel of channels) {
    const { pointer = "" } = (channel.target.extensions?.[POINTER] ?? {}) as { pointer?: string };
    const [, node, path] = /^\/nodes\/(\d+)\/(translation|rotation|scale|weights)$/.exec(pointer) ?? [];
    if (path) channel.target = { node: Number(node), path: path as GLTF.AnimationChannelTargetPath };
  }

  // Measuring the file drops the buffer views that nothing uses any longer.
  file.size();
  const gone = [
    ...(primitives.length > 0 && primitives.length === packed.length ? [DRACO] : []),
    ...(json.bufferViews.some(hasMeshopt) ? [] : MESHOPT_EXTENSIONS.filter((name) => lacked.has(name))),
    ...(lacked.has(QUANTIZATION) ? [QUANTIZATION] : []),
    ...(lacked.has(POINTER) && channels.every(({ target }) => target.node !== undefined) ? [POINTER] : []),
  ];
  // A buffer that only stands for meshopt's decoded data comes last, and no view uses it now.
  while (lacksMeshopt && !json.bufferViews.some(hasMeshopt) && hasMeshopt(json.buffers.at(-1))) json.buffers.pop();
  for (const list of gone.length > 0 ? (["extensionsUsed", "extensionsRequired"] as const) : []) {
    const kept = json[list]?.filter((name) => !gone.includes(name));
    json[list] = kept?.length ? kept : undefined;
  }
  return gone.length + primitives.length + others.length > 0;
}
