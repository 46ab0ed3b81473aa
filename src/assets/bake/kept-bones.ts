import type { Rig } from "../../core/model/rig.js";
import { NONE, type Skeleton } from "../../core/model/skeleton.js";

/** 1 for each bone that deforms, or that an object hangs from. */
export function deformingBones({ skeleton, objects }: Rig): Uint8Array {
  const kept = skeleton.deforms.slice();
  for (const { parentBone } of objects) if (parentBone !== NONE) kept[parentBone] = 1;
  return kept;
}

/**
 * For each kept bone, the kept bone that it hangs from, or NONE. In a control rig such as Rigify, a deforming bone
 * often hangs from a control that rests just where another deforming bone does. That bone then takes the control's place.
 */
export function connectedParents(
  { count, parents, restToArmature }: Skeleton,
  kept: Uint8Array,
  size: number,
): Int32Array {
  const placeOf = (bone: number): string => {
    const m = restToArmature.at[bone];
    return [m[4], m[5], m[6], m[12] / size, m[13] / size, m[14] / size].map((value) => Math.round(1e4 * value)).join();
  };
  const places = Array.from({ length: count }, (_, bone) => placeOf(bone));
  const keptAt = new Map<string, number>();
  for (let bone = count - 1; bone >= 0; bone--) if (kept[bone]) keptAt.set(places[bone], bone);

  const connected = new Int32Array(count);
  for (let bone = 0; bone < count; bone++)
    connected[bone] = kept[parents[bone]] ? parents[bone] : (connected[parents[bone]] ?? NONE);
  const descendsFrom = (bone: number, ancestor: number): boolean => {
    while (bone !== NONE && bone !== ancestor) bone = connected[bone];
    return bone === ancestor;
  };
  for (let bone = 0; bone < count; bone++) {
    for (let control = parents[bone]; kept[bone] && control !== NONE && !kept[control]; control = parents[control]) {
      const twin = keptAt.get(places[control]);
      if (twin === undefined || descendsFrom(twin, bone)) continue;
      connected[bone] = twin;
      break;
    }
  }
  return connected;
}
