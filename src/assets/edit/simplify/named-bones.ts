// From the options `collapse`, `replace` and `keep` to bones.
import type { SimplifyOptions } from "../../../../schemas/editing.js";
import { refuse } from "../../../core/issues/refusal.js";
import { quote } from "../../../core/issues/wording.js";
import { boneNamed, NONE, referenceOf, type Skeleton } from "../../../core/model/skeleton.js";

export interface BoneChoice {
  /** 1 for each bone that stays. */
  readonly kept: Uint8Array;
  readonly isProtected: Uint8Array;
  /** For each bone, the one that `replace` gives its weights to, or itself. */
  readonly replacements: Int32Array;
}

/** Names may hold colons, as `mixamorig:Spine` does, so the one that divides is the one with a bone on each side. */
function parsePair(text: string, skeleton: Skeleton): number[] {
  const splits = Array.from(text.matchAll(/:/g), ({ index }) => [text.slice(0, index), text.slice(index + 1)]);
  if (splits.length === 0) refuse("INVALID_OPTION", `replace has ${quote(text)}; expected From:To.`);
  const isKnown = (name: string): boolean => skeleton.lookup.find(referenceOf(name, skeleton)) !== NONE;
  const names = splits.find((pair) => pair.every(isKnown)) ?? splits.find((pair) => pair.some(isKnown)) ?? splits[0];
  return names.map((name) => boneNamed(name, "replace", skeleton));
}

/** Weights that go to a bone which is itself replaced go on with that bone's. */
function replacementsOf(pairs: readonly string[], skeleton: Skeleton): Int32Array {
  const next = new Map<number, number>();
  for (const [from, to] of pairs.map((text) => parsePair(text, skeleton))) {
    if (next.has(from))
      refuse("INVALID_OPTION", `replace moves the weights of ${quote(skeleton.bones[from].name)} twice.`);
    next.set(from, to);
  }
  const last = Int32Array.from(skeleton.bones, (_, bone) => (next.has(bone) ? NONE : bone));
  for (const from of next.keys()) {
    const chain = new Set<number>();
    let bone = from;
    for (; last[bone] === NONE; bone = next.get(bone) as number) {
      if (chain.has(bone))
        refuse("INVALID_OPTION", `replace leads from ${quote(skeleton.bones[bone].name)} back to it.`);
      chain.add(bone);
    }
    for (const link of chain) last[link] = last[bone];
  }
  return last;
}

export function namedBones(
  skeleton: Skeleton,
  { collapse = [], replace = [], keep = [] }: SimplifyOptions,
): BoneChoice {
  const isProtected = new Uint8Array(skeleton.count);
  for (const name of keep) isProtected[boneNamed(name, "keep", skeleton)] = 1;
  const collapses = new Uint8Array(skeleton.count);
  for (const name of collapse) {
    const bone = boneNamed(name, "collapse", skeleton);
    if (isProtected[bone]) refuse("INVALID_OPTION", `${quote(name)} is in both collapse and keep.`);
    collapses[bone] = 1;
  }
  for (let bone = 0; bone < skeleton.count; bone++) collapses[bone] ||= collapses[skeleton.parents[bone]] ?? 0;
  const kept = collapses.map((goes, bone) => Number(!goes || isProtected[bone]));
  return { kept, isProtected, replacements: replacementsOf(replace, skeleton) };
}

/** For each bone, the kept bone that its weights go to: its replacement or itself, or else that one's nearest ancestor. */
export function weightTargetsOf({ parents, count }: Skeleton, { kept, replacements }: BoneChoice): Int32Array {
  const nearest = new Int32Array(count);
  for (let bone = 0; bone < count; bone++) nearest[bone] = kept[bone] ? bone : (nearest[parents[bone]] ?? NONE);
  return replacements.map((bone) => nearest[bone]);
}
