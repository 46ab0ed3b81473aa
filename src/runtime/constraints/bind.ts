// What is done around every constraint: its target, its spaces and its influence.
import { mat4 } from "gl-matrix";
import type { CommonSettings } from "../../../schemas/constraints/shapes.js";
import type { Constraint } from "../../../schemas/constraints.js";
import { createMatrix, type Mat4 } from "../../core/math/matrix.js";
import type { BendyBone } from "../../core/model/bendy-bone.js";
import { ARMATURE } from "../../core/model/rig.js";
import { NONE } from "../../core/model/skeleton.js";
import type { BoundConstraint, ConstraintTarget, PoseContext, Read } from "../../core/model/steps.js";
import { curveReads, slideAlongBone, slideAlongCurve } from "./along-bone.js";
import { blendMatrices } from "./blend.js";
import type { Apply, Binder, Effect } from "./effect.js";
import { type BareRig, isLive, type Site } from "./site.js";
import { boneSpace, customSpace, objectSpace, type Space, targetToWorld } from "./spaces.js";

type Settings = Constraint & CommonSettings & { readonly head_tail?: number; readonly use_bbone_shape?: boolean };

/** Gives nothing if a custom space names nothing, which turns the constraint off. */
function bindSpaces(site: Site<Settings>, rig: BareRig, target: ConstraintTarget | undefined): Spaces | undefined {
  const { owner_space, target_space, space_object, space_subtarget } = site.settings;
  const isUsed = owner_space === "CUSTOM" || target_space === "CUSTOM";
  const custom = isUsed ? site.resolve("space_object", space_object, space_subtarget) : undefined;
  if (isUsed && !custom) return undefined;
  const spaceOf = (name: Settings["target_space"], { object, bone }: ConstraintTarget): Space | undefined => {
    if (name === "CUSTOM") return custom && customSpace(custom);
    return bone === NONE ? objectSpace(name, object) : boneSpace(name, rig.skeleton, bone, site.bone);
  };
  return {
    ownerSpace: spaceOf(owner_space, { object: ARMATURE, bone: site.bone }),
    targetSpace: target && spaceOf(target_space, target),
    reads: custom ? [custom] : [],
  };
}

interface Spaces {
  readonly ownerSpace: Space | undefined;
  readonly targetSpace: Space | undefined;
  readonly reads: readonly Read[];
}

const before = createMatrix();
const targetMatrix = createMatrix();

/** A rig runs hundreds of these in a frame, so all that one needs is in its own fields. */
class OwnerConstraint implements BoundConstraint {
  readonly reads: readonly Read[];
  readonly #effect: Apply<Settings>;
  readonly #settings: Settings;
  readonly #influence: number;
  /** Only a constraint with keyed settings looks them up in each frame. */
  readonly #keyedAt: Site<Settings> | undefined;
  readonly #ownerSpace: Space | undefined;
  readonly #targetSpace: Space | undefined;
  readonly #givesWorld: boolean;
  readonly #target: ConstraintTarget | undefined;
  readonly #followsCurve: boolean;
  /** Whether the target can be a point along a bone, and that bone's curve if it can follow one. */
  readonly #slides: boolean;
  readonly #bendy: BendyBone | undefined;

  constructor(site: Site<Settings>, rig: BareRig, effect: Effect<Constraint>, spaces: Spaces) {
    const { target, followsCurve = false } = effect;
    const { settings } = site;
    const bone = target?.bone ?? NONE;
    this.#effect = effect.apply;
    // V8 keeps an object that was built key by key as a hash table, and its copy as plain fields.
    this.#settings = { ...settings };
    this.#influence = settings.influence;
    this.#keyedAt = site.isKeyed() ? site : undefined;
    this.#ownerSpace = spaces.ownerSpace;
    this.#targetSpace = spaces.targetSpace;
    this.#givesWorld = effect.givesWorld ?? false;
    this.#target = target;
    this.#followsCurve = followsCurve;
    this.#slides = bone !== NONE && ((settings.head_tail ?? 0) > 0 || site.isKeyed("head_tail"));
    if (this.#slides) site.needLength(bone);
    const bends = (this.#slides || followsCurve) && (settings.use_bbone_shape || site.isKeyed("use_bbone_shape"));
    this.#bendy = bends ? rig.bendyBones.get(bone) : undefined;
    this.reads = spaces.reads.concat(this.#bendy ? curveReads(bone, this.#bendy) : (target ?? []), effect.reads ?? []);
  }

  apply(owner: Mat4, context: PoseContext): void {
    let settings = this.#settings;
    let influence = this.#influence;
    if (this.#keyedAt) {
      settings = context.state.bones[this.#keyedAt.bone].constraints?.[this.#keyedAt.index] as Settings;
      if (!isLive(settings)) return;
      influence = settings.influence;
    }
    if (influence < 1) mat4.copy(before, owner);
    this.#ownerSpace?.fromWorld(owner, context);
    if (this.#target) this.#readTarget(this.#target, settings, context);
    this.#effect(owner, settings, targetMatrix, context);
    if (!this.#givesWorld) this.#ownerSpace?.toWorld(owner, context);
    // The blend is in world space, whatever the owner's space is.
    if (influence < 1) blendMatrices(owner, before, owner, influence);
  }

  #readTarget(target: ConstraintTarget, settings: Settings, context: PoseContext): void {
    const { bone } = target;
    if (bone !== NONE && context.armatureIsWorld) mat4.copy(targetMatrix, context.pose.boneToArmature.at[bone]);
    else targetToWorld(targetMatrix, context.pose, target);
    if (this.#bendy && settings.use_bbone_shape) {
      slideAlongCurve(targetMatrix, this.#bendy, settings.head_tail ?? 0, this.#followsCurve, context);
    } else if (this.#slides)
      slideAlongBone(targetMatrix, (settings.head_tail ?? 0) * context.rig.skeleton.lengths[bone]);
    this.#targetSpace?.fromWorld(targetMatrix, context);
  }
}

/** For a constraint that is live, or that an action can make so. */
export function bindConstraint(binder: Binder<Constraint>, given: Site, rig: BareRig): BoundConstraint | undefined {
  const site = given as Site<Settings>;
  const effect = binder(given, rig);
  const spaces = effect && bindSpaces(site, rig, effect.target);
  return effect && spaces && new OwnerConstraint(site, rig, effect, spaces);
}
