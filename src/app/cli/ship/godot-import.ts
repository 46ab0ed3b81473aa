// The glTF that Godot 4 gets from Blender when a project holds a .blend file. The settings and their defaults are those
// of modules/gltf/editor/editor_scene_importer_blend.cpp.
import { basename, parse } from "node:path";
import { z } from "zod";
import type { InputFile } from "../../../assets/document/parts.js";
import { readImportSettings } from "../../../assets/formats/import-settings.js";
import { type BlenderSettings, withBlender } from "../blender/run-blender.js";

export const isBlendImport = (path: string): boolean => /\.blend\.import$/i.test(path);

const flag = (byDefault: boolean): z.ZodDefault<z.ZodBoolean> => z.boolean().default(byDefault);
const choice = (byDefault: number): z.ZodDefault<z.ZodInt> => z.int().min(0).default(byDefault);

/** Those that bear on shape or motion. */
const settingsSchema = z.object({
  "blender/nodes/visible": choice(0),
  "blender/nodes/active_collection_only": flag(false),
  "blender/nodes/modifiers": choice(1),
  "blender/meshes/normals": flag(true),
  "blender/meshes/export_geometry_nodes_instances": flag(false),
  "blender/meshes/gpu_instances": flag(false),
  "blender/meshes/skins": choice(2),
  "blender/meshes/export_bones_deforming_mesh_only": flag(false),
  "blender/animation/limit_playback": flag(true),
  "blender/animation/always_sample": flag(true),
  "blender/animation/group_tracks": flag(true),
});

/** The export part that stands for Godot's import of a .blend file. `settings` holds its .import file, if it has one. */
export async function godotExport(
  path: string,
  settings: readonly InputFile[],
  opening: BlenderSettings,
): Promise<InputFile[]> {
  const given = readImportSettings(settings, ".import", settingsSchema);
  const options = {
    use_visible: given["blender/nodes/visible"] === 1,
    use_renderable: given["blender/nodes/visible"] === 2,
    use_active_collection: given["blender/nodes/active_collection_only"],
    export_apply: given["blender/nodes/modifiers"] > 0,
    export_normals: given["blender/meshes/normals"],
    export_gn_mesh: given["blender/meshes/export_geometry_nodes_instances"],
    export_gpu_instances: given["blender/meshes/gpu_instances"],
    export_skins: given["blender/meshes/skins"] > 0,
    export_all_influences: given["blender/meshes/skins"] === 2,
    export_def_bones: given["blender/meshes/export_bones_deforming_mesh_only"],
    export_frame_range: given["blender/animation/limit_playback"],
    export_force_sampling: given["blender/animation/always_sample"],
    export_animation_mode: given["blender/animation/group_tracks"] ? "ACTIONS" : "ACTIVE_ACTIONS",
    // Blender reads this in place of the mode before 3.6.
    export_nla_strips: given["blender/animation/group_tracks"],
    export_image_format: "NONE",
  };
  const content = await withBlender(path, opening, async ({ run, read }) =>
    read(await run({ kind: "plain", options })),
  );
  // Advice names this file, even if Godot has not made it yet.
  const byDefault = { name: `${basename(path)}.import`, content: Buffer.from("[params]") };
  return [settings.at(0) ?? byDefault, { name: `${parse(path).name}.glb`, content }];
}
