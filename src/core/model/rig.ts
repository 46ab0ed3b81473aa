import type { Mat4 } from "../math/matrix.js";
import type { BareRig } from "./bare-rig.js";
import type { Mesh } from "./mesh.js";
import { momentKey } from "./moment.js";
import type { Moment } from "./motion.js";
import type { Reference } from "./reference.js";
import type { Skeleton } from "./skeleton.js";
import type { Schedule } from "./steps.js";

/** The armature's index among a rig's objects. The meshes follow it, then the document's `objects`. */
export const ARMATURE = 0;

export type { RigObject } from "./bare-rig.js";

/** Something on a bone that we do not evaluate. */
export interface Unmodelled {
  readonly bone: number;
  /** For a message, such as `the SHRINKWRAP constraint "Wrap"`. */
  readonly feature: string;
  readonly pointer: string;
}

/** A document, checked and packed for evaluation. Nothing changes it; a variant is a shallow copy. */
export interface Rig extends BareRig {
  /** The document's `expected` poses. */
  readonly references: readonly Reference[];
  /** A rig with no constraints to evaluate has none. */
  readonly schedule: Schedule | undefined;
  readonly unmodelled: readonly Unmodelled[];
  /** A stand-in is the expected armature-space pose of an unmodelled bone. They are listed by moment, then by bone. */
  readonly standIns: ReadonlyMap<string, ReadonlyMap<number, Mat4>>;
}

export const objectNode = (skeleton: Skeleton, object: number): number => skeleton.count + object;

/** The mesh that an object is, if it is one. */
export const meshAt = ({ meshes }: Rig, object: number): Mesh | undefined => meshes[object - 1];

/** The indices of the objects that are neither the armature nor a mesh. */
export function plainObjects(rig: Rig): number[] {
  return [...rig.objects.keys()].slice(1 + rig.meshes.length);
}

/** The nodes whose channels some motion keys. */
export const keyedNodes = ({ motions }: Rig): Set<number> =>
  new Set([...motions.values()].flatMap(({ nodes }) => [...nodes]));

/** The rig's expected poses that are of these moments. */
export function referencesAt({ references }: Rig, moments: Iterable<Moment>): Reference[] {
  const unwanted = new Set(references.map(({ moment }) => momentKey(moment)));
  for (const moment of moments) {
    if (unwanted.size === 0) break;
    unwanted.delete(momentKey(moment));
  }
  return references.filter(({ moment }) => !unwanted.has(momentKey(moment)));
}
