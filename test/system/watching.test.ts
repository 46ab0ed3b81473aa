// What belongs to a character, as the extractor finds it by watching Blender, against Blender's own glTF exporter.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { BLENDERS, repositoryPath, runBlender } from "../support/blender.js";

/** Each scene of watched.py, with how many meshes the character has, and an error that its export must get. */
const SCENES: [name: string, meshes: number, error?: string][] = [
  ["bystanders", 1],
  ["driven_prop", 2, "MESH_MISSING"],
  ["prop_driven_by_a_keyed_property", 2, "MESH_MISSING"],
  ["prop_picked_up_later", 2, "MESH_MISSING"],
  ["hooked_lattice", 2, "MODIFIER_MISMATCH"],
  ["surface_deform", 2, "MODIFIER_MISMATCH"],
  ["hidden_follower", 2],
  ["hidden_by_a_driver", 2, "NOT_EXTRACTED"],
  ["slot_on_a_prop", 2, "MESH_MISSING"],
  ["slot_on_a_loose_shape_key", 2, "MESH_MISSING"],
  ["slot_on_an_inner_node_group", 1, "MODIFIER_MISMATCH"],
  ["slot_on_a_texture", 1, "MODIFIER_MISMATCH"],
  ["action_on_a_node_group_alone", 1, "ACTION_MISSING"],
  ["studs", 2, "MESH_MISSING"],
  ["dagger_left_out", 2, "MESH_MISSING"],
  ["instanced_within_an_instance", 1],
  ["instanced_twice", 1, "NOT_EXTRACTED"],
  ["library_override", 1],
  ["still_prop", 1],
  ["still_prop_moved", 1, "VERTEX_MISMATCH"],
  ["face", 1],
  ["face_without_its_clip", 1, "ACTION_MISSING"],
  ["doors", 3],
  ["door_edited", 1, "VERTEX_MISMATCH"],
  ["instanced_props", 2],
];

describe.each(BLENDERS)("watching %s", (blender) => {
  const folder = mkdtempSync(join(tmpdir(), "rigproof-"));
  beforeAll(() => runBlender(repositoryPath("test/blender/watched.py"), [folder], { blender }));
  afterAll(() => rmSync(folder, { recursive: true }));

  test.for(SCENES)("%s", async ([name, meshes, error], { skip }) => {
    skip(existsSync(join(folder, `${name}.skipped`)), "This Blender is too old for the scene.");
    const [rig, exported] = [`${name}.0.cbor`, `${name}.glb`].map((file) => readFileSync(join(folder, file)));
    const { ok, issues, coverage, compared } = await verify(rig, { export: exported });
    const errors = issues.filter(({ severity, code }) => severity === "error" || code === "UNKNOWN_FIELD");
    expect(errors.map(({ code }) => code)).toEqual(error ? expect.arrayContaining([error]) : []);
    expect([ok, coverage?.meshes.total]).toEqual([!error, meshes]);
    expect(compared.vertices).toBeGreaterThan(0);
  });

  test("gives the same bytes every time", async () => {
    const args = [join(folder, "repeated.blend")];
    expect(await runBlender(repositoryPath("test/blender/repeated.py"), args, { blender })).toContain(
      "Always the same",
    );
  });
});
