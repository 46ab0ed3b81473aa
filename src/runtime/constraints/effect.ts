// The interface of a constraint type that changes its owner alone.
import type { Mat4 } from "../../core/math/matrix.js";
import type { ConstraintTarget, PoseContext, Read } from "../../core/model/steps.js";
import type { BareRig, Site } from "./site.js";

/** Changes `owner`, which is in the owner's space. `target` is in the target's space, and may be overwritten. */
export type Apply<Settings> = (owner: Mat4, settings: Settings, target: Mat4, context: PoseContext) => void;

/** One constraint, ready to run. Spaces and influence are dealt with around it. */
export interface Effect<Settings> {
  readonly apply: Apply<Settings>;
  readonly target?: ConstraintTarget;
  /** Whatever else it reads from the pose. */
  readonly reads?: readonly Read[];
  /** Along a B-Bone, its target turns and scales with the curve as well. */
  readonly followsCurve?: boolean;
  /** Its result is in world space, whatever space it was given. */
  readonly givesWorld?: boolean;
}

/** Gives nothing for a constraint that can have no effect. */
export type Binder<Settings> = (site: Site<Settings>, rig: BareRig) => Effect<Settings> | undefined;

type Aimed = { readonly target?: string | null; readonly subtarget?: string | number | null };

export const targetOf = (site: Site<Aimed>): ConstraintTarget | undefined =>
  site.resolve("target", site.settings.target, site.settings.subtarget);

/** Blender replaces a length of 0 by what it first measures. That is exact for one pose, and unknown in motion. */
export function checkMeasured<Name extends string>(site: Site<Record<Name, number>>, rig: BareRig, name: Name): void {
  if (site.settings[name] !== 0 || site.isKeyed(name) || !rig.document.actions?.length) return;
  site.unmodelled(`with a ${name} of 0`);
}

/** The effect of a constraint that does nothing without its target. */
export function aimed<Settings extends Aimed>(
  site: Site<Settings>,
  apply: Apply<Settings>,
  followsCurve = false,
): Effect<Settings> | undefined {
  const target = targetOf(site);
  return target && { target, apply, followsCurve };
}
