// Blender's RNA paths, such as `pose.bones["Arm.L"].constraints[0].influence`, and the settings of a bone that they name.
// The schemas say which settings a curve can key, so a new setting needs nothing here.
import { z } from "zod";
import { bendyShapeShape } from "../../../../schemas/bendy.js";
import { type Bone, boneSchema } from "../../../../schemas/bone.js";
import { ikBoneShape } from "../../../../schemas/ik.js";
import { isLoose, isVariantUnion, unwrap, variantFor } from "../../../../schemas/introspection.js";
import type { SettingCurve } from "../../../core/model/motion.js";

/** A property's name, or what is between brackets. */
export type PathStep = string | { readonly key: string | number };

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
