import { handleOf, type RigHandle } from "../../assets/document/load.js";
import { loadRigFile } from "../../assets/formats/load-rig-file.js";
import { limitsOf, type RigInput, type Settings } from "./call.js";

/**
 * Reads and checks a rig once, for any number of calls. It keeps a parsed document's typed arrays, not copies of them.
 *
 * @example
 * const hero = load(readFileSync("hero.json"));
 * const { meshes } = reconstruct(hero, { action: "Walk", frame: 3 });
 */
export function load(rig: RigInput, settings: Settings = {}): RigHandle {
  return handleOf(loadRigFile({ content: rig }, limitsOf(settings)));
}
