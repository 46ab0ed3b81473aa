// Writes compressed data out as plain accessors, where a repair or the engine needs that.

import type { GLTF } from "@gltf-transform/core";
import type { EngineProfile } from "../../../../schemas/targets.js";
import { checked, primitiveSchema } from "../../../assets/formats/gltf/read/schema.js";
import { COMPONENTS, DRACO } from "../../../assets/formats/gltf/read/subset.js";
import type { GltfFile } from "./gltf-file.js";
import { dracoOf } from "./references.js";

/** Babylon.js and Unity read only the attributes within Draco's data, so new ones cannot stand beside it. */
function hasAttributesOutside(primitive: GLTF.IMeshPrimitive): boolean {
  return Object.keys(primitive.attributes).some((semantic) => dracoOf(primitive)?.attributes[semantic] === undefined);
}

/** Decodes each Draco primitive that has attributes outside its data, or every one if the engine lacks Draco. False if there was none. */
export async function decompress(file: GltfFile, { lacksExtension }: EngineProfile): Promise<boolean> {
  const { json } = file;
  const packed = json.meshes.flatMap(({ primitives }) => primitives).filter(dracoOf);
  const chosen = packed.filter((primitive) => lacksExtension?.test(DRACO) || hasAttributesOutside(primitive));
  if (chosen.length === 0) return false;
  const accessors = await file.decode((subset) => {
    for (const primitive of chosen)
      subset.addDraco(checked(primitiveSchema, primitive, "/meshes"), Object.keys(primitive.attributes), "/meshes");
  });
  for (const primitive of chosen) {
    for (const semantic of Object.keys(dracoOf(primitive)?.attributes ?? {})) {
      const index = primitive.attributes[semantic];
      const type = json.accessors[index].type as "VEC4";
      const values = semantic.startsWith("JOINTS_")
        ? Uint16Array.from(accessors.indices(index, type, semantic))
        : accessors.floats(index, type, semantic);
      const traits = { withRange: semantic === "POSITION" };
      primitive.attributes[semantic] = file.addAccessor((out) => out.add(values, COMPONENTS[type], "vertices", traits));
    }
    if (primitive.indices !== undefined) {
      const indices = Uint32Array.from(accessors.indices(primitive.indices, "SCALAR", "indices"));
      const narrowest = indices.every((index) => index < 0xffff) ? new Uint16Array(indices) : indices;
      primitive.indices = file.addAccessor((out) => out.add(narrowest, 1, "indices"));
    }
    delete primitive.extensions?.[DRACO];
    if (Object.keys(primitive.extensions ?? {}).length === 0) delete primitive.extensions;
  }
  for (const list of chosen.length === packed.length ? (["extensionsUsed", "extensionsRequired"] as const) : []) {
    const others = json[list]?.filter((name) => name !== DRACO);
    json[list] = others?.length ? others : undefined;
  }
  return true;
}
