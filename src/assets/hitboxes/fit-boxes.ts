// Chooses the bones that get a hitbox, and fits each box around its vertices at rest.
import { vec3 } from "gl-matrix";
import type { Bounds } from "../../core/math/bounds.js";
import { leastBy } from "../../core/math/lists.js";
import { createVector, pointAlongY } from "../../core/math/matrix.js";
import type { Rig } from "../../core/model/rig.js";
import { NONE, type Skeleton } from "../../core/model/skeleton.js";
import { tolerancesOf } from "../../runtime/compare/tolerances.js";
import { connectedParents } from "../bake/layout.js";
import { type SkinPart, skinShares } from "./skin.js";

export interface BoxFitting {
  /** The least part of the skin that earns a bone its own box. */
  readonly minShare: number;
  readonly maxBoxes: number;
  /** How far two bones turn against each other in motion, in radians. */
  readonly turnBetween: (bone: number, other: number) => number;
  /** Bones that always go to their parents, such as the joints that stand for a B-Bone's segments. */
  readonly withoutBox?: ReadonlySet<number>;
}

/** The bounds are in the bone's space. */
export interface Box extends Bounds {
  readonly bone: number;
  /** The bone of the nearest box above it, or NONE. */
  readonly parent: number;
  /** The bones whose vertices it holds. */
  readonly members: readonly number[];
  readonly share: number;
}

/** A joint that no action turns may still turn in the game, so its size counts too. */
const TURN_OF_A_STILL_JOINT = 0.1;

interface Group {
  share: number;
  readonly members: number[];
}

/** The bones that deform or hold vertices, parents first, and the tree that they make. */
function skinTree(rig: Rig, holders: ReadonlySet<number>): { order: number[]; parents: Int32Array } {
  const kept = rig.skeleton.deforms.map((deforms, bone) => Number(deforms || holders.has(bone)));
  const parents = connectedParents(rig.skeleton, kept, tolerancesOf(rig).size || 1);
  const order = new Set<number>();
  for (const start of kept.keys()) {
    const pending: number[] = [];
    for (let bone = start; kept[bone] && !order.has(bone); bone = parents[bone]) pending.push(bone);
    for (const bone of pending.reverse()) order.add(bone);
  }
  return { order: [...order], parents };
}

function nearestOther({ restToArmature }: Skeleton, bone: number, bones: Iterable<number>): number {
  const headOf = (each: number): Float64Array => pointAlongY(createVector(), restToArmature.at[each], 0);
  const gap = (other: number): number => vec3.distance(headOf(other), headOf(bone));
  return leastBy([...bones], (other) => (other === bone ? Infinity : gap(other)));
}

function groupBones(rig: Rig, skin: readonly SkinPart[], settings: BoxFitting): Omit<Box, keyof Bounds>[] {
  const holders = new Set<number>();
  for (const { bones } of skin) for (const bone of bones) holders.add(bone);
  const shares = skinShares(skin, rig.skeleton.count);
  const { order, parents } = skinTree(rig, holders);
  const groups = new Map<number, Group>(
    order.map((bone) => [bone, { share: shares[bone], members: holders.has(bone) ? [bone] : [] }]),
  );
  const groupAbove = (bone: number): number => {
    let above = parents[bone];
    while (above !== NONE && !groups.has(above)) above = parents[above];
    return above;
  };
  const merge = (bone: number, into: number): void => {
    const [from, to] = [groups.get(bone) as Group, groups.get(into)];
    groups.delete(bone);
    if (!to) return;
    to.share += from.share;
    for (const member of from.members) to.members.push(member);
  };

  // Children go first, so that five small fingers can together earn the hand a box.
  for (const bone of order.toReversed()) {
    const { share, members } = groups.get(bone) as Group;
    const isSmall = share < settings.minShare || settings.withoutBox?.has(bone);
    if (members.length === 0 || (isSmall && parents[bone] !== NONE)) merge(bone, parents[bone]);
  }
  // A twist bone goes before a smaller bone at an elbow, since a box cannot bend.
  const costOf = (bone: number, { share }: Group): number => {
    const above = groupAbove(bone);
    return share * (TURN_OF_A_STILL_JOINT + (above === NONE ? Math.PI : settings.turnBetween(bone, above)));
  };
  while (groups.size > settings.maxBoxes) {
    const [bone] = leastBy([...groups].reverse(), (each) => costOf(...each));
    const above = groupAbove(bone);
    merge(bone, above === NONE ? nearestOther(rig.skeleton, bone, groups.keys()) : above);
  }
  return Array.from(groups, ([bone, group]) => ({ bone, parent: groupAbove(bone), ...group }));
}

/** For each bone that holds vertices, the index of their box. */
export const boxIndices = (boxes: readonly Box[]): Map<number, number> =>
  new Map(boxes.flatMap(({ members }, box) => members.map((bone) => [bone, box] as const)));

/** The boxes, parents first. */
export function fitBoxes(rig: Rig, skin: readonly SkinPart[], settings: BoxFitting): Box[] {
  const boxes = groupBones(rig, skin, settings).map(
    (group): Box => ({ ...group, min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] }),
  );
  const indices = boxIndices(boxes);
  const point = createVector();
  for (const { positions, bones } of skin) {
    for (let vertex = 0; vertex < bones.length; vertex++) {
      const box = boxes[indices.get(bones[vertex]) ?? NONE];
      if (!box) continue;
      vec3.transformMat4(point, positions.subarray(3 * vertex), rig.skeleton.armatureToRest.at[box.bone]);
      vec3.min(box.min, box.min, point);
      vec3.max(box.max, box.max, point);
    }
  }
  return boxes;
}
