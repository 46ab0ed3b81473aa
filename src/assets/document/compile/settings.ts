// Which of a pose bone's settings a curve can key. The schemas say, so a new setting needs nothing here.
import { z } from "zod";
import { bendyShapeShape } from "../../../../schemas/bendy.js";
import { type Bone, boneSchema } from "../../../../schemas/bone.js";
import { ikBoneShape } from "../../../../schemas/ik.js";
import { isLoose, isVariantUnion, unwrap, variantFor } from "../../../../schemas/introspection.js";
import type { SettingCurve } from "../../../core/model/motion.js";
import type { PathStep } from "./data-path.js";

type Setting = Pick<SettingCurve, "path" | "kind" | "min" | "max">;

/** `missing`: the path goes through a list member that is not there. `inert`: it is on an unmodelled constraint. */
type SettingMiss = "missing" | "inert" | "unmodelled";

function stepsInEntry(steps: readonly PathStep[]): PathStep[] | undefined {
  const [first] = steps;
  if (typeof first !== "string") return undefined;
  if (Object.hasOwn(bendyShapeShape, first)) return ["pose", ...steps];
  return first === "constraints" || Object.hasOwn(ikBoneShape, first) ? [...steps] : undefined;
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

/** `steps` are those after `data.bones[…]`. Rigify drives a B-Bone's rest shape, so that can be keyed too. */
export function findRestSetting(steps: readonly PathStep[], arrayIndex: number): Setting | SettingMiss {
  const [name] = steps;
  if (steps.length !== 1 || typeof name !== "string" || !Object.hasOwn(bendyShapeShape, name)) return "unmodelled";
  return settingOf(unwrap(bendyShapeShape[name as keyof typeof bendyShapeShape]), [name], arrayIndex);
}

/** `steps` are those after `pose.bones[…]`. */
export function findSetting(bone: Bone, steps: readonly PathStep[], arrayIndex: number): Setting | SettingMiss {
  const inEntry = stepsInEntry(steps);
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
  return settingOf(schema, path, arrayIndex);
}
