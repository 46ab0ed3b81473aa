// What an F-curve drives.
import type { FCurve } from "../../../../schemas/motion.js";
import type { IssueDetails, IssueList } from "../../../core/issues/issue-list.js";
import { below } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { CHANNELS, type ChannelName, slotOf } from "../../../core/model/channels.js";
import type { Mesh, ShapeKey } from "../../../core/model/mesh.js";
import type { SettingCurve } from "../../../core/model/motion.js";
import { ARMATURE, objectNode } from "../../../core/model/rig.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";
import { findSetting, parseDataPath } from "./data-path.js";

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

/** Undefined after reporting why the curve drives nothing that we evaluate. `curvePlace` points at the curve. */
export function targetOfCurve(
  curve: FCurve,
  keyable: Keyable,
  issues: IssueList,
  curvePlace: IssueDetails,
): CurveTarget | undefined {
  const { object: name, data_path, array_index: index = 0 } = curve;
  const { skeleton } = keyable;
  const place = below(curvePlace, "data_path");
  const warning = { ...place, severity: "warning" as const };
  const missing = (cause: string): undefined => {
    issues.add("UNKNOWN_REFERENCE", `The curve ${quote(data_path)} was ignored: ${cause}.`, warning);
  };
  const unmodelled = (cause = "is not modelled"): undefined => {
    issues.add("UNSUPPORTED_FEATURE", `The data_path ${quote(data_path)} ${cause}, so its curve was ignored.`, place);
  };

  const object = name === undefined ? ARMATURE : keyable.objects.get(name);
  if (object === undefined) return missing(`there is no object ${quote(name ?? "")}`);
  const steps = parseDataPath(data_path);
  if (!steps) return unmodelled('is not a path such as pose.bones["Arm"].scale');
  const [first, second, third] = steps;
  if (first === "key_blocks" && typeof second === "object" && third === "value" && steps.length === 3) {
    const { key } = second;
    const found =
      typeof key === "number" ? keyable.meshes[object - 1]?.shapeKeys[key] : keyable.shapeKeys[object - 1]?.get(key);
    return found ? { slot: found.slot } : missing("its `object` is not a mesh with that shape key");
  }

  const isOfBone = (first === "pose" || first === "data") && second === "bones" && typeof third === "object";
  if (isOfBone && object !== ARMATURE) return missing("only the armature has bones");
  const node = isOfBone
    ? skeleton.lookup.resolve(third.key, issues, "UNKNOWN_REFERENCE", "A curve's bone", warning)
    : objectNode(skeleton, object);
  if (node === NONE) return undefined;
  const [within, atRest] = [isOfBone ? steps.slice(3) : steps, isOfBone && first === "data"];
  const [property = ""] = atRest ? [] : within;
  if (typeof property === "object" || COSMETIC.test(property)) {
    const message = `The curve ${quote(data_path)} moves nothing by itself; what it drives must be baked.`;
    issues.add("CURVE_IGNORED", message, place, "custom property");
    return undefined;
  }
  if (within.length === 1 && Object.hasOwn(CHANNELS, property)) {
    const channel = property as ChannelName;
    if (index < CHANNELS[channel].size) return { slot: slotOf(node, channel) + index, node, channel };
    const message = `The curve ${quote(data_path)} has array_index ${index}; the last is ${CHANNELS[channel].size - 1}.`;
    issues.add("INVALID_FIELD", message, below(curvePlace, "array_index"));
    return undefined;
  }
  const setting = isOfBone ? findSetting(skeleton.bones[node], within, index, atRest) : "unmodelled";
  if (setting === "inert") return undefined;
  if (setting === "missing") return missing("the bone has no such constraint or element");
  return setting === "unmodelled" ? unmodelled() : { bone: node, ...setting };
}
