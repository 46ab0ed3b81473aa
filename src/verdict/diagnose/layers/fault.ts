// A fault is a part of one layer's difference, with the name that a detector or the layer itself gives it.
import type { CauseCode } from "../../../core/issues/causes.js";
import { quoteAll } from "../../../core/issues/wording.js";
import type { Mat4 } from "../../../core/math/matrix.js";
import type { Mesh } from "../../../core/model/mesh.js";
import type { Tolerances } from "../../../runtime/compare/tolerances.js";
import type { Keyable, KeySeries } from "../../difference/keys.js";
import type { MeshDifference } from "../../difference/meshes.js";
import { type Affected, type Details, type Mistake, NOTHING_AFFECTED } from "../mistakes/mistake.js";

export interface Fault extends Pick<Mistake, "describe"> {
  readonly code: CauseCode;
  /** Broader causes that are true of it too. They are not reported, but an entry of `allow` for one accepts it. */
  readonly also?: readonly CauseCode[];
  /** Set if it is only another right way to export. It accounts for error, but is not named beside a real fault. */
  readonly isPermitted?: boolean;
}

export const fault = (
  code: CauseCode,
  message: (affected: Affected) => string,
  { also, ...more }: { details?: Details; fix?: string; advice?: string; also?: CauseCode[] } = {},
): Fault => ({ code, also, describe: (affected) => ({ message: message(affected), ...more }) });

/** Faults with the same key are one cause. */
export const keyOf = ({ code, describe }: Fault): string => `${code} ${JSON.stringify(describe(NOTHING_AFFECTED))}`;

/** Something that has a fault, and about how far the fault moves what it carries. */
export interface Blame extends Pick<Keyable, "kind" | "name"> {
  readonly error: number;
  readonly channel?: string;
}

export const partsOf = ({ bones, objects, shapeKeys }: Affected): string =>
  quoteAll([...bones, ...objects, ...shapeKeys], 3);
export const meshesOf = ({ meshes }: Affected): string => quoteAll(meshes, 3);
export const actionsOf = ({ motions }: Affected): string =>
  quoteAll(
    motions.map(({ name }) => name),
    3,
  );

/** Many small differences add up along a chain of joints, so one counts from this share of the tolerance. */
export const leastOf = ({ tolerance }: Tolerances): number => tolerance / 30;

/** A fault in a mesh, and the mesh without it. */
export interface MeshFault {
  readonly fault: Fault;
  readonly mesh: MeshDifference;
  readonly blamed?: readonly Blame[];
  mend(mesh: Mesh): Mesh;
}

/** A fault in a keyable's values through one clip. */
export interface KeyFault {
  readonly fault: Fault;
  readonly blamed: Blame;
  /** The index of the frame at which it is largest. */
  readonly worst: number;
  /** From the value without the fault to the one with it. It does not change `value`. */
  make(value: Mat4, at: number): Mat4;
}

/** A series that differs, with the faults that lead from its wanted values towards the found ones. */
export class Suspect {
  readonly faults: KeyFault[] = [];

  constructor(readonly series: KeySeries) {}

  /** The wanted value with the faults so far. */
  expected(at: number, out?: Mat4): Mat4 {
    return this.faults.reduce((value, { make }) => make(value, at), this.series.wanted(at, out));
  }

  /** What the faults so far leave of the difference. */
  errorAt(at: number): number {
    return this.series.distance(at, this.expected(at), this.series.found(at));
  }

  add(added: Fault, make: KeyFault["make"]): void {
    const { series } = this;
    let [error, worst] = [0, 0];
    for (const at of series.units.keys()) {
      const before = this.expected(at);
      const distance = series.distance(at, before, make(before, at));
      if (distance > error) [error, worst] = [distance, at];
    }
    this.faults.push({ fault: added, blamed: { ...series.keyable, error }, worst, make });
  }
}

/** `value + to − from`, entry by entry. Unlike a product, it also serves for a matrix without an inverse. */
export const shifted = (value: Mat4, from: Mat4, to: Mat4): Mat4 => value.map((entry, i) => entry + to[i] - from[i]);
