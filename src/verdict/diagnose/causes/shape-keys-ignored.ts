import { quoteAll } from "../../../core/issues/wording.js";
import type { ShapeKey } from "../../../core/model/mesh.js";
import type { Rig } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { CauseDetector } from "../detector.js";
import { type Mistake, naming, withFix } from "../mistakes/mistake.js";

export const editKeys =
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

export const unmasked = withFix(
  {
    rare: true,
    rig: editKeys(() => ({ group: NONE })),
    describe: naming("meshes", "The shape keys were applied without their vertex groups."),
  },
  "A morph target has no vertex group. Set the key to 1, use New Shape from Mix, and animate the new key in its place.",
);

function leftOut({ meshes }: Rig): Mistake {
  const describe: Mistake["describe"] = (affected) => {
    const shown = meshes.filter(({ name }) => affected.meshes.includes(name));
    const keys = [...new Set(shown.flatMap(({ shapeKeys }) => shapeKeys.slice(1).map(({ name }) => name)))];
    return naming("meshes", `The shape keys ${quoteAll(keys, 5)} were left out.`, { shape_keys: keys })(affected);
  };
  return { rig: editKeys(() => ({ muted: true })), describe };
}

export const shapeKeysIgnored: CauseDetector = {
  code: "SHAPE_KEYS_IGNORED",
  propose: ({ rig }) =>
    rig.meshes.some(({ shapeKeys }) => shapeKeys.length > 1) ? [leftOut(rig), frozen, unmasked] : [],
};
