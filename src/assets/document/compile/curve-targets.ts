// What an F-curve drives.

import { z } from "zod";
import { bendyShapeShape } from "../../../../schemas/bendy.js";
import { type Bone, boneSchema } from "../../../../schemas/bone.js";
import { ikBoneShape } from "../../../../schemas/ik.js";
import { isLoose, isVariantUnion, unwrap, variantFor } from "../../../../schemas/introspection.js";
import type { FCurve } from "../../../../schemas/motion.js";
import { below, type IssueDetails, type IssueList } from "../../../core/issues/issue-list.js";
import { quote } from "../../../core/issues/wording.js";
import { CHANNELS, type ChannelName, slotOf } from "../../../core/model/channels.js";
import type { Mesh, ShapeKey } from "../../../core/model/mesh.js";
import type { SettingCurve } from "../../../core/model/motion.js";
import { ARMATURE, objectNode } from "../../../core/model/rig.js";
import { NONE, type Skeleton } from "../../../core/model/skeleton.js";

// Blender's RNA paths, such as `pose.bones["Arm.L"].constraints[0].influence`, and the settings of a bone that they name.
// The schemas say which settings a curve can key, so a new setting needs nothing here.

/** A property's name, or what is between brackets. */
type PathStep = string | { readonly key: string | number };

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const LONGEST_PATH = 4096;

/** Undefined if the text is not a path. */
export function parseDataPath(path: string): PathStep[] | undefined {
  if (path.length > LONGEST_PATH) return undefined;
  const step = /(?:^|\.)([A-Za-z_]\w*)|\["((?:[^"\\]|\\.)*)"\]|\[(\d+)\]/sy;
  const steps: PathStep[] = [];
  while (step.lastIndex < path.length) {
    const found = step.exec(path);
    if (!found) return undefined;
    const [, property, quoted, position] = found;
    const name = quoted?.replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter);
    steps.push(property ?? { key: name ?? Number(position) });
  }
  return steps;
}

type Setting = Pick<SettingCurve, "path" | "kind" | "min" | "max">;

/** `missing`: the path goes through a list member that is not there. `inert`: it is on an unmodelled constraint. */
type SettingMiss = "missing" | "inert" | "unmodelled";

/** The same steps within a bone's entry. Rigify drives a B-Bone's rest shape, so that can be keyed too. */
function stepsInEntry(steps: readonly PathStep[], atRest: boolean): readonly PathStep[] | undefined {
  const [first] = steps;
  if (typeof first !== "string") return undefined;
  if (Object.hasOwn(bendyShapeShape, first)) return atRest ? steps : ["pose", ...steps];
  return !atRest && (first === "constraints" || Object.hasOwn(ikBoneShape, first)) ? steps : undefined;
}

function settingOf(schema: z.ZodType, path: (string | number)[], arrayIndex: number): Setting | SettingMiss {
  if (schema instanceof z.ZodTuple) {
    const item = schema.def.items[arrayIndex];
    return item ? settingOf(unwrap(item), [...path, arrayIndex], 0) : "missing";
  }
  if (schema instanceof z.ZodBoolean) return { path, kind: "boolean", min: 0, max: 1 };
  if (!(schema instanceof z.ZodNumber)) return "unmodelled";
  const kind = schema.isInt ? "integer" : "number";
  return { path, kind, min: schema.minValue ?? -Infinity, max: schema.maxValue ?? Infinity };
}

/** `steps` are those after `pose.bones[…]`, or if `atRest`, after `data.bones[…]`. */
export function findSetting(
  bone: Bone,
  steps: readonly PathStep[],
  index: number,
  atRest: boolean,
): Setting | SettingMiss {
  const inEntry = stepsInEntry(steps, atRest);
  if (!inEntry) return "unmodelled";
  const path: (string | number)[] = [];
  let schema: z.ZodType = boneSchema;
  let value: unknown = bone;
  for (const step of inEntry) {
    let key: string | number;
    if (typeof step === "string") {
      if (!(schema instanceof z.ZodObject)) return "unmodelled";
      if (!Object.hasOwn(schema.shape, step)) return isLoose(schema) ? "inert" : "unmodelled";
      [key, schema] = [step, unwrap(schema.shape[step])];
    } else {
      if (!(schema instanceof z.ZodArray)) return "unmodelled";
      const members = (value ?? []) as { name?: string; type?: string }[];
      key = typeof step.key === "number" ? step.key : members.findIndex((member) => member.name === step.key);
      if (!members[key]) return "missing";
      const element = unwrap(schema.element);
      schema = isVariantUnion(element) ? variantFor(element, members[key].type) : element;
    }
    path.push(key);
    value = (value as Record<string | number, unknown> | undefined)?.[key];
  }
  return settingOf(schema, path, index);
}

/** What motions can refer to. */
export interface KeyableParts {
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
  keyable: KeyableParts,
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
