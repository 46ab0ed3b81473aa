// What an F-curve drives.
import type { FCurve } from "../../../../schemas/motion.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { CHANNELS, type ChannelName, slotOf } from "../../../core/model/channels.js";
import type { Mesh, ShapeKey } from "../../../core/model/mesh.js";
import type { SettingCurve } from "../../../core/model/motion.js";
import { ARMATURE, objectNode } from "../../../core/model/rig.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { type PathStep, parseDataPath } from "./data-path.js";
import { findRestSetting, findSetting } from "./settings.js";

/** What motions can refer to. */
export interface Keyable {
  readonly skeleton: Skeleton;
  readonly objects: ReadonlyMap<string, number>;
  readonly meshes: readonly Mesh[];
  /** Each mesh's, by name. */
  readonly shapeKeys: readonly ReadonlyMap<string, ShapeKey>[];
}

type CurveTarget =
  { readonly slot: number; readonly node?: number; readonly channel?: ChannelName } | Omit<SettingCurve, "curve">;

/** Properties that are often keyed, and move nothing. */
const COSMETIC = /^(hide|color|custom_shape|lock_(location|rotation|scale)|show_|display|visible_|empty_|pass_index)/;

export class CurveResolver {
  constructor(
    private readonly keyable: Keyable,
    private readonly curve: FCurve,
    private readonly issues: IssueList,
    private readonly place: IssueDetails,
  ) {}

  /** Undefined after reporting why the curve drives nothing that we evaluate. */
  resolve(): CurveTarget | undefined {
    const { object: name, data_path } = this.curve;
    const object = name === undefined ? ARMATURE : this.keyable.objects.get(name);
    if (object === undefined) return this.#missing(`there is no object ${quote(name ?? "")}`);
    const steps = parseDataPath(data_path) ?? [];
    const [first, second, third] = steps;
    if (first === "key_blocks" && typeof second === "object" && third === "value" && steps.length === 3) {
      const key =
        typeof second.key === "number"
          ? this.keyable.meshes[object - 1]?.shapeKeys[second.key]
          : this.keyable.shapeKeys[object - 1]?.get(second.key);
      return key ? { slot: key.slot } : this.#missing("its `object` is not a mesh with that shape key");
    }
    if ((first !== "pose" && first !== "data") || second !== "bones" || typeof third !== "object") {
      return this.#onNode(objectNode(this.keyable.skeleton, object), steps, () => this.#unmodelled());
    }
    if (object !== ARMATURE) return this.#missing("only the armature has bones");
    return this.#onBone(third.key, steps.slice(3), first === "data");
  }

  #onBone(reference: string | number, steps: readonly PathStep[], atRest: boolean): CurveTarget | undefined {
    const { skeleton } = this.keyable;
    const details = { ...this.place, severity: "warning" as const };
    const bone = skeleton.lookup.resolve(reference, this.issues, "UNKNOWN_REFERENCE", "A curve's bone", details);
    if (bone === NONE) return undefined;
    const onSetting = (): CurveTarget | undefined => {
      const index = this.curve.array_index ?? 0;
      const setting = atRest ? findRestSetting(steps, index) : findSetting(skeleton.bones[bone], steps, index);
      if (typeof setting === "object") return { bone, ...setting };
      if (setting === "inert") return undefined;
      return setting === "missing" ? this.#missing("the bone has no such constraint or element") : this.#unmodelled();
    };
    return atRest ? onSetting() : this.#onNode(bone, steps, onSetting);
  }

  #onNode(node: number, steps: readonly PathStep[], otherwise: () => CurveTarget | undefined): CurveTarget | undefined {
    const [first] = steps;
    if (typeof first === "object" || COSMETIC.test(first ?? "")) {
      const message = `The curve ${quote(this.curve.data_path)} moves nothing by itself; what it drives must be baked.`;
      this.issues.add("CURVE_IGNORED", message, this.place, "custom property");
      return undefined;
    }
    if (steps.length !== 1 || !Object.hasOwn(CHANNELS, first)) return otherwise();
    const channel = first as ChannelName;
    const index = this.curve.array_index ?? 0;
    if (index < CHANNELS[channel].size) return { slot: slotOf(node, channel) + index, node, channel };
    const message = `The curve ${quote(this.curve.data_path)} has array_index ${index}; the last is ${CHANNELS[channel].size - 1}.`;
    this.issues.add("INVALID_FIELD", message, {
      ...this.place,
      pointer: this.place.pointer?.replace(/data_path$/, "array_index"),
    });
    return undefined;
  }

  #missing(cause: string): undefined {
    const message = `The curve ${quote(this.curve.data_path)} was ignored: ${cause}.`;
    this.issues.add("UNKNOWN_REFERENCE", message, { ...this.place, severity: "warning" });
  }

  #unmodelled(): undefined {
    const { data_path } = this.curve;
    const cause = parseDataPath(data_path) ? "is not modelled" : 'is not a path such as pose.bones["Arm"].scale';
    const message = `The data_path ${quote(data_path)} ${cause}, so its curve was ignored.`;
    this.issues.add("UNSUPPORTED_FEATURE", message, this.place);
  }
}
