import { ShownEvaluator } from "../../runtime/evaluate/player.js";
import type { Pairing } from "./pairing.js";

/** Plays the source as Blender shows it. A mesh that was exported without some modifiers is only skinned. */
export class FinalPoses extends ShownEvaluator {
  constructor({ original, source, unapplied }: Pick<Pairing, "original" | "source" | "unapplied">) {
    super(source.rig, ({ index }) =>
      unapplied.some(({ shown }) => shown.index === index) ? [] : original.meshes[index].entry.stack?.final_poses,
    );
  }
}
