// The named schemas of the OpenAPI document, made from the zod ones.
import { z } from "zod";
import { boneSchema } from "../../../schemas/bone.js";
import { constraintSchema } from "../../../schemas/constraints.js";
import { documentSchema } from "../../../schemas/document.js";
import { expectedPoseSchema } from "../../../schemas/expected.js";
import { actionSchema, clipSchema } from "../../../schemas/motion.js";
import { armatureSchema, meshSchema, objectSchema } from "../../../schemas/objects.js";
import { poseReplySchema, rigReplySchema } from "../../../schemas/replies.js";
import { problemSchema, reportSchema } from "../../../schemas/report.js";
import { matrixSchema, vector3Schema, vector4Schema } from "../../../schemas/values.js";
import type { Operation } from "../../operations/operation.js";

export type JsonSchema = Record<string, unknown>;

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
  StreamItem: z
    .union([poseReplySchema, z.object({ verification: reportSchema }), z.object({ problem: problemSchema })])
    .describe("A pose for each frame, then `verification`, or `problem` if the stream failed midway."),
  File: z.object({
    name: z.string().optional(),
    base64: z.string().meta({ contentEncoding: "base64" }),
  }),
  Status: z.object({ status: z.literal("ok") }),
};

const uri = (name: string): string => `#/components/schemas/${name}`;
export const ref = (name: string): JsonSchema => ({ $ref: uri(name) });

export const replyName = ({ name, reply }: Operation): string =>
  Object.keys(NAMED).find((key) => NAMED[key] === reply) ?? `${name[0].toUpperCase()}${name.slice(1)}Reply`;

// zod spells out the range of a safe integer, which says nothing to a reader.
function dropSafeRange({ jsonSchema }: { jsonSchema: JsonSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

const SETTINGS = { unrepresentable: "any", override: dropSafeRange } as const;
const bare = ({ $schema, $id, ...schema }: JsonSchema): JsonSchema => schema;

export function componentSchemas(operations: readonly Operation[]): Record<string, JsonSchema> {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(NAMED)) registry.add(schema, { id });
  // A reply that several operations share must be in NAMED.
  for (const operation of operations) {
    if (!registry.has(operation.reply)) registry.add(operation.reply, { id: replyName(operation) });
  }
  // As inputs, objects stay open to the fields that later releases add.
  const { schemas } = z.toJSONSchema(registry, { ...SETTINGS, io: "input", uri });
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, bare(schema)]));
}

/** The type that an option's text stands for. */
export const optionSchema = (option: z.ZodType): JsonSchema => bare(z.toJSONSchema(option, SETTINGS));
