// From the `blend` options to one motion that mixes two.
import type { BlendOptions } from "../../../schemas/options.js";
import { refuse } from "../../core/issues/refusal.js";
import { quote } from "../../core/issues/wording.js";
import type { Blend, Motion } from "../../core/model/motion.js";
import type { Rig } from "../../core/model/rig.js";
import { boneNamed, NONE, type Skeleton } from "../../core/model/skeleton.js";
import { chooseMotion, parseRange } from "../../runtime/evaluate/moments.js";

/** `Spine` or `Spine:0.5`. Names may hold colons, as `mixamorig:Spine` does, so the whole text is tried first. */
function parseBoneShare(text: string, skeleton: Skeleton): [bone: number, share: number] {
  const split = skeleton.lookup.find(text) === NONE ? /^(.*):((?:\d*\.)?\d+)$/s.exec(text) : null;
  const bone = boneNamed(split?.[1] ?? text, "blend_bones", skeleton);
  const share = Number(split?.[2] ?? 1);
  return share <= 1 ? [bone, share] : refuse("INVALID_OPTION", `blend_bones has ${quote(text)}; a weight is 0 to 1.`);
}

/** With a list of bones, a bone has its nearest listed ancestor's share, and everything else has none. */
function sharesOf({ skeleton, objects }: Rig, weight: number, listed: readonly string[] | undefined): Float64Array {
  const shares = new Float64Array(skeleton.count + objects.length);
  if (!listed) return shares.fill(weight);
  const own = new Map(listed.map((text) => parseBoneShare(text, skeleton)));
  for (let bone = 0; bone < skeleton.count; bone++) {
    const share = own.get(bone);
    shares[bone] = share === undefined ? (shares[skeleton.parents[bone]] ?? 0) : weight * share;
  }
  return shares;
}

function blendOf(rig: Rig, first: Motion, second: Motion, options: BlendOptions): Blend {
  const { blend_bones, blend_fade, blend_offset = 0 } = options;
  const weight = options.blend_weight ?? (blend_bones || blend_fade ? 1 : 0.5);
  const fade = blend_fade === undefined ? undefined : parseRange(blend_fade, "blend_fade");
  return {
    first,
    second,
    offset: blend_offset,
    shares: sharesOf(rig, weight, blend_bones),
    shapeKeyShare: blend_bones ? 0 : weight,
    fade: fade && [fade.first, fade.last],
  };
}

/** The motion itself if no blend is asked for. A mix is named `First+Second`, and lasts as long as either does. */
export function withBlend(rig: Rig, first: Motion | undefined, options: BlendOptions): Motion | undefined {
  if (options.blend === undefined) {
    const stray = Object.entries(options).find(([name, value]) => name.startsWith("blend_") && value !== undefined);
    return stray ? refuse("INVALID_OPTION", `${stray[0]} needs a second action, named by blend.`) : first;
  }
  const second = chooseMotion(rig, options.blend);
  if (!first || first.kind !== second?.kind) {
    return refuse(
      "INVALID_OPTION",
      "An action cannot be mixed with a clip. Bake it to one first, with export's format=json.",
    );
  }
  const blend = blendOf(rig, first, second, options);
  const both = {
    name: `${first.name}+${second.name}`,
    firstFrame: Math.min(first.firstFrame, second.firstFrame - blend.offset),
    lastFrame: Math.max(first.lastFrame, second.lastFrame - blend.offset),
    nodes: Int32Array.from(new Set([...first.nodes, ...second.nodes])),
    issues: first === second ? first.issues : [...first.issues, ...second.issues],
    blend,
  };
  if (first.kind === "clip" || second.kind === "clip") return { ...first, ...both };
  return { ...first, ...both, settings: [...first.settings, ...second.settings] };
}
