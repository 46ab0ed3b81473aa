import type { HitboxesReply } from "../../../schemas/hitboxes.js";
import { hitboxesOperation } from "../operations/hitboxes.js";
import { call, type OptionsOf, type RigInput, rigParts, type Settings } from "./call.js";

export type HitboxesOptions = OptionsOf<typeof hitboxesOperation>;

/**
 * A box in bone space for each bone that carries enough of the skin, each joint's rotation limits, and how far the
 * skin strays outside the boxes in motion.
 *
 * @example
 * const { hitboxes: boxes, fit } = hitboxes(readFileSync("hero.json"), { max_boxes: 16 });
 */
export function hitboxes(rig: RigInput, options: HitboxesOptions = {}, settings: Settings = {}): HitboxesReply {
  return call(hitboxesOperation, rigParts(rig), options, settings).value;
}
