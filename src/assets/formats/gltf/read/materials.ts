// What a mesh needs to know of its materials: whether they have textures, and how those move the texture coordinates.

import { pointerTo } from "../../../../core/issues/wording.js";
import { isRecord } from "../../../document/read/reading.js";
import { checked, type GltfJson, textureInfoSchema } from "./schema.js";

/** Every property whose name ends in "Texture", in the core or in an extension, with its JSON pointer. */
function* texturesIn(value: unknown, pointer: string, depth = 0): Generator<[unknown, string]> {
  if (!isRecord(value) || depth > 2) return;
  for (const [key, child] of Object.entries(value)) {
    if (key.endsWith("Texture") && isRecord(child)) yield [child, pointer + pointerTo([key])];
    else if (key !== "extras") yield* texturesIn(child, pointer + pointerTo([key]), depth + 1);
  }
}

function texturesOf(json: GltfJson, material: number | undefined): [unknown, string][] {
  if (material === undefined) return [];
  return [...texturesIn(json.get("materials", material, "/meshes"), `/materials/${material}`)];
}

export const hasTextures = (json: GltfJson, material: number | undefined): boolean =>
  texturesOf(json, material).length > 0;

/** The rows of a 2 × 3 matrix. */
export type UvTransform = readonly [number, number, number, number, number, number];

/** KHR_texture_transform for TEXCOORD_0. A mesh has one set of coordinates, so the base colour's transform wins. */
export function uvTransformOf(json: GltfJson, material: number | undefined): UvTransform {
  const isBaseColor = (pointer: string): number => Number(pointer.endsWith("/baseColorTexture"));
  const texture = texturesOf(json, material)
    .sort(([, a], [, b]) => isBaseColor(b) - isBaseColor(a))
    .map(([value, pointer]) => checked(textureInfoSchema, value, pointer))
    .find(({ texCoord, extensions }) => (extensions?.KHR_texture_transform?.texCoord ?? texCoord) === 0);
  const { offset = [0, 0], scale = [1, 1], rotation = 0 } = texture?.extensions?.KHR_texture_transform ?? {};
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  return [cos * scale[0], sin * scale[1], offset[0], -sin * scale[0], cos * scale[1], offset[1]];
}
