// Resolves what constraints name, and reports what is missing.
import type { Constraint } from "../../../../schemas/constraints.js";
import type { BoneReference } from "../../../../schemas/values.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { needLength } from "../../../core/model/lengths.js";
import type { Action } from "../../../core/model/motion.js";
import { ARMATURE, type Unmodelled } from "../../../core/model/rig.js";
import { bonePointer, NONE } from "../../../core/model/skeleton.js";
import type { Target } from "../../../core/model/steps.js";
import type { BareRig, Site } from "../../../runtime/constraints/site.js";

interface Context {
  readonly rig: BareRig;
  readonly issues: IssueList;
  readonly objects: ReadonlyMap<string, number>;
  /** Each mesh's vertex groups. */
  readonly groups: readonly ReadonlySet<BoneReference>[];
  /** `bone/index/setting` and `bone/index/` for each constraint setting that some action keys. */
  readonly keyed: ReadonlySet<string>;
  /** The actions of Action constraints, whose findings now matter. */
  readonly played: Set<Action>;
  readonly unmodelled: Unmodelled[];
}

class ConstraintSite implements Site {
  constructor(
    private readonly context: Context,
    readonly bone: number,
    readonly index: number,
    readonly settings: Constraint,
  ) {}

  readonly isKeyed = (setting = ""): boolean => this.context.keyed.has(`${this.bone}/${this.index}/${setting}`);

  resolve(field: string, name: string | null | undefined, bone?: BoneReference | null): Target | undefined {
    const subtarget = bone === "" || bone === null ? undefined : bone;
    if (name === null || name === "") return undefined;
    const object = name === undefined ? ARMATURE : this.context.objects.get(name);
    if (object === undefined) return this.#missing(field, name ?? "", "object");
    if (object === ARMATURE) return subtarget === undefined ? undefined : this.#resolveBone(field, subtarget);
    // Blender ignores a vertex group that the mesh does not have.
    const groups = this.context.groups[object - 1];
    if (subtarget === undefined || groups?.has(subtarget) === false) return { object, bone: NONE };
    this.unmodelled(`aimed at ${groups ? "a vertex group" : "a part"} of ${quote(name ?? "")}`);
    // It may be an empty, on which Blender ignores a subtarget, so that is the best guess.
    return groups ? undefined : { object, bone: NONE };
  }

  resolveAction(field: string, name: string | null | undefined): Action | undefined {
    if (!name) return undefined;
    const motion = this.context.rig.motions.get(name);
    if (motion?.kind !== "action") return this.#missing(field, name, "action");
    if (!this.context.played.has(motion)) this.context.issues.addAll(motion.issues);
    this.context.played.add(motion);
    return motion;
  }

  needLength(bone: number): void {
    const { rig, issues } = this.context;
    needLength(rig.skeleton, bone, `${this.settings.type} constraints`, issues);
  }

  unmodelled(reason: string, bones: readonly number[] = [this.#movedBone()]): void {
    const { type, name } = this.settings;
    const kind = /^\w{1,40}$/.test(type) ? type : quote(type);
    const feature = `the ${kind} constraint${name ? ` ${quote(name)}` : ""} ${reason}`.trimEnd();
    for (const bone of bones) this.context.unmodelled.push({ bone, feature, pointer: this.#pointer() });
  }

  /** An IK chain without `use_tail` ends at its owner's parent. */
  #movedBone(): number {
    const parent = this.context.rig.skeleton.parents[this.bone];
    return "use_tail" in this.settings && !this.settings.use_tail && parent !== NONE ? parent : this.bone;
  }

  /** Blender turns off a constraint whose bone is missing, or is its owner. */
  #resolveBone(field: string, reference: BoneReference): Target | undefined {
    const { rig, issues } = this.context;
    const subfield = field.replace(/(target|object)$/, "subtarget");
    const bone = rig.skeleton.lookup.resolve(reference, issues, "UNKNOWN_REFERENCE", this.#role(subfield), {
      ...this.#place(subfield),
      severity: "warning",
    });
    return bone === NONE || bone === this.bone ? undefined : { object: ARMATURE, bone };
  }

  #missing(field: string, name: string, kind: string): undefined {
    const { rig, issues } = this.context;
    const hint = kind === "object" && rig.skeleton.lookup.find(name) !== NONE ? " A bone goes in subtarget." : "";
    const message = `${this.#role(field)} is ${quote(name)}, and there is no such ${kind}.${hint}`;
    issues.add("UNKNOWN_REFERENCE", message, this.#place(field), `${kind} ${name}`);
  }

  #role(field: string): string {
    const owner = quote(this.context.rig.skeleton.bones[this.bone].name);
    return `The ${field.slice(field.lastIndexOf("/") + 1)} of a ${this.settings.type} constraint on ${owner}`;
  }

  #pointer(): string {
    return `${bonePointer(this.context.rig.skeleton, this.bone)}/constraints/${this.index}`;
  }

  #place(field: string): IssueDetails {
    return { pointer: `${this.#pointer()}/${field}`, bone: this.context.rig.skeleton.bones[this.bone].name };
  }
}

function keyedSettings({ motions }: BareRig): Set<string> {
  const curves = [...motions.values()].flatMap((motion) => (motion.kind === "action" ? motion.settings : []));
  return new Set(
    curves.flatMap(({ bone, path }) =>
      path[0] === "constraints" ? [`${bone}/${path[1]}/`, `${bone}/${path[1]}/${path[2]}`] : [],
    ),
  );
}

/** Every constraint of the rig, parents' first. What they cannot model is added to `unmodelled`. */
export function constraintSites(rig: BareRig, unmodelled: Unmodelled[], issues: IssueList): Site[] {
  const context: Context = {
    rig,
    issues,
    objects: new Map(rig.objects.map(({ name }, object) => [name, object])),
    groups: rig.meshes.map((mesh) => new Set(mesh.groupNames)),
    keyed: keyedSettings(rig),
    played: new Set(),
    unmodelled,
  };
  return rig.skeleton.bones.flatMap(({ constraints = [] }, bone) =>
    constraints.map((settings, index) => new ConstraintSite(context, bone, index, settings)),
  );
}
