// Random characters under the FBX exporter's defaults. Each passes, or fails only for what it has and FBX loses.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { BLENDERS, repositoryPath, runBlender, scratchFolder } from "../support/blender.js";

const { SEED = "1", COUNT = "30" } = process.env;

/** The features of test/blender/characters.py, of which a character needs one for the code to be true. */
const NEEDS: Record<string, string[]> = {
  NON_DEFORMING_BONES_USED: ["control_bone"],
  PRESERVE_VOLUME_IGNORED: ["preserve_volume"],
  SHEAR_LOST: ["stretched_bone"],
  TRACK_MISSING: ["held_prop"],
  MESH_MOTION_IGNORED: ["body_apart"],
  BBONES_IGNORED: ["bendy"],
  SKIN_SHARED: ["linked_copy"],
  MODIFIERS_NOT_APPLIED: ["subdivision", "generated"],
  MODIFIER_MISMATCH: ["subdivision", "generated"],
  SHAPE_KEY_MISSING: ["mirror", "subdivision", "shading_modifier", "generated", "weighted_normals"],
  SHAPE_KEY_MISMATCH: ["masked_shape"],
  SHAPE_KEYS_IGNORED: ["masked_shape"],
};
/** Simplify thins any character's keys. */
const ALWAYS = ["KEYS_THINNED"];
const MISMATCHES = ["VERTEX_MISMATCH", "POSE_MISMATCH"];

test.each(BLENDERS)("each random character that %s exports as FBX is ok or has true causes", async (blender) => {
  const folder = scratchFolder();
  await runBlender(repositoryPath("test/blender/verdicts.py"), [folder, SEED, COUNT, "fbx", "--defaults"], { blender });
  const verdicts = new Set<boolean>();
  for (let index = 0; index < Number(COUNT); index++) {
    const read = (suffix: string) => readFileSync(join(folder, `${index}.${suffix}`));
    const { features } = JSON.parse(read("truth.json").toString());
    const { ok, issues, causes, tolerance } = await verify(read("rig.json"), { export: read("fbx") });
    verdicts.add(ok);
    const errors = issues.filter(({ severity }) => severity === "error").map(({ code }) => code);
    const untrue = [...errors, ...causes.map(({ code }) => code)].filter(
      (code) => ![...ALWAYS, ...MISMATCHES].includes(code) && !NEEDS[code]?.some((each) => features.includes(each)),
    );
    const isExplained =
      !errors.some((code) => MISMATCHES.includes(code)) || causes.some(({ residual }) => residual <= tolerance!);
    expect.soft({ untrue, isExplained }, `${index}: ${features}`).toEqual({ untrue: [], isExplained: true });
  }
  expect(verdicts.size).toBe(2);
});
