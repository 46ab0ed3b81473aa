// Spline IK: see solver.ts. This finds the chains and their curves, at compile time.
import type { DocumentCurve, HookSettings } from "../../../../schemas/curve.js";
import { quote } from "../../../core/issues/wording.js";
import { fromRows, IDENTITY } from "../../../core/math/matrix.js";
import { ARMATURE } from "../../../core/model/rig.js";
import { NONE } from "../../../core/model/skeleton.js";
import type { ChainSolver, ConstraintTarget } from "../../../core/model/steps.js";
import { ChainFinder, isGiven, isOutranked, mayBeOn, refuseChain, Stacks } from "../chain-bones.js";
import { type BareRig, isLive, type Site } from "../site.js";
import { compileCurve, type Hook, hasPath, termsOf } from "./curve.js";
import { type SplineChain, type SplineIkSettings, SplineSolver } from "./solver.js";

type SplineSite = Site<SplineIkSettings>;

/** For all of a rig's chains: the terms of their curves' samples, and their hooks and hooked points. */
const MOST_CURVE_TERMS = 500_000;
const TERMS_A_HOOK = 16;
/** What Blender reads once, when it binds the chain to the curve. */
const BINDING_SETTINGS = ["chain_count", "use_even_divisions", "joint_bindings"];

function sharesOf({ joint_bindings: joints, use_even_divisions }: SplineIkSettings, lengths: number[]): number[] {
  const count = lengths.length;
  if (joints && joints.length > count) return lengths.map((_, i) => joints[count - 1 - i] - joints[count - i]);
  const total = lengths.reduce((sum, length) => sum + length);
  return lengths.map((length) => (use_even_divisions || total === 0 ? 1 / count : length / total));
}

class Planner {
  readonly #finder: ChainFinder;
  /** The owner of the chain that each bone is in. */
  readonly #owners = new Map<number, number>();
  readonly #objects: ReadonlyMap<string, number>;
  #terms = 0;

  constructor(readonly rig: BareRig) {
    this.#finder = new ChainFinder(rig.skeleton);
    this.#objects = new Map(rig.objects.map(({ name }, object) => [name, object]));
  }

  compile(site: SplineSite): SplineChain | undefined {
    const { document, skeleton, meshes } = this.rig;
    const target = site.resolve("target", site.settings.target);
    if (!target) return undefined;
    const bones = this.#finder.bonesOf(site, site.bone, site.settings.chain_count);
    const curve = document.objects?.[target.object - 1 - meshes.length]?.curve;
    if (curve) this.#count(site, curve);
    const reason = curve ? this.#unmodelledPart(site, bones, curve) : "on an object that has no `curve`";
    if (reason) site.unmodelled(reason, bones);
    if (reason || !curve) return undefined;

    for (const bone of bones) {
      site.needLength(bone);
      this.#owners.set(bone, site.bone);
    }
    const lengths = bones.map((bone) => skeleton.lengths[bone]);
    return {
      bones,
      shares: sharesOf(site.settings, lengths),
      restLength: lengths.reduce((sum, length) => sum + length),
      curve: compileCurve(
        target.object,
        curve.splines[0],
        curve.hooks.flatMap((hook) => this.#compileHook(hook)),
      ),
    };
  }

  #count(site: SplineSite, { splines, hooks }: DocumentCurve): void {
    if (splines.length > 0) this.#terms += termsOf(splines[0]);
    for (const hook of hooks) this.#terms += TERMS_A_HOOK + hook.vertex_indices.length;
    if (this.#terms <= MOST_CURVE_TERMS) return;
    const cause = "follows more curve than a rig may have; use fewer points or a lower `resolution_u`";
    refuseChain(this.rig.skeleton, site, cause);
  }

  /** Nothing if the object or the bone is missing. */
  #targetOf({ object: name, subtarget }: HookSettings): ConstraintTarget | undefined {
    const object = typeof name === "string" ? this.#objects.get(name) : ARMATURE;
    if (object === undefined) return undefined;
    if (!isGiven(subtarget)) return { object, bone: NONE };
    const bone = object === ARMATURE ? this.rig.skeleton.lookup.find(subtarget) : NONE;
    return bone < 0 ? undefined : { object, bone };
  }

  #compileHook(settings: HookSettings): Hook[] {
    const target = settings.object === null ? undefined : this.#targetOf(settings);
    const curveToHook = settings.matrix_inverse ? fromRows(settings.matrix_inverse) : IDENTITY;
    return target ? [{ settings, target, curveToHook }] : [];
  }

  #unmodelledPart(site: SplineSite, bones: readonly number[], { splines, hooks }: DocumentCurve): string | undefined {
    if (splines.length === 0 || !hasPath(splines[0])) return "on a curve with too few points";
    if (bones.some((bone) => (this.#owners.get(bone) ?? site.bone) !== site.bone)) {
      return "on bones of another Spline IK chain";
    }
    for (const hook of hooks.filter(({ object }) => object !== null)) {
      const target = this.#targetOf(hook);
      const name = [hook.object, hook.subtarget].filter(isGiven).map(quote).join(", bone ");
      if (!target) return `on a curve hooked to something that the document lacks (${name})`;
      if (bones.includes(target.bone)) return `on a curve hooked to a bone of the same chain (${name})`;
    }
    const keyed = BINDING_SETTINGS.find((setting) => site.isKeyed(setting));
    return keyed && `with a keyed ${keyed}`;
  }
}

function solverOf(chain: SplineChain, { bone, index }: SplineSite, earlier: readonly number[]): ChainSolver {
  const rank = { bone, earlier };
  return {
    bones: chain.bones,
    goals: [{ object: chain.curve.object, bone: NONE }],
    reads: chain.curve.hooks.map((hook) => hook.target),
    start(context) {
      const solver = new SplineSolver(context, chain);
      return () => {
        const settings = context.state.bones[bone].constraints?.[index] as SplineIkSettings;
        if (isLive(settings) && !isOutranked(context, rank)) solver.run(settings);
      };
    },
  };
}

export function planSplineIk(rig: BareRig, sites: readonly Site[]): ChainSolver[] {
  const planner = new Planner(rig);
  const stacks = new Stacks(rig.skeleton);
  return (sites as readonly SplineSite[]).filter(mayBeOn).flatMap((site) => {
    const chain = planner.compile(site);
    return chain ? solverOf(chain, site, stacks.add(site)) : [];
  });
}
