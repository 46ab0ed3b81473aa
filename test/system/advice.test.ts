// A fix is only worth giving if it works. Each scene follows the words beside it in Blender, and exports again.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { BLENDERS, repositoryPath, runBlender, scratchFolder } from "../support/blender.js";

const ADVICE: [scene: string, code: string | RegExp, words: string][] = [
  ["many_weights", "INFLUENCES_TRUNCATED", "Limit Total, then Normalize All"],
  ["preserve_volume", "PRESERVE_VOLUME_IGNORED", "Turn off Preserve Volume"],
  ["bendy_bones", "BBONES_IGNORED", "Segments to 1"],
  ["thinned_keys", "KEYS_THINNED", "Simplify must be 0"],
  ["coarse_sampling", "KEYS_THINNED", "Sampling Rate to 1"],
  ["unapplied_mirror", "MODIFIERS_NOT_APPLIED", "Turn on the exporter's Apply Modifiers"],
  ["mirror_beside_shape_keys", "MODIFIERS_NOT_APPLIED", 'Apply "Mirror" in the Modifiers tab'],
  ["modifier_after_the_armature", "MODIFIERS_NOT_APPLIED", 'Move "Subdivision" above the Armature modifier'],
  ["disabled_mesh", "MODIFIERS_NOT_APPLIED", "Visibility > Viewports"],
  ["shape_keys_dropped", "SHAPE_KEYS_IGNORED", "with its shape keys"],
  ["stretched_parent", "SHEAR_LOST", "evenly"],
  ["rest_position", /./, "Choose Pose Position"],
  ["no_slot", "ACTION_MISSING", "Choose its slot"],
  ["curve_of_a_deleted_bone", "ACTION_MISSING", 'curves for "Gone"'],
  ["unkeyed_channels", "UNKEYED_CHANNELS_DIFFER", "Key these channels in every action"],
  ["unsampled_constraint", /./, "Sampling Animations"],
  ["text", /./, "Object > Convert > Mesh"],
];

// The advice is in the words of today's Blender, which CI names last.
test("following the fix of each common cause makes the export pass", async () => {
  const folder = scratchFolder();
  await runBlender(repositoryPath("test/blender/advice.py"), [folder], { blender: BLENDERS.at(-1) });
  const judge = (name: string) => {
    const exported = ["glb", "fbx"].map((kind) => join(folder, `${name}.${kind}`)).find(existsSync) as string;
    return verify(readFileSync(join(folder, `${name}.json`)), { export: readFileSync(exported) });
  };
  for (const [scene, code, words] of ADVICE) {
    const [before, after] = [await judge(`${scene}.before`), await judge(`${scene}.after`)];
    const errors = ({ issues }: typeof before) => issues.filter(({ severity }) => severity === "error");
    const named = [...before.causes, ...errors(before)].find((finding) => finding.code.match(code));
    expect.soft(named?.fix ?? before.causes.map((cause) => cause.code).join(), scene).toContain(words);
    expect
      .soft(
        errors(after).map(({ message }) => message),
        scene,
      )
      .toEqual([]);
  }
});
