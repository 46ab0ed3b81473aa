import { quoteAll } from "../../../core/issues/wording.js";
import type { Mesh, ShapeKey } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { CauseDetector } from "../detector.js";
import type { ExportedFile } from "../export/exported-file.js";
import { type Mistake, naming, withFix } from "../mistakes/mistake.js";

const editKeys =
  (edit: (key: ShapeKey) => Partial<ShapeKey>) =>
  (rig: Rig): Rig => ({
    ...rig,
    meshes: rig.meshes.map((mesh) => ({ ...mesh, shapeKeys: mesh.shapeKeys.map((key) => ({ ...key, ...edit(key) })) })),
  });

const frozen: Mistake = {
  rare: true,
  channels({ rig, state }) {
    for (const { shapeKeys } of rig.meshes)
      for (const { slot } of shapeKeys) state.channels[slot] = rig.baseChannels.channels[slot];
  },
  describe: naming("meshes", "The shape keys kept their own values, and their curves were left out."),
};

const unmasked = withFix(
  {
    rare: true,
    rig: editKeys(() => ({ group: NONE })),
    describe: naming("meshes", "The shape keys were applied without their vertex groups."),
  },
  "A morph target has no vertex group. Set the key to 1, use New Shape from Mix, and animate the new key in its place.",
);

function fixOf(file: ExportedFile, meshes: readonly Mesh[]): string {
  const hasModifiers = ({ index }: Mesh): boolean =>
    !!file.pairing.original.meshes[index].entry.stack?.modifiers.length;
  return meshes.some(hasModifiers)
    ? "Blender's exporters drop a mesh's shape keys when they apply its modifiers. Apply the modifiers to each shape key in Blender, or remove them."
    : "Export the mesh with its shape keys, and check that no later step removes them.";
}

/** Of an export, only the shape keys that it lacks can have been left out. */
function leftOut(rig: Rig, file: ExportedFile | undefined): Mistake[] {
  const exported = new Set(file?.pairing.shapeKeys.flatMap(({ key, target }) => (target ? key.slot : [])));
  const lostBy = ({ shapeKeys }: Mesh): ShapeKey[] => shapeKeys.slice(1).filter(({ slot }) => !exported.has(slot));
  if (!rig.meshes.some((mesh) => lostBy(mesh).length > 0)) return [];
  const describe: Mistake["describe"] = (affected) => {
    const meshes = rig.meshes.filter(({ name }) => affected.meshes.includes(name));
    const keys = [...new Set(meshes.flatMap(lostBy).map(({ name }) => name))];
    const named = naming("meshes", `The shape keys ${quoteAll(keys, 5)} were left out.`, { shape_keys: keys });
    return { ...named(affected), fix: file && fixOf(file, meshes) };
  };
  return [{ rig: editKeys(({ slot }) => (exported.has(slot) ? {} : { muted: true })), describe }];
}

export const shapeKeysIgnored: CauseDetector = {
  code: "SHAPE_KEYS_IGNORED",
  propose: ({ rig, problem: { file } }) =>
    rig.meshes.some(({ shapeKeys }) => shapeKeys.length > 1) ? [...leftOut(rig, file), frozen, unmasked] : [],
};
