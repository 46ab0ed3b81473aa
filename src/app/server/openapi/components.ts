// The named schemas of the OpenAPI document, made from the zod ones.
import { z } from "zod";
import { type JsonSchema, ref } from "../../../../routes/operation-schema.js";
import { boneSchema } from "../../../../schemas/bone.js";
import { constraintSchema } from "../../../../schemas/constraints.js";
import { documentSchema } from "../../../../schemas/document.js";
import { expectedPoseSchema } from "../../../../schemas/expected.js";
import { actionSchema, clipSchema } from "../../../../schemas/motion.js";
import { armatureSchema, meshSchema, objectSchema } from "../../../../schemas/objects.js";
import { poseReplySchema, rigReplySchema, statusSchema, streamItemSchema } from "../../../../schemas/replies.js";
import { problemSchema, reportSchema } from "../../../../schemas/report.js";
import { matrixSchema, vector3Schema, vector4Schema } from "../../../../schemas/values.js";
import { OPERATIONS } from "../../operations/table.js";

const NAMED: Record<string, z.ZodType> = {
  Rig: documentSchema,
  Armature: armatureSchema,
  Bone: boneSchema,
  Constraint: constraintSchema,
  Mesh: meshSchema,
  SceneObject: objectSchema,
  Action: actionSchema,
  Clip: clipSchema,
  ExpectedPose: expectedPoseSchema,
  Matrix: matrixSchema,
  Vector3: vector3Schema,
  Vector4: vector4Schema,
  Pose: poseReplySchema,
  RigReply: rigReplySchema,
  Report: reportSchema,
  Issue: reportSchema.shape.issues.element,
  Cause: reportSchema.shape.causes.element,
  Problem: problemSchema,
  StreamItem: streamItemSchema,
  File: z.object({
    name: z.string().optional(),
    base64: z.string().meta({ contentEncoding: "base64" }),
  }),
  Status: statusSchema,
};

const NAMES = new Map(Object.entries(NAMED).map(([name, schema]) => [schema, name]));
// Any other reply is named after the first operation that gives it.
for (const { name, reply } of OPERATIONS) {
  if (!NAMES.has(reply)) NAMES.set(reply, `${name[0].toUpperCase()}${name.slice(1)}Reply`);
}

// zod spells out the range of a safe integer, which says nothing to a reader.
function dropSafeRange({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

const SETTINGS = { unrepresentable: "any", override: dropSafeRange } as const;
const bare = ({ $schema, $id, ...schema }: JsonSchema): JsonSchema => schema;

export function componentSchemas(): Record<string, JsonSchema> {
  const registry = z.registry<{ id: string }>();
  for (const [schema, id] of NAMES) registry.add(schema, { id });
  // As inputs, objects stay open to the fields that later releases add.
  const { schemas } = z.toJSONSchema(registry, { ...SETTINGS, io: "input", uri: (name) => ref(name).$ref });
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, bare(schema)]));
}

/** For an option, this is the type that its text stands for. */
export const inlineSchema = (schema: z.ZodType): JsonSchema => bare(z.toJSONSchema(schema, SETTINGS));

export function referenceOrInline(schema: z.ZodType): JsonSchema {
  const name = NAMES.get(schema);
  return name ? ref(name) : inlineSchema(schema);
}
