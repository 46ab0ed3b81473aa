// A rig and files whose fate in an engine can be worked out by hand.
import { editJson } from "./repairs.js";
import { boneAt, lineCurve, rigOf } from "./rigs.js";

/** A triangle on the bone "Arm", whose furthest corner is 1 from the bone's head. */
export const blade = (name = "Blade"): any => ({
  name,
  positions: [0, 1, 0, 0.1, 0.5, 0, 0, 0.5, 0.1],
  triangles: [0, 1, 2],
  vertex_groups: ["Arm"],
  weights: [[[0, 1]], [[0, 1]], [[0, 1]]],
});

/** "Arm" turns about Z by 1.5 radians between frames 7 and 9, and back by frame 11. */
export function strike(fps = 24, meshes = [blade()], name = "Strike"): any {
  const keys = [0, 7, 9, 11, 24].map((frame) => [frame, frame === 9 ? 1.5 : 0]);
  const actions = [{ name, fcurves: [lineCurve('pose.bones["Arm"].rotation_euler', 2, keys)] }];
  return rigOf([boneAt("Arm", 0)], { fps, meshes, actions });
}

/** How far a turn by this angle moves a point that is 1 from the axis. */
export const chord = (angle: number): number => 2 * Math.sin(angle / 2);

/** As Godot saves it, with these lines among its parameters. */
export const godotImport = (...lines: string[]): string =>
  ["[remap]", "", 'importer="scene"', 'uid="uid://c4x"', "", "[params]", "", 'nodes/root_type=""', ...lines, ""].join(
    "\n",
  );

/** The same motion, with each channel naming its node by KHR_animation_pointer. */
export const withPointers = (glb: Uint8Array, isChosen = (_channel: any): boolean => true): Uint8Array =>
  editJson(glb, (json) => {
    json.extensionsUsed = [...(json.extensionsUsed ?? []), "KHR_animation_pointer"];
    for (const channel of json.animations.flatMap(({ channels }) => channels).filter(isChosen)) {
      const pointer = `/nodes/${channel.target.node}/${channel.target.path}`;
      channel.target = { path: "pointer", extensions: { KHR_animation_pointer: { pointer } } };
    }
  });
